#include "mqtt/event_sender.h"

#include "report/message.h"

#include <math.h>
#include <string.h>

// A subscriber such as Home Assistant keeps only the latest picture. After an alarm, it gets this
// many seconds to use the picture before the next one is sent.
static const double PICTURE_GAP = 0.25;
// If alarms keep coming faster than that, the gaps are dropped once they would delay the pictures
// by this many seconds.
static const double LONGEST_LATENESS = 4;

enum { JSON_BYTES = OUTBOX_MAX_PAYLOAD + KIB };

void event_sender_init(struct event_sender *sender, struct arena *arena)
{
    char *json = arena_reserve(arena, JSON_BYTES);
    *sender = (struct event_sender){.picture = arena_reserve(arena, OUTBOX_MAX_PAYLOAD)};
    if (json) {
        sender->json = text_over(json, JSON_BYTES);
    }
}

// A leaky bucket that goes by the alarms' own times. So a backlog counts as a flood only if the
// alarms really came that fast.
static bool is_in_flood(struct event_sender *sender, double time)
{
    const double elapsed = fabs(time - sender->lateness_time);
    sender->lateness = fmin(fmax(sender->lateness - elapsed, 0), LONGEST_LATENESS) + PICTURE_GAP;
    sender->lateness_time = time;
    return sender->lateness > LONGEST_LATENESS;
}

void event_sender_begin(struct event_sender *sender, const struct outbox_payload *event,
                        bool is_repeat)
{
    sender->is_repeat = is_repeat;
    text_clear(&sender->json);
    text_bytes(&sender->json, event->json, event->size);
    sender->picture_size = event->picture_size;
    if (event->picture_size == 0) {
        sender->phase = EVENT_DUE;
        return;
    }
    memcpy(sender->picture, event->picture, event->picture_size);
    sender->phase = PICTURE_DUE;
    if (!is_repeat && is_in_flood(sender, event->time)) {
        sender->picture_time = 0;
    }
}

void event_sender_settle_picture(struct event_sender *sender, bool delivered)
{
    if (delivered) {
        message_add_flag(&sender->json, "picture");
    } else {
        sender->picture_size = 0;
    }
    sender->phase = EVENT_DUE;
}

bool event_sender_take(struct event_sender *sender, const struct connection *connection,
                       const struct topics *topics, double now, struct connection_message *message)
{
    // A broker that refuses pictures must not hold up their alarms.
    if (sender->phase == PICTURE_DUE && connection_backs_off(connection, topics->snapshot)) {
        event_sender_settle_picture(sender, false);
    }
    if (sender->phase == PICTURE_DUE && now >= sender->picture_time &&
        connection_accepts(connection, topics->snapshot)) {
        *message = (struct connection_message){topics->snapshot, sender->picture,
                                               .size = sender->picture_size};
        sender->phase = PICTURE_IN_FLIGHT;
        return true;
    }
    const char *topic = sender->is_repeat ? topics->missed_event : topics->event;
    if (sender->phase != EVENT_DUE || !connection_accepts(connection, topic)) {
        return false;
    }
    *message = (struct connection_message){topic, sender->json.data, .size = sender->json.length};
    sender->phase = SENDER_IDLE;
    if (sender->picture_size > 0) {
        sender->picture_time = now + PICTURE_GAP;
    }
    return true;
}

bool event_sender_allows_snapshot(const struct event_sender *sender, double now)
{
    return sender->phase == SENDER_IDLE && now >= sender->picture_time;
}

void event_sender_abandon(struct event_sender *sender)
{
    sender->phase = SENDER_IDLE;
}
