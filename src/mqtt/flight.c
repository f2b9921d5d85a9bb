// The messages that await the broker's answer, and what each answer means.
#include "base/clock.h"
#include "mqtt/connection_private.h"

#include <linux/tcp.h>
#include <mqtt_protocol.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

// How long a topic backs off. Each refusal wastes a whole message, so a large message waits longer.
// A hang-up loses the connection, so it waits longest.
static const double QUOTA_WAIT = 1;              // seconds
static const double SHORTEST_REFUSAL_WAIT = 0.5; // seconds
static const double LONGEST_REFUSAL_WAIT = 8;    // seconds
static const double WAIT_PER_BYTE = 0.002;       // seconds, added to the longest wait
static const double SHORTEST_HANG_UP_WAIT = 60;  // seconds
static const double LONGEST_HANG_UP_WAIT = 3600; // seconds
enum { HANG_UPS_TO_BLAME = 2 }; // in a row, before a topic is taken to be their cause

static void expect_answer(struct connection *connection)
{
    if (connection->state.flight_count > 0) {
        connection->due = clock_monotonic() + connection->login.keepalive;
    } else {
        connection->due = INFINITY;
    }
}

bool connection_backs_off(const struct connection *connection, const char *topic)
{
    return topic_backoff_holds(&connection->backoff, topic);
}

// After a connection that ended early, messages are sent one at a time, to find out which one makes
// the broker hang up.
bool connection_accepts(const struct connection *connection, const char *topic)
{
    const int window = connection->unstable ? 1 : CONNECTION_MAX_FLIGHT - 1;
    return connection->state.up && connection->state.flight_count < window &&
           !connection_backs_off(connection, topic);
}

// The MQTT 5 reason code that stands for one of libmosquitto's own errors.
static int reason_for_error(int result)
{
    switch (result) {
    case MOSQ_ERR_OVERSIZE_PACKET:
        return MQTT_RC_PACKET_TOO_LARGE;
    case MOSQ_ERR_QOS_NOT_SUPPORTED:
        return MQTT_RC_QOS_NOT_SUPPORTED;
    default:
        return MQTT_RC_UNSPECIFIED;
    }
}

void connection_publish(struct connection *connection, const struct connection_message *message)
{
    struct flight *flight = &connection->flight[connection->state.flight_count++];
    *flight =
        (struct flight){.size = message->size, .sent_at = clock_monotonic(), .tag = message->tag};
    snprintf(flight->topic, sizeof flight->topic, "%s", message->topic);
    connection->state.flight_bytes += message->size;
    if (connection->state.flight_count == 1) {
        expect_answer(connection);
    }
    const int result = mosquitto_publish(connection->client, &flight->id, message->topic,
                                         message->size, message->payload, connection->login.qos,
                                         message->retain && !connection->negotiation.no_retain);
    if (result != MOSQ_ERR_SUCCESS) {
        flight->answered = true;
        flight->reason = reason_for_error(result);
    }
}

void connection_subscribe(struct connection *connection, const char *filter, bool as_published)
{
    mosquitto_subscribe_v5(connection->client, NULL, filter, MIN(connection->login.qos, 1),
                           as_published ? MQTT_SUB_OPT_RETAIN_AS_PUBLISHED : 0, NULL);
}

void flight_answer(struct mosquitto *client, void *context, int id, int reason,
                   const mosquitto_property *properties)
{
    (void)client;
    (void)properties;
    struct connection *connection = context;
    struct connection_state *state = &connection->state;
    for (struct flight *flight = connection->flight;
         flight < connection->flight + state->flight_count; flight++) {
        if (flight->id == id && !flight->answered) {
            flight->answered = true;
            flight->reason = reason;
            state->round_trip = fmin(state->round_trip, clock_monotonic() - flight->sent_at);
        }
    }
}

static enum connection_verdict verdict_for(int reason)
{
    switch (reason) {
    case MQTT_RC_NO_MATCHING_SUBSCRIBERS:
        return CONNECTION_UNHEARD;
    case MQTT_RC_PACKET_TOO_LARGE:
        return CONNECTION_TOO_LARGE;
    case MQTT_RC_QUOTA_EXCEEDED:
        return CONNECTION_OVER_QUOTA;
    default:
        return reason < MQTT_RC_UNSPECIFIED ? CONNECTION_DELIVERED : CONNECTION_REFUSED;
    }
}

static void note_refusal(struct connection *connection, const struct flight *flight,
                         enum connection_verdict verdict)
{
    struct backoff_entry *entry = topic_backoff_entry(&connection->backoff, flight->topic);
    if (verdict == CONNECTION_OVER_QUOTA) {
        topic_backoff_extend(entry, QUOTA_WAIT, QUOTA_WAIT);
    } else if (verdict == CONNECTION_REFUSED) {
        topic_backoff_extend(entry, SHORTEST_REFUSAL_WAIT,
                             LONGEST_REFUSAL_WAIT + WAIT_PER_BYTE * (double)flight->size);
    }
    const uint64_t bit = UINT64_C(1) << entry->hash % 64;
    if (!(connection->refusals_logged & bit)) {
        connection->refusals_logged |= bit;
        const char *cure = "it is kept and tried again; check the broker's access rules and limits";
        if (verdict == CONNECTION_TOO_LARGE) {
            cure = "raise its size limit, or shorten the message with mqtt.values";
        }
        log_warning("the broker refuses %s: %s; %s", flight->topic,
                    mosquitto_reason_string(flight->reason), cure);
    }
}

// An acknowledgement counts only once all earlier ones have come, because a link can lose one
// message and deliver the next.
void flight_settle(struct connection *connection)
{
    struct connection_state *state = &connection->state;
    while (state->flight_count > 0 && connection->flight[0].answered) {
        const struct flight oldest = connection->flight[0];
        const enum connection_verdict verdict = verdict_for(oldest.reason);
        state->flight_count--;
        state->flight_bytes -= oldest.size;
        memmove(connection->flight, connection->flight + 1, state->flight_count * sizeof oldest);
        connection->settled_any = true;
        expect_answer(connection);
        if (verdict <= CONNECTION_UNHEARD) {
            topic_backoff_clear(&connection->backoff, oldest.topic);
        } else {
            note_refusal(connection, &oldest, verdict);
        }
        connection->handlers.settled(connection->handlers.context, oldest.tag, oldest.topic,
                                     verdict);
    }
}

void flight_watch_progress(struct connection *connection)
{
    const int fd = mosquitto_socket(connection->client);
    struct tcp_info info = {0};
    if (connection->state.flight_count == 0 ||
        getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0) {
        return;
    }
    // Unsent bytes, with others newly acknowledged by TCP, mean that the link is slow but alive.
    if (info.tcpi_notsent_bytes > 0 && info.tcpi_bytes_acked > connection->bytes_acknowledged) {
        expect_answer(connection);
        connection->sending_until = clock_monotonic() + connection->login.keepalive / 2.0;
    }
    connection->bytes_acknowledged = info.tcpi_bytes_acked;
}

// Some brokers refuse a topic or a size only by closing the connection, and newer versions of
// libmosquitto close it themselves on some refusals.
void flight_note_hang_up(struct connection *connection)
{
    if (!connection->unstable || !connection->settled_any || connection->state.flight_count != 1) {
        return;
    }
    const struct flight *flight = &connection->flight[0];
    struct backoff_entry *entry = topic_backoff_entry(&connection->backoff, flight->topic);
    if (++entry->hang_ups >= HANG_UPS_TO_BLAME &&
        topic_backoff_extend(entry, SHORTEST_HANG_UP_WAIT, LONGEST_HANG_UP_WAIT)) {
        log_warning(
            "the connection ends whenever %s is sent (%zu bytes); it is held back and tried "
            "now and then; check the broker's access rules and size limit",
            flight->topic, flight->size);
    }
}
