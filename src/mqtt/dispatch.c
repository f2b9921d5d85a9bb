#include "mqtt/dispatch.h"

#include "base/clock.h"
#include "report/message.h"

#include <math.h>
#include <sys/eventfd.h>

// All in seconds.
static const double FRAME_LIFE = 5;
// After an outage, subscribers are reconnecting too. A backlog is held for up to SUBSCRIBER_WAIT
// while the broker reports none, or for BLIND_WAIT if the broker cannot report that.
static const double SUBSCRIBER_WAIT = 15;
static const double BLIND_WAIT = 3;
// How long messages wait for the wall clock to be set, which usually follows the network's return.
static const double CLOCK_WAIT = 60;
// How long the topic of a state that has turned on waits for its picture, behind a backlog.
static const double PICTURE_WAIT = 30;

// Snapshots and frames' reports are sent only while little is in flight, so that on a slow link
// they do not delay the next summary much.
enum { EXTRAS_FLIGHT = 8 }; // messages
enum { EXTRAS_BYTES = 32 * 1024 };

enum tag {
    TAG_OTHER,
    TAG_RETAINED,
    TAG_CLEANUP,
    TAG_SUMMARY,
    TAG_EVENT,
    TAG_ALARM_PICTURE,
    TAG_ALARM,
};

// Whether it is still less than `seconds` since connecting, and so worth waiting. It never is while
// draining.
static bool may_wait(const struct publisher *publisher, double seconds)
{
    return !publisher->draining &&
           clock_monotonic() < connection_state(publisher->connection)->up_since + seconds;
}

static enum outbox_result result_of(const struct publisher *publisher,
                                    enum connection_verdict verdict)
{
    switch (verdict) {
    case CONNECTION_UNHEARD:
        if (publisher->after_outage && may_wait(publisher, SUBSCRIBER_WAIT)) {
            return OUTBOX_UNHEARD;
        }
        return OUTBOX_DONE;
    case CONNECTION_OVER_QUOTA:
        return OUTBOX_TOO_FAST;
    case CONNECTION_REFUSED:
        return OUTBOX_REFUSED;
    case CONNECTION_TOO_LARGE:
        return OUTBOX_TOO_LARGE;
    default:
        return OUTBOX_DONE;
    }
}

void dispatch_settle(void *context, int tag, const char *topic, enum connection_verdict verdict)
{
    struct publisher *publisher = context;
    struct mqtt_setup *setup = publisher->setup;
    const bool again = verdict >= CONNECTION_OVER_QUOTA;
    if (tag == TAG_SUMMARY) {
        outbox_settle(setup->outbox, OUTBOX_SUMMARY, result_of(publisher, verdict),
                      clock_monotonic());
    } else if (tag == TAG_EVENT) {
        outbox_settle(setup->outbox, OUTBOX_EVENT, result_of(publisher, verdict),
                      clock_monotonic());
    } else if (tag == TAG_ALARM_PICTURE) {
        event_sender_settle_picture(&publisher->sender, verdict <= CONNECTION_UNHEARD);
    } else if (tag == TAG_ALARM) {
        event_sender_settle_alarm(&publisher->sender, verdict == CONNECTION_OVER_QUOTA);
        if (!publisher->sender.route.to_event) {
            missed_alarms_settle(&publisher->missed, clock_monotonic());
        }
    } else if (tag == TAG_CLEANUP) {
        retained_cleanup_settle(setup->cleanup, topic, again);
    } else if (tag == TAG_RETAINED && again) {
        retained_resend(&setup->retained, topic);
    }
}

// Whether the states that have turned on must wait, since their pictures may not have been sent. An
// event is in the outbox before its state is posted.
static bool holds_alarms(struct publisher *publisher, double now)
{
    struct mqtt_setup *setup = publisher->setup;
    if (!retained_note_alarms(&setup->retained)) {
        publisher->alarm_deadline = INFINITY;
        return false;
    }
    publisher->alarm_deadline = fmin(publisher->alarm_deadline, now + PICTURE_WAIT);
    if (!setup->settings->snapshots || now >= publisher->alarm_deadline ||
        connection_backs_off(publisher->connection, setup->topics.event)) {
        return false;
    }
    return publisher->sender.phase != SENDER_IDLE || outbox_has_events(setup->outbox);
}

static bool send_retained(struct publisher *publisher, double now)
{
    struct mqtt_setup *setup = publisher->setup;
    if (now >= publisher->status_check) {
        publisher->status_check = INFINITY;
        retained_resend(&setup->retained, setup->topics.status);
    }
    struct connection_message message;
    if (!retained_take(&setup->retained, publisher->connection, holds_alarms(publisher, now),
                       setup->context->telemetry->outbox_dropped, &message)) {
        return false;
    }
    message.tag = TAG_RETAINED;
    connection_publish(publisher->connection, &message);
    return true;
}

static const char *topic_of(const struct mqtt_setup *setup, enum outbox_kind kind)
{
    if (kind == OUTBOX_EVENT) {
        return setup->topics.event;
    }
    return setup->topics.summary;
}

static bool take_from_outbox(struct publisher *publisher, enum outbox_kind kind, double now,
                             struct outbox_payload *payload)
{
    struct mqtt_setup *setup = publisher->setup;
    const struct connection_state *state = connection_state(publisher->connection);
    enum clock_trust trust = CLOCK_TRUSTED;
    if (may_wait(publisher, CLOCK_WAIT)) {
        trust = clock_trust();
    }
    const bool replays = (state->reports_unheard || !may_wait(publisher, BLIND_WAIT)) &&
                         (trust == CLOCK_TRUSTED || kind == OUTBOX_EVENT);
    if (trust == CLOCK_UNSET || !connection_accepts(publisher->connection, topic_of(setup, kind))) {
        return false;
    }
    return outbox_take(setup->outbox, kind, now, replays, payload);
}

// Gives the idle sender an alarm that Home Assistant has missed, or else the next event, if any.
static void begin_event(struct publisher *publisher, double now)
{
    const struct mqtt_setup *setup = publisher->setup;
    const struct mqtt_settings *settings = setup->settings;
    struct outbox_payload event;
    const bool was_missed = settings->home_assistant &&
                            connection_accepts(publisher->connection, setup->topics.alarm) &&
                            missed_alarms_take(&publisher->missed, now, &event);
    if (!was_missed && !take_from_outbox(publisher, OUTBOX_EVENT, now, &event)) {
        return;
    }
    if (!settings->snapshots) {
        event.picture_size = 0; // they have been turned off since it was made
    }
    struct event_route route = {.to_alarm = was_missed, .to_event = !was_missed};
    if (!was_missed && settings->home_assistant && message_is_alarm(event.json)) {
        route.to_alarm = true;
        route.is_repeat = !missed_alarms_note(&publisher->missed, &event, now);
    }
    event_sender_begin(&publisher->sender, &event, route);
}

static bool send_event(struct publisher *publisher, double now)
{
    const struct topics *topics = &publisher->setup->topics;
    if (publisher->sender.phase == SENDER_IDLE) {
        begin_event(publisher, now);
    }
    struct connection_message message;
    if (!event_sender_take(&publisher->sender, publisher->connection, topics, now, &message)) {
        return false;
    }
    if (message.topic == topics->snapshot) {
        message.tag = TAG_ALARM_PICTURE;
    } else if (message.topic == topics->alarm) {
        message.tag = TAG_ALARM;
    } else {
        message.tag = TAG_EVENT;
    }
    connection_publish(publisher->connection, &message);
    return true;
}

static bool send_summary(struct publisher *publisher, double now)
{
    struct outbox_payload payload;
    if (!take_from_outbox(publisher, OUTBOX_SUMMARY, now, &payload)) {
        return false;
    }
    const struct connection_message message = {
        .topic = topic_of(publisher->setup, payload.kind),
        .payload = payload.json,
        .size = payload.size,
        .tag = TAG_SUMMARY,
    };
    connection_publish(publisher->connection, &message);
    return true;
}

static bool send_cleanup(struct publisher *publisher)
{
    struct mqtt_setup *setup = publisher->setup;
    struct connection_message message;
    if (!retained_cleanup_take(setup->cleanup, publisher->connection, &message)) {
        return false;
    }
    message.tag = TAG_CLEANUP;
    connection_publish(publisher->connection, &message);
    if (message.topic == setup->topics.discovery) {
        sensor_values_restart(&setup->sensor_values);
    }
    return true;
}

static bool send_sensor_values(struct publisher *publisher, double now)
{
    struct mqtt_setup *setup = publisher->setup;
    const char *topic = setup->topics.values;
    if (!connection_accepts(publisher->connection, topic)) {
        return false;
    }
    const struct text *text = sensor_values_take(&setup->sensor_values, now);
    if (text) {
        connection_publish(publisher->connection,
                           &(struct connection_message){topic, text->data, .size = text->length});
    }
    return text;
}

static bool send_snapshot(struct publisher *publisher, double now)
{
    struct mqtt_setup *setup = publisher->setup;
    if (!event_sender_allows_snapshot(&publisher->sender, now) ||
        !connection_accepts(publisher->connection, setup->topics.snapshot)) {
        return false;
    }
    const size_t size = snapshots_take(&setup->snapshots);
    if (size == 0) {
        return false;
    }
    connection_publish(
        publisher->connection,
        &(struct connection_message){setup->topics.snapshot, setup->snapshots.jpeg, .size = size});
    return true;
}

static bool send_frame(struct publisher *publisher, double now)
{
    struct mqtt_setup *setup = publisher->setup;
    struct ring_entry entry;
    if (!connection_accepts(publisher->connection, setup->topics.frame) ||
        !ring_peek(&setup->frames, 0, &entry, setup->frame_out)) {
        return false;
    }
    ring_release(&setup->frames, entry.id);
    if (now - entry.time < FRAME_LIFE) {
        connection_publish(publisher->connection,
                           &(struct connection_message){setup->topics.frame, setup->frame_out,
                                                        .size = entry.size});
    }
    return true;
}

// Sends the most important message that is ready, and returns false if none can go now. A backlog
// leaves some room in flight, so the messages of lower priority are not starved.
static bool send_next(struct publisher *publisher, double now)
{
    const struct connection_state *state = connection_state(publisher->connection);
    if (send_retained(publisher, now) || send_event(publisher, now) ||
        send_summary(publisher, now) || send_cleanup(publisher) ||
        send_sensor_values(publisher, now)) {
        return true;
    }
    if (state->flight_count >= EXTRAS_FLIGHT || state->flight_bytes >= EXTRAS_BYTES) {
        return false;
    }
    return send_snapshot(publisher, now) || send_frame(publisher, now);
}

bool dispatch_lacks_broker(const struct publisher *publisher)
{
    return !publisher->broker_known && mqtt_names_no_broker(publisher->setup->settings);
}

double dispatch_send(struct publisher *publisher)
{
    struct mqtt_setup *setup = publisher->setup;
    eventfd_read(publisher->wake_fd, &(eventfd_t){0});
    const struct connection_state *state = connection_state(publisher->connection);
    const double now = clock_monotonic();
    while (state->up && send_next(publisher, now)) {
    }
    outbox_set_outlook(
        setup->outbox,
        (struct outbox_outlook){state->round_trip, dispatch_lacks_broker(publisher), state->up});
    double next = outbox_wake_time(setup->outbox);
    const double moments[] = {
        publisher->status_check,
        setup->sensor_values.due,
        state->up_since + BLIND_WAIT,
        publisher->alarm_deadline,
        publisher->sender.picture_time,
        publisher->missed.repeat_time,
        missed_alarms_poll(&publisher->missed, setup->missed_alarms, now),
    };
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        if (moments[i] > now) {
            next = fmin(next, moments[i]);
        }
    }
    return next;
}
