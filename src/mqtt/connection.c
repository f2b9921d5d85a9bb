#include "mqtt/connection.h"

#include "base/clock.h"
#include "base/log.h"
#include "mqtt/connector.h"

#include <math.h>
#include <mqtt_protocol.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In seconds. Each delay is cut by up to half at random, so that a fleet does not return as one.
static const double FIRST_DELAY = 0.25;
static const double LONGEST_DELAY = 8;

enum phase { RESTING, DIALING, GREETING, UP };

struct flight {
    const char *topic;
    size_t size;
    int id, tag;
    bool answered;
    int reason; // an MQTT 5 reason code
};

struct link {
    const struct mqtt_settings *settings;
    struct telemetry *telemetry;
    struct link_handlers handlers;
    struct dialer *dialer;
    struct mosquitto *client; // while greeting or up

    enum phase phase;
    double due; // when to dial again, or to give up on an answer
    double delay, longest_delay;
    int protocol;
    bool reached; // something answered at the broker's address
    int greeting; // the CONNACK's code, or -1
    bool was_up, has_failed;

    struct flight flight[LINK_MAX_FLIGHT]; // oldest first
    int flight_count;

    char trouble[MQTT_TROUBLE_SIZE];
    struct log_repeat warning;
};

static void on_log(struct mosquitto *client, void *context, int level, const char *message)
{
    (void)client;
    mqtt_note_log(((struct link *)context)->trouble, level, message);
}

static void on_connect(struct mosquitto *client, void *context, int code)
{
    (void)client;
    ((struct link *)context)->greeting = code;
}

static void on_publish(struct mosquitto *client, void *context, int id, int reason,
                       const mosquitto_property *properties)
{
    (void)client, (void)properties;
    struct link *link = context;
    for (int i = 0; i < link->flight_count; i++) {
        if (link->flight[i].id == id && !link->flight[i].answered) {
            link->flight[i].answered = true;
            link->flight[i].reason = reason;
        }
    }
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *message)
{
    (void)client;
    const struct link_handlers *handlers = &((struct link *)context)->handlers;
    // libmosquitto terminates a payload.
    handlers->heard(handlers->context, message->topic, message->payload ? message->payload : "",
                    message->retain);
}

static void enter(struct link *link, enum phase phase, double patience)
{
    link->phase = phase;
    link->due = clock_monotonic() + patience;
    link->telemetry->broker_connected = phase == UP;
}

static void expect_answer(struct link *link)
{
    link->due = link->flight_count > 0 ? clock_monotonic() + link->settings->keepalive : INFINITY;
}

static const char *cure(const struct link *link)
{
    switch (link->greeting) {
    case CONNACK_REFUSED_BAD_USERNAME_PASSWORD:
    case CONNACK_REFUSED_NOT_AUTHORIZED:
    case MQTT_RC_BAD_USERNAME_OR_PASSWORD:
    case MQTT_RC_NOT_AUTHORIZED:
        return "mqtt.username and mqtt.password_file";
    default:
        break;
    }
    if (!link->reached) {
        return "mqtt.host and mqtt.port, and that the broker runs";
    }
    return link->settings->tls.enabled ? "mqtt.tls, this machine's clock and the broker's log"
                                       : "the broker's log, and whether it needs mqtt.tls";
}

static void warn(struct link *link)
{
    const struct mqtt_settings *settings = link->settings;
    const size_t length = strlen(link->trouble);
    if (length > 0 && link->trouble[length - 1] == '.') {
        link->trouble[length - 1] = '\0';
    }
    if (link->phase == UP) {
        log_warning_once(&link->warning, "lost the broker at %s:%d: %s; retrying", settings->host,
                         settings->port, link->trouble);
    } else {
        log_warning_once(&link->warning,
                         "cannot connect to the broker at %s:%d: %s; check %s; retrying",
                         settings->host, settings->port, link->trouble, cure(link));
    }
}

static void rest(struct link *link)
{
    mosquitto_destroy(link->client);
    link->client = NULL;
    link->flight_count = 0;
    if (link->phase == UP) {
        link->handlers.lost(link->handlers.context);
    }
    const uint16_t noise = mqtt_noise() >> 32;
    link->delay = MIN(link->delay, link->longest_delay);
    enter(link, RESTING, link->delay * (1 - 0.5 * noise / UINT16_MAX));
    link->delay *= 2;
}

static void fail(struct link *link, const char *trouble)
{
    mqtt_note_log(link->trouble, MOSQ_LOG_ERR, trouble);
    warn(link);
    link->has_failed = true;
    if (link->phase == UP) {
        link->delay = FIRST_DELAY;
    }
    rest(link);
}

static void take_call(struct link *link)
{
    struct call call;
    if (!dialer_finish(link->dialer, &call)) {
        return;
    }
    link->client = call.client;
    link->reached = call.client || call.result == MOSQ_ERR_TLS;
    link->greeting = -1;
    link->trouble[0] = '\0';
    if (!link->client) {
        fail(link, call.trouble);
        return;
    }
    mosquitto_user_data_set(link->client, link);
    mosquitto_log_callback_set(link->client, on_log);
    mosquitto_connect_callback_set(link->client, on_connect);
    mosquitto_publish_v5_callback_set(link->client, on_publish);
    mosquitto_message_callback_set(link->client, on_message);
    enter(link, GREETING, link->settings->keepalive);
}

// Reads and writes what it can without waiting.
static int pump(struct link *link)
{
    int result = mosquitto_loop(link->client, 0, 1);
    // The end of a TLS handshake frees the CONNECT to go.
    if (result == MOSQ_ERR_SUCCESS && link->phase == GREETING && link->greeting < 0) {
        result = mosquitto_loop(link->client, 0, 1);
    }
    if (result != MOSQ_ERR_SUCCESS && link->greeting <= 0) {
        mqtt_note_result(link->trouble, result);
    }
    return result;
}

static void greet(struct link *link, bool hung_up)
{
    const int result = pump(link);
    const int code = link->greeting;
    const bool garbled = result == MOSQ_ERR_PROTOCOL || result == MOSQ_ERR_MALFORMED_PACKET;
    if (code == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION || code == CONNACK_REFUSED_PROTOCOL_VERSION ||
        (code < 0 && garbled)) {
        const bool was_newest = link->protocol == MQTT_PROTOCOL_V5;
        link->protocol = was_newest ? MQTT_PROTOCOL_V311 : MQTT_PROTOCOL_V5;
        if (was_newest) {
            rest(link);
            return;
        }
    }
    if (code > 0) {
        fail(link, code < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(code)
                                              : mosquitto_reason_string(code));
    } else if (result != MOSQ_ERR_SUCCESS || hung_up) {
        fail(link, "it closed the connection");
    } else if (code == 0) {
        if (!link->was_up || link->warning.last != 0) {
            log_info("connected to the broker at %s:%d", link->settings->host,
                     link->settings->port);
        }
        link->warning = (struct log_repeat){0};
        link->telemetry->reconnects += link->was_up;
        link->was_up = true;
        enter(link, UP, INFINITY);
        link->handlers.connected(link->handlers.context);
    }
}

static struct link_receipt receipt_for(const struct flight *flight)
{
    const enum link_verdict verdict = flight->reason < MQTT_RC_UNSPECIFIED         ? LINK_DELIVERED
                                      : flight->reason == MQTT_RC_PACKET_TOO_LARGE ? LINK_TOO_LARGE
                                                                                   : LINK_REFUSED;
    return (struct link_receipt){flight->topic, flight->tag, verdict,
                                 mosquitto_reason_string(flight->reason)};
}

// An answer counts only once all before it are in: a link can lose one message and pass the next.
static void settle(struct link *link)
{
    while (link->flight_count > 0 && link->flight[0].answered) {
        const struct link_receipt receipt = receipt_for(&link->flight[0]);
        link->flight_count--;
        memmove(link->flight, link->flight + 1, link->flight_count * sizeof link->flight[0]);
        expect_answer(link);
        if (!link->handlers.settled(link->handlers.context, &receipt)) {
            link_hang_up(link);
            return;
        }
    }
}

static void converse(struct link *link)
{
    const int result = pump(link);
    settle(link);
    if (link->phase == UP && result != MOSQ_ERR_SUCCESS) {
        fail(link, "");
    }
}

static struct pollfd watch(const struct link *link)
{
    switch (link->phase) {
    case DIALING:
        return (struct pollfd){dialer_fd(link->dialer), POLLIN, 0};
    case GREETING: // not POLLOUT, which some versions ask for all through a TLS handshake
        return (struct pollfd){mosquitto_socket(link->client), POLLIN | POLLRDHUP, 0};
    case UP:
        return (struct pollfd){mosquitto_socket(link->client),
                               POLLIN | (mosquitto_want_write(link->client) ? POLLOUT : 0), 0};
    default:
        return (struct pollfd){.fd = -1};
    }
}

static double next_chore(const struct link *link)
{
    if (link->flight_count > 0 && link->flight[0].answered) {
        return 0;
    }
    // libmosquitto sends its pings only when it is run.
    const double ping = clock_monotonic() + link->settings->keepalive / 3.0;
    return link->phase == UP ? fmin(link->due, ping) : link->due;
}

void link_turn(struct link *link, int wake_fd, double deadline)
{
    struct pollfd fds[] = {watch(link), {wake_fd, POLLIN, 0}};
    poll(fds, COUNT_OF(fds), clock_poll_timeout(fmin(deadline, next_chore(link))));

    if (link->phase == DIALING) {
        take_call(link);
    }
    if (link->phase == GREETING) {
        greet(link, fds[0].revents & (POLLRDHUP | POLLHUP | POLLERR));
    } else if (link->phase == UP) {
        converse(link);
    }
    if (clock_monotonic() < link->due) {
        return;
    }
    if (link->phase == RESTING) {
        dialer_start(link->dialer, link->protocol);
        enter(link, DIALING, INFINITY);
    } else {
        fail(link, "it does not answer");
    }
}

struct link *link_open(const struct mqtt_settings *settings, const char *will_topic,
                       struct telemetry *telemetry, const struct link_handlers *handlers,
                       struct error *error)
{
    struct link *link = malloc(sizeof *link);
    if (!link) {
        error_set(error, EX_OSERR, "out of memory for the MQTT client");
        return NULL;
    }
    *link = (struct link){
        .settings = settings,
        .telemetry = telemetry,
        .handlers = *handlers,
        .dialer = dialer_open(settings, will_topic, error),
        .delay = FIRST_DELAY,
        .longest_delay = LONGEST_DELAY,
        .protocol = MQTT_PROTOCOL_V5,
    };
    if (!link->dialer) {
        free(link);
        return NULL;
    }
    return link;
}

void link_close(struct link *link)
{
    if (link) {
        link->telemetry->broker_connected = false;
        mosquitto_destroy(link->client);
        dialer_close(link->dialer);
        free(link);
    }
}

void link_hang_up(struct link *link)
{
    if (link->client) {
        mosquitto_disconnect(link->client);
        mosquitto_loop_write(link->client, 1);
        rest(link);
    }
}

void link_hurry(struct link *link)
{
    link->longest_delay = FIRST_DELAY;
    if (link->phase == RESTING) {
        link->due = 0;
    }
}

bool link_is_up(const struct link *link)
{
    return link->phase == UP;
}

bool link_is_starting(const struct link *link)
{
    return !link->was_up && !link->has_failed;
}

int link_flight_count(const struct link *link)
{
    return link->flight_count;
}

size_t link_flight_bytes(const struct link *link)
{
    size_t bytes = 0;
    for (int i = 0; i < link->flight_count; i++) {
        bytes += link->flight[i].size;
    }
    return bytes;
}

void link_publish(struct link *link, const struct link_message *message)
{
    struct flight *flight = &link->flight[link->flight_count++];
    *flight = (struct flight){.topic = message->topic, .size = message->size, .tag = message->tag};
    if (link->flight_count == 1) {
        expect_answer(link);
    }
    const int result = mosquitto_publish(link->client, &flight->id, message->topic, message->size,
                                         message->payload, link->settings->qos, message->retain);
    if (result != MOSQ_ERR_SUCCESS) {
        flight->answered = true;
        flight->reason = result == MOSQ_ERR_OVERSIZE_PACKET     ? MQTT_RC_PACKET_TOO_LARGE
                         : result == MOSQ_ERR_QOS_NOT_SUPPORTED ? MQTT_RC_QOS_NOT_SUPPORTED
                                                                : MQTT_RC_UNSPECIFIED;
    }
}

void link_subscribe(struct link *link, const char *filter, bool as_published)
{
    mosquitto_subscribe_v5(link->client, NULL, filter, MIN(link->settings->qos, 1),
                           as_published ? MQTT_SUB_OPT_RETAIN_AS_PUBLISHED : 0, NULL);
}
