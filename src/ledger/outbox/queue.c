#include "ledger/outbox/queue.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

// Seconds for which a summary waits for the broker's answer before it is written.
static const double SPILL_AGE = 0.5;
// Seconds before a message that had no subscriber is sent again.
static const double UNHEARD_RETRY = 0.25;
// Seconds between two messages of a backlog. A broker drops messages for a subscriber that falls
// too far behind, so a backlog is not sent all at once. The step doubles each time that the broker
// says that its quota is exceeded.
static const double SHORTEST_STEP = 0.002;
static const double LONGEST_STEP = 1;
// Each delivery multiplies the step by this, so that it slowly shrinks again.
static const double STEP_RECOVERY = 0.999;
// If a backlog can be sent within this many seconds, new summaries wait behind it, so that all stay
// in order.
static const double SHORT_REPLAY = 1;
// A message that is older than this many seconds counts as backlog, and is paced.
static const double BACKLOG_AGE = 1.5;

enum {
    REPLAY_FLIGHT = OUTBOX_MAX_FLIGHT * 3 / 4, // the other slots are kept for new messages
    LOADED_AHEAD = 3 * OUTBOX_MAX_FLIGHT,      // messages
    LOADED_BYTES = OUTBOX_MESSAGE_BYTES + 1024,
};

bool queue_init(struct queue *queue, enum outbox_kind kind, size_t fresh_bytes, struct arena *arena)
{
    *queue = (struct queue){.kind = kind, .step = SHORTEST_STEP, .wake_time = INFINITY};
    return ring_init(&queue->fresh, arena, fresh_bytes) &&
           ring_init(&queue->loaded, arena, LOADED_BYTES);
}

static uint64_t count_in(struct ring *ring)
{
    const struct ring_level level = ring_level(ring);
    return level.next - level.first;
}

uint64_t queue_fresh_count(struct queue *queue)
{
    return count_in(&queue->fresh);
}

uint64_t queue_depth(struct queue *queue)
{
    // The backlog's own depth lags until the store's thread has seen the deliveries.
    const struct queue_backlog *backlog = &queue->backlog;
    const uint64_t unreleased = backlog->end - MIN(queue->released, backlog->end);
    return queue_fresh_count(queue) + MIN(backlog->depth, unreleased);
}

static bool has_stored_to_take(const struct queue *queue)
{
    return queue->backlog.depth > 0 &&
           MAX(queue->next_serial, queue->released) < queue->backlog.end;
}

bool queue_has_more(struct queue *queue)
{
    struct ring_entry entry;
    return has_stored_to_take(queue) || ring_peek(&queue->fresh, queue->next_id, &entry, NULL);
}

// Returns whether `time` has been reached. If not, notes it as a time to wake the sender.
static bool has_come(struct queue *queue, double time, double now)
{
    if (now < time) {
        queue->wake_time = fmin(queue->wake_time, time);
    }
    return now >= time;
}

// Rate limiter: returns whether an old message may be sent now and, if so, counts it as sent.
static bool keep_pace(struct queue *queue, double now)
{
    // Each new message that joins the backlog allows one extra to be sent, so that the backlog
    // always shrinks.
    const uint64_t added = ring_level(&queue->fresh).next;
    if (!queue->overtaking) {
        queue->replay_time -= (double)(added - queue->credited) * SHORTEST_STEP;
    }
    queue->credited = added;
    if (!has_come(queue, queue->replay_time, now)) {
        return false;
    }
    const double earliest = now - OUTBOX_MAX_FLIGHT * SHORTEST_STEP;
    queue->replay_time = MAX(queue->replay_time, earliest) + queue->step;
    return true;
}

// With `awaits_disk`, the message is taken only once it has waited OUTBOX_DISK_TIMEOUT for the
// disk.
static bool take_fresh(struct queue *queue, double now, bool awaits_disk,
                       struct outbox_message *message)
{
    struct ring_entry entry;
    if (!ring_peek(&queue->fresh, queue->next_id, &entry, NULL) ||
        (awaits_disk && !has_come(queue, entry.time + OUTBOX_DISK_TIMEOUT, now))) {
        return false;
    }
    // If the disk cannot be written, old messages pile up among the fresh ones, and must be paced
    // too.
    if (now - entry.time > BACKLOG_AGE && !keep_pace(queue, now)) {
        return false;
    }
    if (!ring_peek(&queue->fresh, entry.id, &entry, message)) {
        return false;
    }
    queue->flight[queue->flight_count++] = (struct ticket){.stored = false, .number = entry.id};
    queue->next_id = entry.id + 1;
    return true;
}

// The oldest loaded message that has not been taken.
static bool find_loaded(struct queue *queue, struct ring_entry *entry)
{
    for (uint64_t id = 0; ring_peek(&queue->loaded, id, entry, NULL); id = entry->id + 1) {
        if (entry->tag >= queue->next_serial) {
            return true;
        }
    }
    return false;
}

// Every event passes through the disk, so a stored one may still be new, and not part of a backlog.
static bool is_recent_event(const struct outbox_message *message)
{
    return message->kind == OUTBOX_EVENT &&
           fabs(clock_since_boot() - message->stamp.since_boot) < BACKLOG_AGE;
}

static bool take_stored(struct queue *queue, double now, bool replays,
                        struct outbox_message *message)
{
    struct ring_entry entry;
    if (queue->flight_count >= REPLAY_FLIGHT || !find_loaded(queue, &entry)) {
        return false;
    }
    ring_peek(&queue->loaded, entry.id, &entry, message);
    if (!(replays || is_recent_event(message)) || !keep_pace(queue, now)) {
        return false;
    }
    queue->flight[queue->flight_count++] = (struct ticket){.stored = true, .number = entry.tag};
    queue->next_serial = entry.tag + 1;
    return true;
}

// Events keep their order. New summaries go ahead of a backlog that is slow or cannot go yet.
static void decide_overtaking(struct queue *queue, bool replays)
{
    const bool slow = (double)queue->backlog.depth * queue->step > SHORT_REPLAY;
    if (!has_stored_to_take(queue)) {
        queue->overtaking = false;
    } else if (queue->kind == OUTBOX_SUMMARY && (!replays || slow || queue->unreadable)) {
        queue->overtaking = true;
    }
}

bool queue_take(struct queue *queue, double now, bool replays, struct outbox_message *message)
{
    const int longest_flight = queue->probing ? 1 : OUTBOX_MAX_FLIGHT;
    if (!has_come(queue, queue->hold_time, now) || queue->void_count > 0 ||
        queue->flight_count >= longest_flight) {
        return false;
    }
    decide_overtaking(queue, replays);
    if (!has_stored_to_take(queue)) {
        // An event is published only once it is stored, so that a kill cannot take it back.
        const bool awaits_disk = queue->kind == OUTBOX_EVENT && !queue->unwritable;
        return take_fresh(queue, now, awaits_disk, message);
    }
    if (queue->overtaking && take_fresh(queue, now, false, message)) {
        return true;
    }
    if (take_stored(queue, now, replays, message)) {
        return true;
    }
    // If the disk stalls while loading the backlog, new messages must not be held up behind it.
    struct ring_entry entry;
    return !find_loaded(queue, &entry) && queue->flight_count == 0 &&
           take_fresh(queue, now, true, message);
}

void queue_rewind(struct queue *queue)
{
    queue->flight_count = queue->void_count = 0;
    queue->next_serial = queue->next_id = 0;
    queue->probing = true;
}

static void release_stored(struct queue *queue, uint64_t end)
{
    queue->released = MAX(queue->released, end);
    struct ring_entry entry;
    while (ring_peek(&queue->loaded, 0, &entry, NULL) && entry.tag < queue->released) {
        ring_release(&queue->loaded, entry.id);
    }
}

static void send_again(struct queue *queue, enum outbox_result result, double now)
{
    const int still_in_flight = queue->flight_count - 1;
    queue_rewind(queue);
    queue->void_count = still_in_flight;
    if (result == OUTBOX_UNHEARD) {
        queue->hold_time = now + UNHEARD_RETRY;
    } else if (result == OUTBOX_TOO_FAST) {
        queue->step = MIN(2 * queue->step, LONGEST_STEP);
    }
}

void queue_settle(struct queue *queue, enum outbox_result result, double now)
{
    if (queue->void_count > 0) {
        queue->void_count--;
        return;
    }
    if (result != OUTBOX_DONE && result != OUTBOX_TOO_LARGE) {
        send_again(queue, result, now);
        return;
    }
    const struct ticket ticket = queue->flight[0];
    queue->flight_count--;
    memmove(queue->flight, queue->flight + 1, queue->flight_count * sizeof ticket);
    queue->probing = false;
    queue->step = MAX(queue->step * STEP_RECOVERY, SHORTEST_STEP);
    if (ticket.stored) {
        release_stored(queue, ticket.number + 1);
    } else {
        ring_release(&queue->fresh, ticket.number);
        queue->delivered_id = ticket.number + 1;
    }
}

double queue_wake_time(struct queue *queue)
{
    const double time = queue->wake_time;
    queue->wake_time = INFINITY;
    return time;
}

double queue_spill_time(struct queue *queue, double answer_wait)
{
    struct ring_entry entry;
    if (!ring_peek(&queue->fresh, 0, &entry, NULL)) {
        return INFINITY;
    }
    if (ring_level(&queue->fresh).half_full) {
        return 0;
    }
    const bool in_flight = entry.id < queue->next_id;
    return entry.time + (in_flight ? MAX(SPILL_AGE, answer_wait) : SPILL_AGE);
}

void queue_note_stored(struct queue *queue, uint64_t first_id, uint64_t end_id,
                       uint64_t first_serial)
{
    ring_release(&queue->fresh, end_id - 1);
    // A message that has overtaken a backlog is sent again when the backlog reaches it, even if the
    // broker acknowledges it now.
    if (has_stored_to_take(queue)) {
        return;
    }
    // The acknowledgement may have come while the message was being written.
    if (queue->delivered_id > first_id && queue->released >= queue->backlog.end) {
        release_stored(queue, first_serial + (MIN(queue->delivered_id, end_id) - first_id));
    }
    for (int i = 0; i < queue->flight_count; i++) {
        struct ticket *ticket = &queue->flight[i];
        if (!ticket->stored && ticket->number >= first_id && ticket->number < end_id) {
            *ticket = (struct ticket){true, first_serial + (ticket->number - first_id)};
            queue->next_serial = ticket->number + 1;
        }
    }
}

void queue_set_backlog(struct queue *queue, struct queue_backlog backlog)
{
    queue->backlog = backlog;
    release_stored(queue, backlog.first);
}

bool queue_wants_load(struct queue *queue)
{
    return count_in(&queue->loaded) < LOADED_AHEAD;
}

bool queue_load(struct queue *queue, uint64_t serial, const struct outbox_message *message)
{
    if (ring_level(&queue->loaded).room < outbox_message_bytes(message)) {
        return false;
    }
    if (serial >= queue->released) {
        ring_push(&queue->loaded, serial, message, outbox_message_bytes(message));
    }
    return true;
}
