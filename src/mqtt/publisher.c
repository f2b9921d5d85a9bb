#include "mqtt/publisher.h"

#include "base/clock.h"
#include "base/thread.h"

#include <math.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// All in seconds.
static const double STOP_WAIT = 0.2;
static const double GOODBYE_WAIT = 0.15;
static const double FRAME_LIFE = 5;
// After an outage, subscribers are coming back too. Where the broker cannot say whether one is
// there, a backlog just waits.
static const double SUBSCRIBER_WAIT = 15, BLIND_WAIT = 3;
// A board that has just got its network back is about to get the time too.
static const double CLOCK_WAIT = 60;

// Pictures and frames' reports go only while little is in flight, so that on a slow link little
// stands ahead of the next summary.
enum { EXTRAS_FLIGHT = 8, EXTRAS_BYTES = 32 * 1024 };

enum tag { TAG_OTHER, TAG_RETAINED, TAG_CLEANUP, TAG_SUMMARY, TAG_EVENT };

static void on_connected(void *context)
{
    struct publisher *publisher = context;
    retained_cleanup_begin(publisher->cleanup);
    retained_resend_all(&publisher->retained);
    publisher->broker_known = true;
    publisher->after_outage =
        publisher->context->telemetry->reconnects > 0 || outbox_depth(publisher->outbox) > 0;

    // The will of a process that died on a dead link comes late, after our "online". We put the
    // status right on hearing it, and once more when it must be past, in case we may not read.
    connection_subscribe(publisher->connection, publisher->topics.status, false);
    publisher->status_check = clock_monotonic() + 3.0 * publisher->settings->keepalive;
    if (publisher->settings->commands) {
        connection_subscribe(publisher->connection, publisher->topics.any_command, true);
    }
    if (publisher->settings->home_assistant) {
        connection_subscribe(publisher->connection, publisher->topics.home_assistant_status, false);
    }
}

static void on_lost(void *context)
{
    struct publisher *publisher = context;
    outbox_rewind(publisher->outbox);
    publisher->status_check = INFINITY;
}

// Whether something that may take this long after connecting is still worth waiting for.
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
        return publisher->after_outage && may_wait(publisher, SUBSCRIBER_WAIT) ? OUTBOX_UNHEARD
                                                                               : OUTBOX_DONE;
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

static void on_settled(void *context, int tag, const char *topic, enum connection_verdict verdict)
{
    struct publisher *publisher = context;
    const bool again = verdict >= CONNECTION_OVER_QUOTA;
    if (tag == TAG_SUMMARY || tag == TAG_EVENT) {
        outbox_settle(publisher->outbox, tag == TAG_EVENT ? OUTBOX_EVENT : OUTBOX_SUMMARY,
                      result_of(publisher, verdict), clock_monotonic());
    } else if (tag == TAG_CLEANUP) {
        retained_cleanup_settle(publisher->cleanup, topic, again);
    } else if (tag == TAG_RETAINED && again) {
        retained_resend(&publisher->retained, topic);
    }
}

static void obey(struct publisher *publisher, const char *topic)
{
    if (strcmp(topic, publisher->topics.relearn_command) == 0) {
        publisher->context->command(COMMAND_RELEARN);
    } else if (strcmp(topic, publisher->topics.reset_command) == 0) {
        publisher->context->command(COMMAND_RESET);
    } else if (strcmp(topic, publisher->topics.snapshot_command) != 0) {
        log_warning_once(&publisher->command_warning,
                         "ignoring %s: the commands are relearn, reset and snapshot", topic);
    } else if (publisher->settings->snapshots) {
        publisher->mailbox.wanted = true;
    } else {
        log_warning_once(&publisher->command_warning, "ignoring %s: mqtt.snapshots is off", topic);
    }
}

static void on_heard(void *context, const char *topic, const char *payload, bool retained)
{
    struct publisher *publisher = context;
    const bool is_status = strcmp(topic, publisher->topics.status) == 0;
    if (is_status || strcmp(topic, publisher->topics.home_assistant_status) == 0) {
        if (!retained && is_status && strcmp(payload, "offline") == 0) {
            publisher->status_check = 0;
        }
        if (!retained && !is_status && strcmp(payload, "online") == 0) {
            retained_cleanup_describe_again(publisher->cleanup);
        }
    } else if (publisher->settings->commands && !retained) {
        obey(publisher, topic);
    } else if (publisher->settings->commands && payload[0]) {
        log_warning_once(&publisher->command_warning,
                         "ignoring the retained %s: send commands without the retain flag", topic);
    }
}

static bool send_retained(struct publisher *publisher, double now)
{
    if (now >= publisher->status_check) {
        publisher->status_check = INFINITY;
        retained_resend(&publisher->retained, publisher->topics.status);
    }
    struct connection_message message;
    if (!retained_take(&publisher->retained, publisher->connection,
                       publisher->context->telemetry->outbox_dropped, &message)) {
        return false;
    }
    message.tag = TAG_RETAINED;
    connection_publish(publisher->connection, &message);
    return true;
}

static const char *topic_of(const struct publisher *publisher, enum outbox_kind kind)
{
    return kind == OUTBOX_EVENT ? publisher->topics.event : publisher->topics.summary;
}

static bool send_from_outbox(struct publisher *publisher, enum outbox_kind kind, double now)
{
    const struct connection_state *state = connection_state(publisher->connection);
    const enum clock_trust trust = may_wait(publisher, CLOCK_WAIT) ? clock_trust() : CLOCK_TRUSTED;
    const bool replays = (state->reports_unheard || !may_wait(publisher, BLIND_WAIT)) &&
                         (trust == CLOCK_TRUSTED || kind == OUTBOX_EVENT);
    struct outbox_record *record =
        trust != CLOCK_UNSET && connection_accepts(publisher->connection, topic_of(publisher, kind))
            ? outbox_take(publisher->outbox, kind, now, replays)
            : NULL;
    if (!record) {
        return false;
    }
    message_times_correct(&publisher->times, record);
    connection_publish(publisher->connection,
                       &(struct connection_message){
                           topic_of(publisher, record->kind), record->payload, record->size,
                           .tag = kind == OUTBOX_EVENT ? TAG_EVENT : TAG_SUMMARY});
    return true;
}

static bool send_cleanup(struct publisher *publisher)
{
    struct connection_message message;
    if (!retained_cleanup_take(publisher->cleanup, publisher->connection, &message)) {
        return false;
    }
    message.tag = TAG_CLEANUP;
    connection_publish(publisher->connection, &message);
    if (message.topic == publisher->topics.discovery) {
        sensor_values_restart(&publisher->sensor_values);
    }
    return true;
}

static bool send_sensor_values(struct publisher *publisher, double now)
{
    const char *topic = publisher->topics.values;
    const struct text *text = connection_accepts(publisher->connection, topic)
                                  ? sensor_values_take(&publisher->sensor_values, now)
                                  : NULL;
    if (text) {
        connection_publish(publisher->connection,
                           &(struct connection_message){topic, text->data, .size = text->length});
    }
    return text;
}

static bool send_snapshot(struct publisher *publisher)
{
    if (!connection_accepts(publisher->connection, publisher->topics.snapshot) ||
        !atomic_exchange(&publisher->has_snapshot, false)) {
        return false;
    }
    pthread_mutex_lock(&publisher->mailbox.lock);
    const struct annotation *picture = picture_mailbox_picture(&publisher->mailbox, OVERLAY_ALL);
    if (picture) {
        connection_publish(publisher->connection,
                           &(struct connection_message){publisher->topics.snapshot, picture->jpeg,
                                                        .size = picture->size});
    } else {
        publisher->mailbox.wanted = true; // a new plan has come between
    }
    pthread_mutex_unlock(&publisher->mailbox.lock);
    return true;
}

static bool send_frame(struct publisher *publisher, double now)
{
    struct ring_entry entry;
    if (!connection_accepts(publisher->connection, publisher->topics.frame) ||
        !ring_peek(&publisher->frames, 0, &entry, publisher->frame_text)) {
        return false;
    }
    ring_release(&publisher->frames, entry.id);
    if (now - entry.time < FRAME_LIFE) {
        connection_publish(publisher->connection,
                           &(struct connection_message){publisher->topics.frame,
                                                        publisher->frame_text, .size = entry.size});
    }
    return true;
}

// False if nothing can go now. A backlog leaves room in the flight for what comes after it here.
static bool send_next(struct publisher *publisher, double now)
{
    const struct connection_state *state = connection_state(publisher->connection);
    return send_retained(publisher, now) || send_from_outbox(publisher, OUTBOX_EVENT, now) ||
           send_from_outbox(publisher, OUTBOX_SUMMARY, now) || send_cleanup(publisher) ||
           send_sensor_values(publisher, now) ||
           (state->flight_count < EXTRAS_FLIGHT && state->flight_bytes < EXTRAS_BYTES &&
            (send_snapshot(publisher) || send_frame(publisher, now)));
}

// A new installation names no broker, and may never get one.
static bool lacks_broker(const struct publisher *publisher)
{
    return !publisher->broker_known && mqtt_names_no_broker(publisher->settings);
}

// Sends what it can, and returns when to come back.
static double dispatch(struct publisher *publisher)
{
    eventfd_read(publisher->wake_fd, &(eventfd_t){0});
    const struct connection_state *state = connection_state(publisher->connection);
    const double now = clock_monotonic();
    while (state->up && send_next(publisher, now)) {
    }
    const struct outbox_outlook outlook = {state->round_trip, lacks_broker(publisher)};
    double next = outbox_tend(publisher->outbox, now, outlook);
    const double moments[] = {publisher->status_check, publisher->sensor_values.due,
                              state->up_since + BLIND_WAIT};
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        next = moments[i] > now ? fmin(next, moments[i]) : next;
    }
    return next;
}

static bool is_flushed(struct publisher *publisher)
{
    const struct connection_state *state = connection_state(publisher->connection);
    const bool empty = outbox_depth(publisher->outbox) == 0;
    // It waits only for a first connection that is about to be made.
    return state->up ? empty && state->flight_count == 0 : empty || !state->starting;
}

static void flush(struct publisher *publisher)
{
    const double end = clock_monotonic() + STOP_WAIT;
    double next = dispatch(publisher);
    while (!is_flushed(publisher) && clock_monotonic() < end) {
        connection_turn(publisher->connection, -1, fmin(next, end));
        next = dispatch(publisher);
    }
}

static void *run(void *argument)
{
    struct publisher *publisher = argument;
    while (publisher->phase == PUBLISHER_PREPARED) {
        clock_sleep(publisher->wake_fd, INFINITY);
        eventfd_read(publisher->wake_fd, &(eventfd_t){0});
    }
    if (!publisher->connection || !publisher->outbox) { // the reload was given up
        return NULL;
    }
    connection_set_handlers(
        publisher->connection,
        (struct connection_handlers){publisher, on_connected, on_lost, on_settled, on_heard});
    while (publisher->phase < PUBLISHER_FLUSHING) {
        if (publisher->phase == PUBLISHER_DRAINING && !publisher->draining) {
            connection_hurry(publisher->connection);
            publisher->draining = true;
        }
        const double next = dispatch(publisher);
        connection_turn(publisher->connection, publisher->wake_fd,
                        publisher->phase < PUBLISHER_FLUSHING ? next : 0);
    }
    if (publisher->phase == PUBLISHER_FLUSHING) {
        flush(publisher);
    }
    return NULL;
}

bool publisher_open(struct publisher *publisher, struct error *error)
{
    publisher->status_check = INFINITY;
    publisher->wake_fd = thread_event(error);
    publisher->has_thread =
        publisher->wake_fd >= 0 && thread_start(&publisher->thread, "mqtt", run, publisher, error);
    if (!publisher->has_thread) {
        close(publisher->wake_fd);
    }
    return publisher->has_thread;
}

void publisher_wake(struct publisher *publisher)
{
    eventfd_write(publisher->wake_fd, 1);
}

void publisher_enter(struct publisher *publisher, enum publisher_phase phase)
{
    if (!publisher->has_thread) {
        return;
    }
    publisher->phase = phase;
    publisher_wake(publisher);
    if (phase >= PUBLISHER_FLUSHING) {
        pthread_join(publisher->thread, NULL);
        close(publisher->wake_fd);
        publisher->has_thread = false;
    }
}

// False if the broker has not confirmed it.
static bool say_goodbye(struct publisher *publisher)
{
    struct connection *connection = publisher->connection;
    connection_publish(connection, &(struct connection_message){publisher->topics.status, "offline",
                                                                strlen("offline"), .retain = true});
    const double end = clock_monotonic() + GOODBYE_WAIT;
    while (connection_state(connection)->flight_count > 0 && clock_monotonic() < end) {
        connection_turn(connection, -1, end);
    }
    return connection_state(connection)->flight_count == 0;
}

void publisher_disconnect(struct publisher *publisher, bool goodbye)
{
    struct connection *connection = publisher->connection;
    // Without the hanging up, the will says it for us.
    if (connection && (!goodbye || (connection_state(connection)->up && say_goodbye(publisher)))) {
        connection_hang_up(connection);
    }
    connection_close(connection);
    publisher->connection = NULL;
}
