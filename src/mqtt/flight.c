// The messages that await the broker's answer, and what each answer means.
#include "base/clock.h"
#include "mqtt/connection_private.h"

#include <linux/tcp.h>
#include <mqtt_protocol.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>

// Seconds for which a topic is parked. A refusal costs a message, so a long one waits longer; a
// hang-up costs the connection.
static const double QUOTA_WAIT = 1;
static const double SHORTEST_REFUSAL_WAIT = 0.5, LONGEST_REFUSAL_WAIT = 8, WAIT_A_BYTE = 0.002;
static const double SHORTEST_HANG_UP_WAIT = 60, LONGEST_HANG_UP_WAIT = 3600;
enum { HANG_UPS_TO_BLAME = 2 };

static void expect_answer(struct connection *connection)
{
    connection->due = connection->state.flight_count > 0
                          ? clock_monotonic() + connection->login.keepalive
                          : INFINITY;
}

// After a connection that did not last, one message at a time shows which one the broker minds.
bool connection_accepts(const struct connection *connection, const char *topic)
{
    const int window = connection->unstable ? 1 : CONNECTION_MAX_FLIGHT - 1;
    return connection->state.up && connection->state.flight_count < window &&
           !parking_holds(&connection->parking, topic);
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

void flight_answer(struct mosquitto *client, void *context, int id, int reason,
                   const mosquitto_property *properties)
{
    (void)client, (void)properties;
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
    struct parked_topic *entry = parking_entry(&connection->parking, flight->topic);
    if (verdict == CONNECTION_OVER_QUOTA) {
        parking_park(entry, QUOTA_WAIT, QUOTA_WAIT);
    } else if (verdict == CONNECTION_REFUSED) {
        parking_park(entry, SHORTEST_REFUSAL_WAIT,
                     LONGEST_REFUSAL_WAIT + WAIT_A_BYTE * (double)flight->size);
    }
    const uint64_t bit = UINT64_C(1) << entry->hash % 64;
    if (!(connection->refusals_logged & bit)) {
        connection->refusals_logged |= bit;
        log_warning("the broker refuses %s: %s; %s", flight->topic,
                    mosquitto_reason_string(flight->reason),
                    verdict == CONNECTION_TOO_LARGE
                        ? "raise its size limit, or shorten the message with mqtt.values"
                        : "it is kept and tried again; check the broker's access rules and limits");
    }
}

// An answer counts only once all before it are in: a link can lose one message and pass the next.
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
            parking_clear(&connection->parking, oldest.topic);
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
    // Bytes that wait for the link's pace, as opposed to those that have only just been sent.
    if (info.tcpi_notsent_bytes > 0 && info.tcpi_bytes_acked > connection->bytes_acknowledged) {
        expect_answer(connection);
        connection->sending_until = clock_monotonic() + connection->login.keepalive / 2.0;
    }
    connection->bytes_acknowledged = info.tcpi_bytes_acked;
}

// Some brokers refuse a topic or a size only so, and newer libraries take some refusals so.
void flight_blame(struct connection *connection)
{
    if (!connection->unstable || !connection->settled_any || connection->state.flight_count != 1) {
        return;
    }
    const struct flight *flight = &connection->flight[0];
    struct parked_topic *entry = parking_entry(&connection->parking, flight->topic);
    if (++entry->hang_ups >= HANG_UPS_TO_BLAME &&
        parking_park(entry, SHORTEST_HANG_UP_WAIT, LONGEST_HANG_UP_WAIT)) {
        log_warning(
            "the connection ends whenever %s is sent (%zu bytes); it is held back and tried "
            "now and then; check the broker's access rules and size limit",
            flight->topic, flight->size);
    }
}
