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
    char *json = arena_reserve(arena, 2 * JSON_BYTES);
    *sender = (struct event_sender){.picture = arena_reserve(arena, OUTBOX_MAX_PAYLOAD)};
    if (json) {
        sender->json = text_over(json, JSON_BYTES);
        sender->alarm_json = text_over(json + JSON_BYTES, JSON_BYTES);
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

static void begin_words(struct event_sender *sender)
{
    if (!sender->route.to_alarm) {
        sender->phase = EVENT_DUE;
        return;
    }
    text_clear(&sender->alarm_json);
    text_bytes(&sender->alarm_json, sender->json.data, sender->json.length);
    if (sender->route.is_repeat) {
        message_add_flag(&sender->alarm_json, "repeat");
    }
    sender->phase = ALARM_DUE;
}

void event_sender_begin(struct event_sender *sender, const struct outbox_payload *event,
                        struct event_route route)
{
    sender->route = route;
    text_clear(&sender->json);
    text_bytes(&sender->json, event->json, event->size);
    sender->picture_size = event->picture_size;
    if (event->picture_size == 0) {
        begin_words(sender);
        return;
    }
    memcpy(sender->picture, event->picture, event->picture_size);
    sender->phase = PICTURE_DUE;
    if (route.to_event && is_in_flood(sender, event->time)) {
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
    begin_words(sender);
}

void event_sender_settle_alarm(struct event_sender *sender, bool again)
{
    if (!sender->route.to_event) {
        sender->phase = SENDER_IDLE;
    } else if (again) {
        sender->phase = ALARM_DUE;
    } else {
        sender->phase = EVENT_DUE;
    }
}

bool event_sender_take(struct event_sender *sender, const struct connection *connection,
                       const struct topics *topics, double now, struct connection_message *message)
{
    // A broker that refuses one topic must not hold up the others.
    if (sender->phase == PICTURE_DUE && connection_backs_off(connection, topics->snapshot)) {
        event_sender_settle_picture(sender, false);
    }
    if (sender->phase == ALARM_DUE && sender->route.to_event &&
        connection_backs_off(connection, topics->alarm)) {
        sender->phase = EVENT_DUE;
    }

    if (sender->phase == PICTURE_DUE && now >= sender->picture_time &&
        connection_accepts(connection, topics->snapshot)) {
        *message = (struct connection_message){topics->snapshot, sender->picture,
                                               .size = sender->picture_size};
        sender->phase = PICTURE_IN_FLIGHT;
        return true;
    }
    if (sender->phase == ALARM_DUE && connection_accepts(connection, topics->alarm)) {
        *message = (struct connection_message){topics->alarm, sender->alarm_json.data,
                                               .size = sender->alarm_json.length};
        sender->phase = ALARM_IN_FLIGHT;
    } else if (sender->phase == EVENT_DUE && connection_accepts(connection, topics->event)) {
        *message = (struct connection_message){topics->event, sender->json.data,
                                               .size = sender->json.length};
        sender->phase = SENDER_IDLE;
    } else {
        return false;
    }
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
