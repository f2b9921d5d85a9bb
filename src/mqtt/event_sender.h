// Publishes one event at a time, and an alarm only once the broker has answered for its picture.
// Only the MQTT thread uses it.
#pragma once

#include "ledger/outbox/outbox.h"
#include "mqtt/connection.h"
#include "mqtt/topics.h"

struct event_sender {
    enum { SENDER_IDLE, PICTURE_DUE, PICTURE_IN_FLIGHT, EVENT_DUE } phase;
    bool is_repeat; // it goes to `event/missed`
    struct text json;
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
                        bool is_repeat);
// Fills in the next message, the picture or the event, if the connection accepts it now. It then
// counts as sent.
bool event_sender_take(struct event_sender *sender, const struct connection *connection,
                       const struct topics *topics, double now, struct connection_message *message);
// Gives the broker's answer for the picture. If that was not delivered, the event is sent without
// its `picture` flag.
void event_sender_settle_picture(struct event_sender *sender, bool delivered);
// Whether a snapshot may go now, without being taken for an alarm's picture.
bool event_sender_allows_snapshot(const struct event_sender *sender, double now);
// The connection is lost.
void event_sender_abandon(struct event_sender *sender);
