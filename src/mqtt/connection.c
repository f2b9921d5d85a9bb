// Makes a connection, ends it, and backs off before the next.
#include "base/clock.h"
#include "base/random.h"
#include "mqtt/connection_private.h"

#include <mqtt_protocol.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The delay before reconnecting doubles with each failure. It is cut by up to half at random, so
// that many cameras do not reconnect at once, and is reset once a connection has proved stable.
static const double FIRST_DELAY = 0.25; // seconds
static const double LONGEST_DELAY = 8;  // seconds
static const double STABLE_AFTER = 10;  // seconds
static const double MAX_JITTER = 0.5;   // as a share of the delay
static const double POLLS_PER_KEEPALIVE = 4;

static void on_log(struct mosquitto *client, void *context, int level, const char *message)
{
    (void)client;
    mqtt_note_log(((struct connection *)context)->failure, level, message);
}

static void on_connect(struct mosquitto *client, void *context, int code)
{
    (void)client;
    ((struct connection *)context)->connack = code;
}

// The library's own errors come here too, and are all smaller than a reason code.
static void on_disconnect(struct mosquitto *client, void *context, int code)
{
    (void)client;
    if (code >= MQTT_RC_UNSPECIFIED) {
        ((struct connection *)context)->disconnect = code;
    }
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *message)
{
    (void)client;
    const struct connection_handlers *handlers = &((struct connection *)context)->handlers;
    // libmosquitto terminates a payload.
    handlers->heard(handlers->context, message->topic, message->payload ? message->payload : "",
                    message->retain);
}

static void enter(struct connection *connection, enum connection_phase phase, double timeout)
{
    connection->phase = phase;
    connection->due = clock_monotonic() + timeout;
    connection->state.up = phase == UP;
    connection->telemetry->broker_connected = phase == UP;
}

static const char *cure(const struct connection *connection)
{
    switch (connection->connack) {
    case CONNACK_REFUSED_BAD_USERNAME_PASSWORD:
    case CONNACK_REFUSED_NOT_AUTHORIZED:
    case MQTT_RC_BAD_USERNAME_OR_PASSWORD:
    case MQTT_RC_NOT_AUTHORIZED:
        return "mqtt.username and mqtt.password_file";
    case CONNACK_REFUSED_IDENTIFIER_REJECTED:
    case MQTT_RC_CLIENTID_NOT_VALID:
        return "mqtt.client_id";
    case MQTT_RC_QOS_NOT_SUPPORTED:
        return "mqtt.qos";
    default:
        break;
    }
    if (connection->connack > 0) {
        return "the broker's log";
    }
    if (!connection->reached) {
        return "mqtt.host and mqtt.port, and that the broker runs";
    }
    if (connection->login.tls.enabled) {
        return "mqtt.tls, this machine's clock and the broker's log";
    }
    return "the broker's log, and whether it needs mqtt.tls";
}

static void warn(struct connection *connection)
{
    const struct login *login = &connection->login;
    char *failure = connection->failure;
    if (failure[0] && failure[strlen(failure) - 1] == '.') {
        failure[strlen(failure) - 1] = '\0';
    }
    if (login->visiting) {
        error_set(&connection->visit_error, EX_UNAVAILABLE,
                  "cannot ask the broker at %s:%d: %s; check %s", login->host, login->port, failure,
                  cure(connection));
    } else if (connection->phase != UP) {
        log_warning_once(&connection->warning,
                         "cannot connect to the broker at %s:%d: %s; check %s; retrying",
                         login->host, login->port, failure, cure(connection));
    } else if (connection->unstable) {
        const char *hint = "";
        if (login->client_id[0]) {
            hint = ", and that no other client has this mqtt.client_id";
        }
        log_warning_once(&connection->warning,
                         "the broker at %s:%d keeps dropping the connection: %s; check its log%s; "
                         "retrying more slowly",
                         login->host, login->port, failure, hint);
    } else {
        log_warning_once(&connection->warning, "lost the broker at %s:%d: %s; retrying",
                         login->host, login->port, failure);
    }
}

static void close_client(struct connection *connection, double wait)
{
    mosquitto_destroy(connection->client);
    connection->client = NULL;
    connection->state.flight_count = 0;
    connection->state.flight_bytes = 0;
    if (connection->phase == UP) {
        connection->negotiation = (struct negotiation){0};
        connection->handlers.lost(connection->handlers.context);
    }
    enter(connection, BACKING_OFF, wait);
}

// The first failure that was noted is the one that is logged.
static void fail(struct connection *connection, const char *failure)
{
    mqtt_note_log(connection->failure, MOSQ_LOG_ERR, failure);
    warn(connection);
    connection->state.starting = false;
    if (connection->phase == UP) {
        connection->unstable = clock_monotonic() < connection->state.up_since + STABLE_AFTER;
    }
    const double delay = MIN(connection->delay, connection->longest_delay);
    const uint16_t noise = random_number() >> 32;
    connection->delay = 2 * delay;
    close_client(connection, delay * (1 - MAX_JITTER * noise / UINT16_MAX));
}

static void take_attempt(struct connection *connection)
{
    struct attempt attempt;
    if (!connector_finish(connection->connector, &attempt)) {
        return;
    }
    connection->client = attempt.client;
    connection->reached = attempt.client || attempt.result == MOSQ_ERR_TLS;
    connection->connack = -1;
    connection->disconnect = 0;
    connection->failure[0] = '\0';
    if (!connection->client) {
        connection->negotiation = (struct negotiation){0};
        fail(connection, attempt.failure);
        return;
    }
    mosquitto_user_data_set(connection->client, connection);
    mosquitto_log_callback_set(connection->client, on_log);
    mosquitto_connect_callback_set(connection->client, on_connect);
    mosquitto_disconnect_callback_set(connection->client, on_disconnect);
    mosquitto_publish_v5_callback_set(connection->client, flight_answer);
    mosquitto_message_callback_set(connection->client, on_message);
    connection->state.up_since = clock_monotonic();
    enter(connection, AWAITING_CONNACK, connection->login.keepalive);
}

// Reads and writes what it can without waiting.
static int pump(struct connection *connection)
{
    struct mosquitto *client = connection->client;
    int result = MOSQ_ERR_SUCCESS;
    if (connection->phase == UP && clock_monotonic() < connection->sending_until) {
        // While the socket is still slowly sending, skip the library's keepalive. Its ping would
        // queue behind the data, and the library would then drop the connection for lack of an
        // answer.
        result = mosquitto_loop_read(client, 1);
        if (result == MOSQ_ERR_SUCCESS) {
            result = mosquitto_loop_write(client, 1);
        }
    } else {
        result = mosquitto_loop(client, 0, 1);
    }
    // If that finished a TLS handshake, a second run sends the CONNECT.
    if (result == MOSQ_ERR_SUCCESS && connection->connack < 0) {
        result = mosquitto_loop(client, 0, 1);
    }
    if (connection->disconnect != 0) {
        snprintf(connection->failure, sizeof connection->failure, "it said \"%s\"",
                 mosquitto_reason_string(connection->disconnect));
        return MOSQ_ERR_CONN_LOST;
    }
    if (result != MOSQ_ERR_SUCCESS && connection->connack <= 0) {
        mqtt_note_result(connection->failure, result);
    }
    return result;
}

static void come_up(struct connection *connection)
{
    const struct login *login = &connection->login;
    const bool v5 = negotiation_uses_v5(&connection->negotiation);
    const bool worth_logging =
        !connection->was_up || (connection->warning.last != 0 && !connection->unstable);
    if (worth_logging && !login->visiting) {
        log_info("connected to the broker at %s:%d", login->host, login->port);
        connection->warning = (struct log_repeat){0};
    }
    if (!v5 || connection->negotiation.no_retain) {
        const char *limitation;
        if (v5) {
            limitation = "retains no messages, so a subscriber learns a state only when it "
                         "changes";
        } else {
            limitation = "takes only MQTT 3.1.1, in which a message that it refuses is lost with "
                         "no error; MQTT 5 is tried again at the next connection";
        }
        log_warning_once(&connection->fallback_warning, "the broker at %s:%d %s", login->host,
                         login->port, limitation);
    }
    if (connection->was_up) {
        connection->telemetry->reconnects++;
    }
    connection->was_up = true;
    connection->settled_any = false;
    connection->bytes_acknowledged = 0;
    const double now = clock_monotonic();
    connection->state = (struct connection_state){.reports_unheard = v5 && login->qos == 1,
                                                  .up_since = now,
                                                  .round_trip = now - connection->state.up_since};
    enter(connection, UP, INFINITY);
    connection->handlers.connected(connection->handlers.context);
}

static void await_connack(struct connection *connection, bool hung_up)
{
    const bool ended = pump(connection) != MOSQ_ERR_SUCCESS || hung_up;
    const int code = connection->connack;
    if (code < 0 && !ended) {
        return;
    }
    if (negotiation_advance(&connection->negotiation, code)) {
        connection_hang_up(connection);
    } else if (code >= MQTT_RC_UNSPECIFIED) {
        fail(connection, mosquitto_reason_string(code));
    } else if (code > 0) {
        fail(connection, mosquitto_connack_string(code));
    } else if (ended) {
        fail(connection, "it closed the connection");
    } else {
        come_up(connection);
    }
}

static void exchange(struct connection *connection)
{
    flight_watch_progress(connection);
    const int result = pump(connection);
    flight_settle(connection);
    if (clock_monotonic() >= connection->state.up_since + STABLE_AFTER) {
        if (connection->unstable) {
            log_info("connected to the broker at %s:%d", connection->login.host,
                     connection->login.port);
            connection->warning = (struct log_repeat){0};
        }
        connection->unstable = false;
        connection->delay = FIRST_DELAY;
    }
    if (result != MOSQ_ERR_SUCCESS) {
        flight_note_hang_up(connection);
        fail(connection, "");
    }
}

static struct pollfd watch(const struct connection *connection)
{
    switch (connection->phase) {
    case CONNECTING:
        return (struct pollfd){connector_fd(connection->connector), POLLIN, 0};
    case AWAITING_CONNACK: // not POLLOUT, which some versions ask for all through a TLS handshake
        return (struct pollfd){mosquitto_socket(connection->client), POLLIN | POLLRDHUP, 0};
    case UP:
        return (struct pollfd){mosquitto_socket(connection->client),
                               POLLIN | (mosquitto_want_write(connection->client) ? POLLOUT : 0),
                               0};
    default:
        return (struct pollfd){.fd = -1};
    }
}

static double next_deadline(const struct connection *connection)
{
    if (connection->phase != UP) {
        return connection->due;
    }
    if (connection->state.flight_count > 0 && connection->flight[0].answered) {
        return 0;
    }
    // libmosquitto sends its pings only when it is run.
    const double ping = clock_monotonic() + connection->login.keepalive / POLLS_PER_KEEPALIVE;
    return fmin(fmin(connection->due, ping), topic_backoff_deadline(&connection->backoff));
}

void connection_turn(struct connection *connection, int wake_fd, double deadline)
{
    struct pollfd fds[] = {watch(connection), {wake_fd, POLLIN, 0}};
    poll(fds, COUNT_OF(fds), clock_poll_timeout(fmin(deadline, next_deadline(connection))));
    if (connection->phase == CONNECTING) {
        take_attempt(connection);
    }
    if (connection->phase == AWAITING_CONNACK) {
        await_connack(connection, fds[0].revents & (POLLRDHUP | POLLHUP | POLLERR));
    } else if (connection->phase == UP) {
        exchange(connection);
    }

    if (clock_monotonic() < connection->due) {
        return;
    }
    if (connection->phase == BACKING_OFF) {
        const bool v5 = negotiation_uses_v5(&connection->negotiation);
        connector_start(connection->connector, v5 ? MQTT_PROTOCOL_V5 : MQTT_PROTOCOL_V311,
                        !connection->negotiation.no_retain);
        enter(connection, CONNECTING, INFINITY);
        return;
    }
    if (connection->phase == AWAITING_CONNACK) {
        negotiation_advance(&connection->negotiation, -1);
    }
    fail(connection, "it does not answer");
}

struct connection *connection_open(const struct login *login, struct telemetry *telemetry,
                                   struct error *error)
{
    struct connection *connection = malloc(sizeof *connection);
    if (!connection) {
        error_no_memory(error);
        return NULL;
    }
    *connection = (struct connection){
        .login = *login,
        .telemetry = telemetry,
        .connector = connector_open(login, error),
        .state.starting = true,
        .delay = FIRST_DELAY,
        .longest_delay = LONGEST_DELAY,
    };
    if (!connection->connector) {
        connection_close(connection);
        return NULL;
    }
    return connection;
}

const struct error *connection_visit_error(const struct connection *connection)
{
    return connection->visit_error.code != 0 ? &connection->visit_error : NULL;
}

void connection_set_handlers(struct connection *connection, struct connection_handlers handlers)
{
    connection->handlers = handlers;
    // A reload may have fixed whatever made the broker refuse a topic.
    connection->backoff = (struct topic_backoff){0};
    connection->refusals_logged = 0;
    if (connection->phase == UP) {
        handlers.connected(handlers.context);
    }
}

void connection_close(struct connection *connection)
{
    if (connection) {
        if (connection->phase == UP) {
            connection->telemetry->broker_connected = false;
        }
        mosquitto_destroy(connection->client);
        connector_close(connection->connector);
        explicit_bzero(&connection->login, sizeof connection->login);
        free(connection);
    }
}

void connection_hang_up(struct connection *connection)
{
    if (connection->client) {
        mosquitto_disconnect(connection->client);
        mosquitto_loop_write(connection->client, 1);
        close_client(connection, 0);
    }
}

void connection_hurry(struct connection *connection)
{
    connection->longest_delay = FIRST_DELAY;
    if (connection->phase == BACKING_OFF) {
        connection->due = 0;
    }
}

const struct connection_state *connection_state(const struct connection *connection)
{
    return &connection->state;
}
