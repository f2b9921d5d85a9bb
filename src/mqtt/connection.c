#include "mqtt/connection.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"

#include <math.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In seconds. Each delay is cut by up to half at random, so that a fleet does not return as one.
static const double FIRST_DELAY = 0.25;
static const double LONGEST_DELAY = 8;

enum phase { BACKING_OFF, CONNECTING, AWAITING_CONNACK, UP };

struct flight {
    char topic[TOPIC_SIZE];
    size_t size;
    int id, tag;
    bool answered;
    int reason; // an MQTT 5 reason code
};

struct connection {
    struct login login;
    struct telemetry *telemetry;
    struct connection_handlers handlers;
    struct connector *connector;
    struct mosquitto *client; // while awaiting the CONNACK, or up

    enum phase phase;
    double due; // when to connect again, or to give up on an answer
    double delay, longest_delay;
    int protocol;
    bool reached; // something answered at the broker's address
    int connack;  // the CONNACK's code, or -1
    bool was_up, has_failed;

    struct flight flight[CONNECTION_MAX_FLIGHT]; // oldest first
    int flight_count;

    char trouble[MQTT_TROUBLE_SIZE];
    struct log_repeat warning;
};

static void on_log(struct mosquitto *client, void *context, int level, const char *message)
{
    (void)client;
    mqtt_note_log(((struct connection *)context)->trouble, level, message);
}

static void on_connect(struct mosquitto *client, void *context, int code)
{
    (void)client;
    ((struct connection *)context)->connack = code;
}

static void on_publish(struct mosquitto *client, void *context, int id, int reason,
                       const mosquitto_property *properties)
{
    (void)client, (void)properties;
    struct connection *connection = context;
    for (int i = 0; i < connection->flight_count; i++) {
        if (connection->flight[i].id == id && !connection->flight[i].answered) {
            connection->flight[i].answered = true;
            connection->flight[i].reason = reason;
        }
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

static void enter(struct connection *connection, enum phase phase, double patience)
{
    connection->phase = phase;
    connection->due = clock_monotonic() + patience;
    connection->telemetry->broker_connected = phase == UP;
}

static void expect_answer(struct connection *connection)
{
    connection->due =
        connection->flight_count > 0 ? clock_monotonic() + connection->login.keepalive : INFINITY;
}

static const char *cure(const struct connection *connection)
{
    switch (connection->connack) {
    case CONNACK_REFUSED_BAD_USERNAME_PASSWORD:
    case CONNACK_REFUSED_NOT_AUTHORIZED:
    case MQTT_RC_BAD_USERNAME_OR_PASSWORD:
    case MQTT_RC_NOT_AUTHORIZED:
        return "mqtt.username and mqtt.password_file";
    default:
        break;
    }
    if (!connection->reached) {
        return "mqtt.host and mqtt.port, and that the broker runs";
    }
    return connection->login.tls.enabled ? "mqtt.tls, this machine's clock and the broker's log"
                                         : "the broker's log, and whether it needs mqtt.tls";
}

static void warn(struct connection *connection)
{
    const struct login *login = &connection->login;
    const size_t length = strlen(connection->trouble);
    if (length > 0 && connection->trouble[length - 1] == '.') {
        connection->trouble[length - 1] = '\0';
    }
    if (connection->phase == UP) {
        log_warning_once(&connection->warning, "lost the broker at %s:%d: %s; retrying",
                         login->host, login->port, connection->trouble);
    } else {
        log_warning_once(&connection->warning,
                         "cannot connect to the broker at %s:%d: %s; check %s; retrying",
                         login->host, login->port, connection->trouble, cure(connection));
    }
}

static void back_off(struct connection *connection)
{
    mosquitto_destroy(connection->client);
    connection->client = NULL;
    connection->flight_count = 0;
    if (connection->phase == UP) {
        connection->handlers.lost(connection->handlers.context);
    }
    const uint16_t noise = random_number() >> 32;
    connection->delay = MIN(connection->delay, connection->longest_delay);
    enter(connection, BACKING_OFF, connection->delay * (1 - 0.5 * noise / UINT16_MAX));
    connection->delay *= 2;
}

static void fail(struct connection *connection, const char *trouble)
{
    mqtt_note_log(connection->trouble, MOSQ_LOG_ERR, trouble);
    warn(connection);
    connection->has_failed = true;
    if (connection->phase == UP) {
        connection->delay = FIRST_DELAY;
    }
    back_off(connection);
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
    connection->trouble[0] = '\0';
    if (!connection->client) {
        fail(connection, attempt.trouble);
        return;
    }
    mosquitto_user_data_set(connection->client, connection);
    mosquitto_log_callback_set(connection->client, on_log);
    mosquitto_connect_callback_set(connection->client, on_connect);
    mosquitto_publish_v5_callback_set(connection->client, on_publish);
    mosquitto_message_callback_set(connection->client, on_message);
    enter(connection, AWAITING_CONNACK, connection->login.keepalive);
}

// Reads and writes what it can without waiting.
static int pump(struct connection *connection)
{
    int result = mosquitto_loop(connection->client, 0, 1);
    // The end of a TLS handshake frees the CONNECT to go.
    if (result == MOSQ_ERR_SUCCESS && connection->phase == AWAITING_CONNACK &&
        connection->connack < 0) {
        result = mosquitto_loop(connection->client, 0, 1);
    }
    if (result != MOSQ_ERR_SUCCESS && connection->connack <= 0) {
        mqtt_note_result(connection->trouble, result);
    }
    return result;
}

static void await_connack(struct connection *connection, bool hung_up)
{
    const int result = pump(connection);
    const int code = connection->connack;
    const bool garbled = result == MOSQ_ERR_PROTOCOL || result == MOSQ_ERR_MALFORMED_PACKET;
    if (code == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION || code == CONNACK_REFUSED_PROTOCOL_VERSION ||
        (code < 0 && garbled)) {
        const bool was_newest = connection->protocol == MQTT_PROTOCOL_V5;
        connection->protocol = was_newest ? MQTT_PROTOCOL_V311 : MQTT_PROTOCOL_V5;
        if (was_newest) {
            back_off(connection);
            return;
        }
    }
    if (code > 0) {
        fail(connection, code < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(code)
                                                    : mosquitto_reason_string(code));
    } else if (result != MOSQ_ERR_SUCCESS || hung_up) {
        fail(connection, "it closed the connection");
    } else if (code == 0) {
        if (!connection->was_up || connection->warning.last != 0) {
            log_info("connected to the broker at %s:%d", connection->login.host,
                     connection->login.port);
        }
        connection->warning = (struct log_repeat){0};
        connection->telemetry->reconnects += connection->was_up;
        connection->was_up = true;
        enter(connection, UP, INFINITY);
        connection->handlers.connected(connection->handlers.context);
    }
}

static struct connection_receipt receipt_for(const struct flight *flight)
{
    const enum connection_verdict verdict =
        flight->reason < MQTT_RC_UNSPECIFIED         ? CONNECTION_DELIVERED
        : flight->reason == MQTT_RC_PACKET_TOO_LARGE ? CONNECTION_TOO_LARGE
                                                     : CONNECTION_REFUSED;
    return (struct connection_receipt){flight->topic, flight->tag, verdict,
                                       mosquitto_reason_string(flight->reason)};
}

// An answer counts only once all before it are in: a link can lose one message and pass the next.
static void settle(struct connection *connection)
{
    while (connection->flight_count > 0 && connection->flight[0].answered) {
        const struct flight oldest = connection->flight[0];
        const struct connection_receipt receipt = receipt_for(&oldest);
        connection->flight_count--;
        memmove(connection->flight, connection->flight + 1,
                connection->flight_count * sizeof connection->flight[0]);
        expect_answer(connection);
        if (!connection->handlers.settled(connection->handlers.context, &receipt)) {
            connection_hang_up(connection);
            return;
        }
    }
}

static void exchange(struct connection *connection)
{
    const int result = pump(connection);
    settle(connection);
    if (connection->phase == UP && result != MOSQ_ERR_SUCCESS) {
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
    if (connection->flight_count > 0 && connection->flight[0].answered) {
        return 0;
    }
    // libmosquitto sends its pings only when it is run.
    const double ping = clock_monotonic() + connection->login.keepalive / 3.0;
    return connection->phase == UP ? fmin(connection->due, ping) : connection->due;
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
        connector_start(connection->connector, connection->protocol);
        enter(connection, CONNECTING, INFINITY);
    } else {
        fail(connection, "it does not answer");
    }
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
        .delay = FIRST_DELAY,
        .longest_delay = LONGEST_DELAY,
        .protocol = MQTT_PROTOCOL_V5,
    };
    if (!connection->connector) {
        free(connection);
        return NULL;
    }
    return connection;
}

void connection_set_handlers(struct connection *connection, struct connection_handlers handlers)
{
    connection->handlers = handlers;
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
        back_off(connection);
    }
}

void connection_hurry(struct connection *connection)
{
    connection->longest_delay = FIRST_DELAY;
    if (connection->phase == BACKING_OFF) {
        connection->due = 0;
    }
}

bool connection_is_up(const struct connection *connection)
{
    return connection->phase == UP;
}

bool connection_is_starting(const struct connection *connection)
{
    return !connection->was_up && !connection->has_failed;
}

int connection_flight_count(const struct connection *connection)
{
    return connection->flight_count;
}

size_t connection_flight_bytes(const struct connection *connection)
{
    size_t bytes = 0;
    for (int i = 0; i < connection->flight_count; i++) {
        bytes += connection->flight[i].size;
    }
    return bytes;
}

void connection_publish(struct connection *connection, const struct connection_message *message)
{
    struct flight *flight = &connection->flight[connection->flight_count++];
    *flight = (struct flight){.size = message->size, .tag = message->tag};
    snprintf(flight->topic, sizeof flight->topic, "%s", message->topic);
    if (connection->flight_count == 1) {
        expect_answer(connection);
    }
    const int result =
        mosquitto_publish(connection->client, &flight->id, message->topic, message->size,
                          message->payload, connection->login.qos, message->retain);
    if (result != MOSQ_ERR_SUCCESS) {
        flight->answered = true;
        flight->reason = result == MOSQ_ERR_OVERSIZE_PACKET     ? MQTT_RC_PACKET_TOO_LARGE
                         : result == MOSQ_ERR_QOS_NOT_SUPPORTED ? MQTT_RC_QOS_NOT_SUPPORTED
                                                                : MQTT_RC_UNSPECIFIED;
    }
}

void connection_subscribe(struct connection *connection, const char *filter, bool as_published)
{
    mosquitto_subscribe_v5(connection->client, NULL, filter, MIN(connection->login.qos, 1),
                           as_published ? MQTT_SUB_OPT_RETAIN_AS_PUBLISHED : 0, NULL);
}
