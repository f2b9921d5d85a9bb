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

// Pictures and frames' reports go only while little is in flight, so that on a slow link little
// stands ahead of the next summary. One place in the flight is kept for the goodbye.
enum { EXTRAS_FLIGHT = 8, EXTRAS_BYTES = 32 * 1024, WORKING_FLIGHT = CONNECTION_MAX_FLIGHT - 1 };

static void on_connected(void *context)
{
    struct publisher *publisher = context;
    retained_cleanup_begin(publisher->cleanup);
    retained_resend_all(&publisher->retained);
    publisher->cleanup_sent = 0;
    publisher->cleanup_again = false;
    memset(publisher->refused, 0, sizeof publisher->refused);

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
    publisher->cleanup_in_flight = 0;
    publisher->status_check = INFINITY;
}

static bool on_settled(void *context, const struct connection_receipt *receipt)
{
    struct publisher *publisher = context;
    const int tag = receipt->tag;
    const enum connection_verdict verdict = receipt->verdict;
    if (verdict != CONNECTION_DELIVERED && !publisher->refused[tag]) {
        publisher->refused[tag] = true;
        log_warning_once(&publisher->refusal_warnings[tag],
                         "the broker refuses %s: %s; check its access rules and limits",
                         receipt->topic, receipt->reason);
    }
    if (tag == TAG_OUTBOX) {
        if (verdict == CONNECTION_REFUSED) {
            return false; // it is kept until the broker's rules are put right
        }
        publisher->context->telemetry->outbox_dropped += verdict == CONNECTION_TOO_LARGE;
        outbox_delivered(publisher->outbox);
    }
    if (tag == TAG_CLEANUP && --publisher->cleanup_in_flight == 0 &&
        !retained_cleanup_message(publisher->cleanup, publisher->cleanup_sent)) {
        retained_cleanup_finish(publisher->cleanup);
    }
    return true;
}

static void obey(struct publisher *publisher, const char *topic)
{
    if (strcmp(topic, publisher->topics.relearn_command) == 0) {
        publisher->context->command(COMMAND_RELEARN);
    } else if (strcmp(topic, publisher->topics.snapshot_command) != 0) {
        log_warning_once(&publisher->command_warning,
                         "ignoring %s: the commands are relearn and snapshot", topic);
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
        publisher->cleanup_again |= !retained && !is_status && strcmp(payload, "online") == 0;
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
        publisher->retained.topics[RETAINED_STATUS].sent = NULL;
    }
    struct connection_message message;
    if (!retained_take(&publisher->retained, publisher->context->telemetry->outbox_dropped,
                       &message)) {
        return false;
    }
    connection_publish(publisher->connection, &message);
    return true;
}

static bool send_from_outbox(struct publisher *publisher, double now)
{
    const struct outbox_record *record = outbox_take(publisher->outbox, now);
    if (!record) {
        return false;
    }
    const struct topics *topics = &publisher->topics;
    const char *topic = record->kind == OUTBOX_EVENT ? topics->event : topics->summary;
    connection_publish(
        publisher->connection,
        &(struct connection_message){topic, record->payload, record->size, .tag = TAG_OUTBOX});
    return true;
}

static bool send_cleanup(struct publisher *publisher)
{
    if (publisher->cleanup_again && publisher->cleanup_in_flight == 0) {
        publisher->cleanup_again = false;
        publisher->cleanup_sent = 0;
    }
    const struct retained_message *next =
        retained_cleanup_message(publisher->cleanup, publisher->cleanup_sent);
    if (!next) {
        return false;
    }
    publisher->cleanup_sent++;
    publisher->cleanup_in_flight++;
    connection_publish(publisher->connection, &(struct connection_message){
                                                  next->topic, next->payload, strlen(next->payload),
                                                  .retain = true, .tag = TAG_CLEANUP});
    return true;
}

static bool send_snapshot(struct publisher *publisher)
{
    if (!atomic_exchange(&publisher->has_snapshot, false)) {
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
    if (!ring_peek(&publisher->frames, 0, &entry, publisher->frame_text)) {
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

// False if nothing can go now.
static bool send_next(struct publisher *publisher, double now)
{
    struct connection *connection = publisher->connection;
    if (!connection_is_up(connection) || connection_flight_count(connection) >= WORKING_FLIGHT) {
        return false;
    }
    if (send_retained(publisher, now) || send_from_outbox(publisher, now)) {
        return true;
    }
    if (outbox_is_waiting(publisher->outbox)) {
        return false;
    }
    return send_cleanup(publisher) || (connection_flight_count(connection) < EXTRAS_FLIGHT &&
                                       connection_flight_bytes(connection) < EXTRAS_BYTES &&
                                       (send_snapshot(publisher) || send_frame(publisher, now)));
}

// Sends what it can, and returns when to come back.
static double dispatch(struct publisher *publisher)
{
    eventfd_read(publisher->wake_fd, &(eventfd_t){0});
    const double now = clock_monotonic();
    while (send_next(publisher, now)) {
    }
    const double next = outbox_tend(publisher->outbox, now);
    return publisher->status_check > now ? fmin(next, publisher->status_check) : next;
}

static bool is_flushed(struct publisher *publisher)
{
    const struct connection *connection = publisher->connection;
    const bool empty = outbox_depth(publisher->outbox) == 0;
    // It waits only for a first connection that is about to be made.
    return connection_is_up(connection) ? empty && connection_flight_count(connection) == 0
                                        : empty || !connection_is_starting(connection);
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
    for (bool hurried = false; publisher->phase < PUBLISHER_FLUSHING;) {
        const double next = dispatch(publisher);
        if (publisher->phase == PUBLISHER_DRAINING && !hurried) {
            connection_hurry(publisher->connection);
            hurried = true;
        }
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
    while (connection_flight_count(connection) > 0 && clock_monotonic() < end) {
        connection_turn(connection, -1, end);
    }
    return connection_flight_count(connection) == 0;
}

void publisher_disconnect(struct publisher *publisher, bool goodbye)
{
    struct connection *connection = publisher->connection;
    // Without the hanging up, the will says it for us.
    if (connection && (!goodbye || (connection_is_up(connection) && say_goodbye(publisher)))) {
        connection_hang_up(connection);
    }
    connection_close(connection);
    publisher->connection = NULL;
}
