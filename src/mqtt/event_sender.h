// Publishes one event at a time: its picture, then an alarm's copy for Home Assistant, and then the
// event itself. Each goes only once the broker has answered for the one before. Only the MQTT
// thread uses it.
#pragma once

#include "ledger/outbox/outbox.h"
#include "mqtt/connection.h"
#include "mqtt/topics.h"

struct event_route {
    bool to_alarm, to_event; // the topics
    bool is_repeat;          // Home Assistant may have had this alarm already
};

struct event_sender {
    enum {
        SENDER_IDLE,
        PICTURE_DUE,
        PICTURE_IN_FLIGHT,
        ALARM_DUE,
        ALARM_IN_FLIGHT,
        EVENT_DUE,
    } phase;
    struct event_route route;
    struct text json, alarm_json;
    uint8_t *picture;
    size_t picture_size;

    double picture_time; // the earliest monotonic time at which to send another picture
    // `lateness` is the seconds by which pictures would be late if every PICTURE_GAP were kept.
    // `lateness_time` is the Unix time of the alarm for which that was last computed.
    double lateness, lateness_time;
};

// Sets arena->failed if memory is short.
void event_sender_init(struct event_sender *sender, struct arena *arena);
// It must be idle. The event is copied.
void event_sender_begin(struct event_sender *sender, const struct outbox_payload *event,
                        struct event_route route);
// Fills in the next message, if the connection accepts it now. It then counts as sent.
bool event_sender_take(struct event_sender *sender, const struct connection *connection,
                       const struct topics *topics, double now, struct connection_message *message);
// Gives the broker's answer for the picture. If that was not delivered, the event is sent without
// its `picture` flag.
void event_sender_settle_picture(struct event_sender *sender, bool delivered);
// Gives the broker's answer for the alarm's copy. With `again`, that is sent once more.
void event_sender_settle_alarm(struct event_sender *sender, bool again);
// Whether a snapshot may go now, without being taken for an alarm's picture.
bool event_sender_allows_snapshot(const struct event_sender *sender, double now);
// The connection is lost.
void event_sender_abandon(struct event_sender *sender);
