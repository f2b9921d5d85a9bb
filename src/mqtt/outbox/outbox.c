#include "mqtt/outbox/outbox.h"

#include "mqtt/outbox/queue.h"

#include <inttypes.h>

// All in seconds. The kernel writes a file out by itself within half a minute; a sync more often
// than that would only add wear.
static const double MARK_PERIOD = 0.25, SYNC_PERIOD = 600;
static const double FIRST_REPORT_PERIOD = 60, LAST_REPORT_PERIOD = 6 * 3600;
// An answer that is on its way is awaited before its message is written.
static const double ROUND_TRIPS_AWAITED = 1.5, LONGEST_PATIENCE = 5;

enum { SUMMARIES, EVENTS, QUEUE_COUNT };
static const char *const prefixes[QUEUE_COUNT] = {"outbox-", "outbox-events-"};

struct outbox {
    struct arena arena;
    struct queue queues[QUEUE_COUNT];
    struct outbox_record record;
    struct telemetry *telemetry;
    _Atomic uint64_t ring_drops, spooled;
    uint64_t unreported_drops;
    double mark_time, sync_time, report_time; // the earliest for each
    double report_period;
};

static struct queue *queue_for(struct outbox *outbox, enum outbox_kind kind)
{
    return &outbox->queues[kind == OUTBOX_EVENT ? EVENTS : SUMMARIES];
}

uint64_t outbox_day_bytes(size_t summary_bytes, double interval)
{
    const double day = 86400, event_bytes = 192;
    const double bytes =
        (ceil(day / interval) + 1) * (double)(summary_bytes + OUTBOX_RECORD_BYTES) +
        day * event_bytes;
    // A full spool gives up a whole file, and what remains must still hold the day.
    return (uint64_t)(bytes * SPOOL_PARTS / (SPOOL_PARTS - 2));
}

static uint64_t spooled(const struct outbox *outbox)
{
    return spool_depth(&outbox->queues[SUMMARIES].spool) +
           spool_depth(&outbox->queues[EVENTS].spool);
}

struct outbox *outbox_open(struct store *store, uint64_t limit, struct telemetry *telemetry,
                           struct error *error)
{
    struct arena arena = {0};
    struct outbox *outbox = arena_alloc(&arena, sizeof *outbox);
    char *payload = arena_reserve(&arena, OUTBOX_MAX_PAYLOAD + OUTBOX_SLACK);
    for (int i = 0; outbox && i < QUEUE_COUNT; i++) {
        ring_init(&outbox->queues[i].ring, &arena, i == EVENTS ? MIB : CLAMP(limit, MIB, 4 * MIB));
    }
    if (!outbox || arena.failed) {
        arena_free(&arena);
        error_no_memory(error);
        return NULL;
    }
    outbox->arena = arena;
    outbox->telemetry = telemetry;
    outbox->record.payload = payload;
    outbox->sync_time = INFINITY;
    for (int i = 0; i < QUEUE_COUNT; i++) {
        spool_open(&outbox->queues[i].spool, store, prefixes[i], limit, payload);
        queue_start(&outbox->queues[i], &outbox->record, i == EVENTS);
    }
    outbox->spooled = spooled(outbox);
    return outbox;
}

void outbox_resize(struct outbox *outbox, uint64_t limit)
{
    outbox->queues[SUMMARIES].spool.limit = outbox->queues[EVENTS].spool.limit = limit;
}

void outbox_adopt(struct outbox *outbox, const char *folder)
{
    for (int i = 0; i < QUEUE_COUNT; i++) {
        spool_adopt(&outbox->queues[i].spool, folder, outbox->record.payload);
    }
    outbox->spooled = spooled(outbox);
}

void outbox_close(struct outbox *outbox)
{
    if (outbox) {
        spool_close(&outbox->queues[SUMMARIES].spool);
        spool_close(&outbox->queues[EVENTS].spool);
        struct arena arena = outbox->arena;
        arena_free(&arena);
    }
}

void outbox_add(struct outbox *outbox, enum outbox_kind kind, const char *payload, size_t size)
{
    outbox->ring_drops += ring_push(&queue_for(outbox, kind)->ring, kind, payload, size);
}

struct outbox_record *outbox_take(struct outbox *outbox, enum outbox_kind kind, double now,
                                  bool replays)
{
    struct queue *queue = queue_for(outbox, kind);
    struct outbox_record *record = &outbox->record;
    while (queue_take(queue, now, replays)) {
        if (record->kind == kind || !queue->probing) {
            return record;
        }
        // An event among the summaries may be what the broker refuses. It must not hold them up.
        outbox_add(outbox, record->kind, record->payload, record->size);
        queue_settle(queue, OUTBOX_DONE, now);
    }
    return NULL;
}

void outbox_settle(struct outbox *outbox, enum outbox_kind kind, enum outbox_result result,
                   double now)
{
    struct queue *queue = queue_for(outbox, kind);
    outbox->telemetry->outbox_dropped += result == OUTBOX_TOO_LARGE && queue->void_count == 0;
    queue_settle(queue, result, now);
}

void outbox_rewind(struct outbox *outbox)
{
    queue_rewind(&outbox->queues[SUMMARIES]);
    queue_rewind(&outbox->queues[EVENTS]);
}

uint64_t outbox_unsaved_events(struct outbox *outbox)
{
    return queue_unsaved(&outbox->queues[EVENTS]);
}

uint64_t outbox_unsaved(struct outbox *outbox)
{
    return queue_unsaved(&outbox->queues[SUMMARIES]) + outbox_unsaved_events(outbox);
}

uint64_t outbox_depth(struct outbox *outbox)
{
    return spooled(outbox) + outbox_unsaved(outbox);
}

uint64_t outbox_undelivered(struct outbox *outbox)
{
    const uint64_t unsaved = outbox_unsaved(outbox); // first, since messages move from there
    return unsaved + outbox->spooled;
}

// Summaries are given up before any event.
static void make_room(struct outbox *outbox)
{
    struct spool *summaries = &outbox->queues[SUMMARIES].spool;
    struct spool *events = &outbox->queues[EVENTS].spool;
    while (spool_bytes(summaries) + spool_bytes(events) >
               MAX(spool_room(summaries), spool_room(events)) &&
           summaries->file_count + events->file_count > 1) {
        spool_drop_oldest(summaries->file_count > 0 ? summaries : events);
    }
}

static bool spill(struct outbox *outbox, struct queue *queue, double now)
{
    outbox->spooled++;
    const bool spilled = queue_spill(queue, now);
    make_room(outbox);
    outbox->spooled = spooled(outbox);
    return spilled;
}

static void report_losses(struct outbox *outbox, double now)
{
    uint64_t damaged = 0, drops = atomic_exchange(&outbox->ring_drops, 0);
    for (int i = 0; i < QUEUE_COUNT; i++) {
        struct spool *spool = &outbox->queues[i].spool;
        damaged += spool->damaged;
        drops += spool->overflowed;
        spool->overflowed = spool->damaged = 0;
    }
    if (damaged > 0) {
        log_warning("the outbox in %s is damaged: %" PRIu64 " messages are lost, and the rest will "
                    "be delivered",
                    outbox->queues[SUMMARIES].spool.folder, damaged);
    }
    outbox->spooled = spooled(outbox);
    outbox->telemetry->outbox_dropped += drops + damaged;
    outbox->telemetry->outbox_depth = outbox_depth(outbox);
    outbox->unreported_drops += drops;
    if (outbox->unreported_drops > 0 && now >= outbox->report_time) {
        log_warning("the outbox is full: dropped the oldest %" PRIu64 " messages, %" PRIu64
                    " in all; restore the broker, or raise mqtt.outbox_mib",
                    outbox->unreported_drops, (uint64_t)outbox->telemetry->outbox_dropped);
        outbox->unreported_drops = 0;
        outbox->report_period =
            CLAMP(2 * outbox->report_period, FIRST_REPORT_PERIOD, LAST_REPORT_PERIOD);
        outbox->report_time = now + outbox->report_period;
    }
}

double outbox_tend(struct outbox *outbox, double now, struct outbox_outlook outlook)
{
    const double patience = MIN(ROUND_TRIPS_AWAITED * outlook.round_trip, LONGEST_PATIENCE);
    const bool marks = now >= outbox->mark_time, syncs = now >= outbox->sync_time;
    outbox->mark_time = marks ? now + MARK_PERIOD : outbox->mark_time;
    outbox->sync_time = syncs ? INFINITY : outbox->sync_time;
    double next = INFINITY;
    for (int i = 0; i < QUEUE_COUNT; i++) {
        struct queue *queue = &outbox->queues[i];
        const bool writes = i == EVENTS || !outlook.hopeless;
        while (writes && queue_spill_time(queue, patience) <= now && spill(outbox, queue, now)) {
        }
        if (marks) {
            spool_mark(&queue->spool);
        }
        if (syncs) {
            spool_sync(&queue->spool);
        }
        if (queue->spool.unsynced) {
            outbox->sync_time = fmin(outbox->sync_time, now + SYNC_PERIOD);
        }
        next = fmin(next, writes ? queue_spill_time(queue, patience) : INFINITY);
        next = fmin(next, queue->spool.unmarked ? outbox->mark_time : INFINITY);
        next = fmin(next, queue_wake_time(queue, now));
    }
    report_losses(outbox, now);
    next = fmin(next, outbox->unreported_drops > 0 ? outbox->report_time : INFINITY);
    return fmin(next, outbox->sync_time);
}

void outbox_save(struct outbox *outbox)
{
    for (int i = 0; i < QUEUE_COUNT; i++) {
        while (spill(outbox, &outbox->queues[i], 0)) {
        }
        spool_mark(&outbox->queues[i].spool);
        spool_sync(&outbox->queues[i].spool);
        spool_close(&outbox->queues[i].spool);
    }
    report_losses(outbox, INFINITY);
}
