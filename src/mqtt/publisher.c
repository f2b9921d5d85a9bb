#include "mqtt/publisher.h"

#include "base/clock.h"
#include "base/log.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// All in seconds.
static const double DRAIN_WAIT = 10;
static const double STOP_WAIT = 0.2;
static const double GOODBYE_WAIT = 0.15;
static const double FRAME_LIFE = 5;

// Pictures and frames' reports go only while little is in flight, so that on a slow link little
// stands ahead of the next summary. One place in the flight is kept for the goodbye.
enum { EXTRAS_FLIGHT = 8, EXTRAS_BYTES = 32 * 1024, WORKING_FLIGHT = LINK_MAX_FLIGHT - 1 };

static void on_connected(void *context)
{
    struct courier *courier = context;
    announcement_begin(courier->announcement);
    board_tell_again(&courier->board);
    courier->announced = 0;
    courier->announce_again = false;
    memset(courier->refused, 0, sizeof courier->refused);

    // The will of a process that died on a dead link comes late, after our "online". We put the
    // status right on hearing it, and once more when it must be past, in case we may not read.
    link_subscribe(courier->link, courier->topics.status, false);
    courier->status_check = clock_monotonic() + 3.0 * courier->settings.keepalive;
    if (courier->settings.commands) {
        link_subscribe(courier->link, courier->topics.any_command, true);
    }
    if (courier->settings.home_assistant) {
        link_subscribe(courier->link, courier->topics.home_assistant_status, false);
    }
}

static void on_lost(void *context)
{
    struct courier *courier = context;
    outbox_rewind(courier->outbox);
    courier->announcements_in_flight = 0;
    courier->status_check = INFINITY;
}

static bool on_settled(void *context, const struct link_receipt *receipt)
{
    struct courier *courier = context;
    const int tag = receipt->tag;
    const enum link_verdict verdict = receipt->verdict;
    if (verdict != LINK_DELIVERED && !courier->refused[tag]) {
        courier->refused[tag] = true;
        log_warning_once(&courier->refusal_warnings[tag],
                         "the broker refuses %s: %s; check its access rules and limits",
                         receipt->topic, receipt->reason);
    }
    if (courier->handed_over) {
        return true;
    }
    if (tag == TAG_OUTBOX) {
        if (verdict == LINK_REFUSED) {
            return false; // it is kept until the broker's rules are put right
        }
        courier->telemetry->outbox_dropped += verdict == LINK_TOO_LARGE;
        outbox_delivered(courier->outbox);
    }
    if (tag == TAG_ANNOUNCEMENT && --courier->announcements_in_flight == 0 &&
        !announcement_message(courier->announcement, courier->announced)) {
        announcement_finish(courier->announcement);
    }
    return true;
}

static void obey(struct courier *courier, const char *topic)
{
    if (strcmp(topic, courier->topics.relearn_command) == 0) {
        courier->request_relearn();
    } else if (strcmp(topic, courier->topics.snapshot_command) != 0) {
        log_warning_once(&courier->command_warning,
                         "ignoring %s: the commands are relearn and snapshot", topic);
    } else if (courier->settings.snapshots) {
        snapshots_request(&courier->snapshots);
    } else {
        log_warning_once(&courier->command_warning, "ignoring %s: mqtt.snapshots is off", topic);
    }
}

static void on_heard(void *context, const char *topic, const char *payload, bool retained)
{
    struct courier *courier = context;
    const bool is_status = strcmp(topic, courier->topics.status) == 0;
    if (is_status || strcmp(topic, courier->topics.home_assistant_status) == 0) {
        if (!retained && is_status && strcmp(payload, "offline") == 0) {
            courier->status_check = 0;
        }
        courier->announce_again |= !retained && !is_status && strcmp(payload, "online") == 0;
    } else if (courier->settings.commands && !retained) {
        obey(courier, topic);
    } else if (courier->settings.commands && payload[0]) {
        log_warning_once(&courier->command_warning,
                         "ignoring the retained %s: send commands without the retain flag", topic);
    }
}

static bool send_notice(struct courier *courier, double now)
{
    if (now >= courier->status_check) {
        courier->status_check = INFINITY;
        board_tell_status_again(&courier->board);
    }
    struct link_message message;
    if (!board_take(&courier->board, courier->telemetry->outbox_dropped, &message)) {
        return false;
    }
    link_publish(courier->link, &message);
    return true;
}

static bool send_from_outbox(struct courier *courier, double now)
{
    const struct outbox_record *record = outbox_take(courier->outbox, now);
    if (!record) {
        return false;
    }
    const struct topics *topics = &courier->topics;
    const char *topic = record->kind == OUTBOX_EVENT ? topics->event : topics->summary;
    link_publish(courier->link,
                 &(struct link_message){topic, record->payload, record->size, .tag = TAG_OUTBOX});
    return true;
}

static bool send_announcement(struct courier *courier)
{
    if (courier->announce_again && courier->announcements_in_flight == 0) {
        courier->announce_again = false;
        courier->announced = 0;
    }
    const struct retained_message *next =
        announcement_message(courier->announcement, courier->announced);
    if (!next) {
        return false;
    }
    courier->announced++;
    courier->announcements_in_flight++;
    link_publish(courier->link,
                 &(struct link_message){next->topic, next->payload, strlen(next->payload),
                                        .retain = true, .tag = TAG_ANNOUNCEMENT});
    return true;
}

static bool send_frame(struct courier *courier, double now)
{
    struct ring_entry entry;
    if (!ring_peek(&courier->frames, 0, &entry, courier->frame_text)) {
        return false;
    }
    ring_release(&courier->frames, entry.id);
    if (now - entry.time < FRAME_LIFE) {
        link_publish(
            courier->link,
            &(struct link_message){courier->topics.frame, courier->frame_text, .size = entry.size});
    }
    return true;
}

// False if nothing can go now.
static bool send_next(struct courier *courier, double now)
{
    struct link *link = courier->link;
    if (!link_is_up(link) || link_flight_count(link) >= WORKING_FLIGHT) {
        return false;
    }
    if (send_notice(courier, now) || send_from_outbox(courier, now)) {
        return true;
    }
    if (outbox_is_waiting(courier->outbox)) {
        return false;
    }
    return send_announcement(courier) ||
           (link_flight_count(link) < EXTRAS_FLIGHT && link_flight_bytes(link) < EXTRAS_BYTES &&
            (snapshots_publish(&courier->snapshots, link, courier->topics.snapshot) ||
             send_frame(courier, now)));
}

// Sends what it can, and returns when to come back.
static double dispatch(struct courier *courier)
{
    eventfd_t count;
    eventfd_read(courier->wake_fd, &count);
    const double now = clock_monotonic();
    while (send_next(courier, now)) {
    }
    const double next = outbox_tend(courier->outbox, now);
    return courier->status_check > now ? fmin(next, courier->status_check) : next;
}

static bool is_finished(struct courier *courier)
{
    if (!link_is_up(courier->link)) {
        // A reload or a stop waits only for a first connection that is about to be made.
        const bool waits = courier->ending == SINK_DRAIN || link_is_starting(courier->link);
        return !waits || outbox_depth(courier->outbox) == 0;
    }
    return link_flight_count(courier->link) == 0 && outbox_depth(courier->outbox) == 0;
}

static void finish(struct courier *courier)
{
    const bool drains = courier->ending == SINK_DRAIN;
    if (drains) {
        link_hurry(courier->link);
    }
    double end = clock_monotonic() + (drains ? DRAIN_WAIT : STOP_WAIT);
    for (;;) {
        const double next = dispatch(courier);
        if (is_finished(courier) || clock_monotonic() >= end) {
            return;
        }
        const uint64_t depth = outbox_depth(courier->outbox);
        link_turn(courier->link, -1, fmin(next, end));
        // A long backlog takes as long as it needs.
        if (drains && outbox_depth(courier->outbox) < depth) {
            end = clock_monotonic() + DRAIN_WAIT;
        }
    }
}

static void *run(void *argument)
{
    struct courier *courier = argument;
    pthread_setname_np(pthread_self(), "mqtt");
    while (!courier->stopping) {
        const double next = dispatch(courier);
        link_turn(courier->link, courier->wake_fd, courier->stopping ? 0 : next);
    }
    finish(courier);
    return NULL;
}

bool courier_open(struct courier *courier, struct error *error)
{
    const struct link_handlers handlers = {courier, on_connected, on_lost, on_settled, on_heard};
    courier->status_check = INFINITY;
    courier->link =
        link_open(&courier->settings, courier->topics.status, courier->telemetry, &handlers, error);
    return courier->link != NULL;
}

bool courier_start(struct courier *courier, struct error *error)
{
    courier->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const int cause =
        courier->wake_fd < 0 ? errno : pthread_create(&courier->thread, NULL, run, courier);
    if (cause != 0) {
        close(courier->wake_fd);
        return error_set(error, EX_OSERR, "cannot start the MQTT thread: %s", strerror(cause));
    }
    return true;
}

void courier_wake(struct courier *courier)
{
    eventfd_write(courier->wake_fd, 1);
}

void courier_stop(struct courier *courier, enum sink_ending ending)
{
    courier->ending = ending;
    courier->stopping = true;
    courier_wake(courier);
    pthread_join(courier->thread, NULL);
    close(courier->wake_fd);
    outbox_save(courier->outbox);
    courier->handed_over = true;
}

// False if the broker has not confirmed it.
static bool say_goodbye(struct courier *courier)
{
    struct link *link = courier->link;
    link_publish(link, &(struct link_message){courier->topics.status, "offline", strlen("offline"),
                                              .retain = true});
    const double end = clock_monotonic() + GOODBYE_WAIT;
    while (link_flight_count(link) > 0 && clock_monotonic() < end) {
        link_turn(link, -1, end);
    }
    return link_flight_count(link) == 0;
}

void courier_close(struct courier *courier, bool goodbye)
{
    struct link *link = courier->link;
    // Without the hanging up, the will says it for us.
    if (link && (!goodbye || (link_is_up(link) && say_goodbye(courier)))) {
        link_hang_up(link);
    }
    link_close(link);
}
