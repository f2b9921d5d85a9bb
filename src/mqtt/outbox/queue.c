#include "mqtt/outbox/queue.h"

#include <errno.h>
#include <string.h>

// All in seconds.
static const double SPILL_AGE = 0.5;
static const double DISK_RETRY = 1, UNHEARD_RETRY = 0.25;
// A broker drops what a subscriber falls too far behind on, so a backlog is not sent all at once.
// A quota doubles the step, and each delivery takes a little off it again.
static const double SHORTEST_STEP = 0.002, LONGEST_STEP = 1, STEP_RECOVERY = 0.999;
// New messages wait for a backlog that takes no longer than this, so that all stay in order.
static const double SHORT_REPLAY = 1;

// The rest of the flight is for new messages.
enum { REPLAY_FLIGHT = OUTBOX_MAX_FLIGHT * 3 / 4 };

void queue_start(struct queue *queue, struct outbox_record *record, bool in_order)
{
    queue->record = record;
    queue->in_order = in_order;
    queue->step = SHORTEST_STEP;
}

// Copies a message from memory into the record.
static bool fetch(struct queue *queue, uint64_t id, struct ring_entry *entry)
{
    if (!ring_peek(&queue->ring, id, entry, queue->record->payload)) {
        return false;
    }
    queue->record->kind = entry->kind;
    queue->record->size = entry->size;
    return true;
}

static bool spool_is_waiting(const struct queue *queue)
{
    const struct spool *spool = &queue->spool;
    return spool->file_count > 0 && queue->next_serial < spool->files[spool->file_count - 1].end;
}

uint64_t queue_unsaved(struct queue *queue)
{
    const struct ring_level level = ring_level(&queue->ring);
    return level.next - level.first;
}

// Whether an old message may go now. If so, it is counted.
static bool keep_pace(struct queue *queue, double now)
{
    // Each new message that joins the backlog earns a step, so that the replay gains on them.
    const uint64_t added = ring_level(&queue->ring).next;
    queue->replay_time -= queue->overtaking ? 0 : (double)(added - queue->credited) * SHORTEST_STEP;
    queue->credited = added;
    queue->held = now < queue->replay_time;
    if (!queue->held) {
        const double earliest = now - OUTBOX_MAX_FLIGHT * SHORTEST_STEP;
        queue->replay_time = MAX(queue->replay_time, earliest) + queue->step;
    }
    return !queue->held;
}

static bool take_from_ring(struct queue *queue, double now)
{
    struct ring_entry entry;
    if (!ring_peek(&queue->ring, queue->next_id, &entry, NULL)) {
        return false;
    }
    // Without a disk, the backlog is here.
    const bool old = now - entry.time > SHORT_REPLAY + SPILL_AGE;
    if ((old && !keep_pace(queue, now)) || !fetch(queue, queue->next_id, &entry)) {
        return false;
    }
    queue->flight[queue->flight_count++] = (struct ticket){false, entry.id};
    queue->next_id = entry.id + 1;
    return true;
}

static bool take_from_spool(struct queue *queue, double now)
{
    if (queue->flight_count >= REPLAY_FLIGHT || !keep_pace(queue, now)) {
        return false;
    }
    if (spool_read(&queue->spool, queue->next_serial, queue->record)) {
        queue->flight[queue->flight_count++] = (struct ticket){true, queue->record->serial};
        queue->next_serial = queue->record->serial + 1;
        return true;
    }
    if (errno != 0) {
        log_warning_once(&queue->disk_warning, "cannot read the outbox in %s: %s; retrying",
                         queue->spool.folder, strerror(errno));
        queue->replay_time = now + DISK_RETRY;
        queue->held = queue->overtaking = true;
    }
    return false;
}

bool queue_take(struct queue *queue, double now, bool replays)
{
    queue->held = now < queue->hold_time;
    if (queue->held || queue->void_count > 0 ||
        queue->flight_count == (queue->probing ? 1 : OUTBOX_MAX_FLIGHT)) {
        return false;
    }
    const double replay_seconds = (double)spool_depth(&queue->spool) * queue->step;
    queue->overtaking |= !queue->in_order && (!replays || replay_seconds > SHORT_REPLAY);
    queue->overtaking &= spool_is_waiting(queue);
    if (queue->overtaking && take_from_ring(queue, now)) {
        return true;
    }
    if (spool_is_waiting(queue) && replays && take_from_spool(queue, now)) {
        return true;
    }
    return !spool_is_waiting(queue) && take_from_ring(queue, now);
}

void queue_rewind(struct queue *queue)
{
    queue->flight_count = queue->void_count = 0;
    queue->next_serial = queue->next_id = 0;
    queue->probing = true;
}

void queue_settle(struct queue *queue, enum outbox_result result, double now)
{
    if (queue->void_count > 0) {
        queue->void_count--;
        return;
    }
    const struct ticket ticket = queue->flight[0];
    queue->flight_count--;
    if (result > OUTBOX_TOO_LARGE) {
        const int still_in_flight = queue->flight_count;
        queue_rewind(queue);
        queue->void_count = still_in_flight;
        queue->hold_time = result == OUTBOX_UNHEARD ? now + UNHEARD_RETRY : 0;
        queue->step = MIN(queue->step * (result == OUTBOX_TOO_FAST ? 2 : 1), LONGEST_STEP);
        return;
    }
    memmove(queue->flight, queue->flight + 1, queue->flight_count * sizeof ticket);
    queue->probing = false;
    queue->step = MAX(queue->step * STEP_RECOVERY, SHORTEST_STEP);
    if (ticket.spooled) {
        spool_release(&queue->spool, ticket.number);
    } else {
        ring_release(&queue->ring, ticket.number);
    }
}

double queue_spill_time(struct queue *queue, double patience)
{
    struct ring_entry entry;
    if (!ring_peek(&queue->ring, 0, &entry, NULL)) {
        return INFINITY;
    }
    const double age = entry.id < queue->next_id ? MAX(SPILL_AGE, patience) : SPILL_AGE;
    return MAX(ring_level(&queue->ring).half_full ? 0 : entry.time + age, queue->write_time);
}

bool queue_spill(struct queue *queue, double now)
{
    struct ring_entry entry;
    const bool behind_others = spool_is_waiting(queue);
    if (!fetch(queue, 0, &entry)) {
        return false;
    }
    const bool claimed = store_claim(queue->spool.store); // the store has said why not
    if (!claimed || !spool_append(&queue->spool, queue->record)) {
        if (claimed) {
            log_warning_once(&queue->disk_warning,
                             "cannot write the outbox in %s: %s; until it can be written, "
                             "undelivered messages are held in memory only",
                             queue->spool.folder, strerror(errno));
        }
        queue->write_time = now + DISK_RETRY;
        return false;
    }
    ring_release(&queue->ring, entry.id);
    // One that has gone ahead of a backlog will go again in its turn, whatever its answer.
    for (int i = 0; i < queue->flight_count && !behind_others; i++) {
        if (!queue->flight[i].spooled && queue->flight[i].number == entry.id) {
            queue->flight[i] = (struct ticket){true, queue->record->serial};
            queue->next_serial = queue->record->serial + 1;
        }
    }
    return true;
}

double queue_wake_time(struct queue *queue, double now)
{
    const bool held = queue->held;
    queue->held = false;
    return !held ? INFINITY : now < queue->hold_time ? queue->hold_time : queue->replay_time;
}
