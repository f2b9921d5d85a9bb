#include "mqtt/outbox/outbox.h"

#include "base/log.h"
#include "base/ring.h"
#include "mqtt/outbox/spool.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// All in seconds.
static const double SPILL_AGE = 0.5;
static const double MARK_PERIOD = 0.25;
static const double SYNC_PERIOD = 5;
static const double DISK_RETRY = 1;
static const double REPORT_PERIOD = 60;
// A broker drops what a subscriber falls too far behind on, so a backlog is not sent all at once.
static const double REPLAY_STEP = 0.002;

// Where a message in flight is kept.
struct ticket {
    bool spooled;
    uint64_t number; // its serial on disk, or its id in memory
};

// Everything in the spool is older than everything in the ring.
struct outbox {
    struct arena arena;
    struct ring ring;
    struct spool spool;
    struct telemetry *telemetry;
    struct outbox_record record;

    struct ticket flight[OUTBOX_MAX_FLIGHT]; // oldest first
    int flight_count;
    uint64_t next_serial, next_id; // the first not taken, on disk and in memory

    uint64_t credited; // new messages that the replay's pace has allowed for
    bool unmarked, paced;
    double mark_time, sync_time, retry_time, report_time, replay_time; // the earliest for each

    _Atomic uint64_t ring_drops, spooled;
    uint64_t unreported_drops;
    struct log_repeat disk_warning;
};

uint64_t outbox_hour_bytes(size_t summary_bytes, double interval)
{
    const double hour = 3600;
    const double event_bytes = 192;
    const double bytes =
        (ceil(hour / interval) + 1) * (double)(summary_bytes + OUTBOX_RECORD_BYTES) +
        hour * event_bytes;
    // A full spool gives up a whole file, and what remains must still hold the hour.
    return (uint64_t)(bytes * SPOOL_PARTS / (SPOOL_PARTS - 2));
}

struct outbox *outbox_open(struct store *store, uint64_t limit, struct telemetry *telemetry,
                           struct error *error)
{
    struct arena arena = {0};
    struct outbox *outbox = arena_alloc(&arena, sizeof *outbox);
    char *payload = arena_reserve(&arena, OUTBOX_MAX_PAYLOAD);
    if (!outbox || !payload || !ring_init(&outbox->ring, &arena, CLAMP(limit, MIB, 4 * MIB))) {
        arena_free(&arena);
        error_no_memory(error);
        return NULL;
    }
    outbox->arena = arena;
    outbox->telemetry = telemetry;
    outbox->record.payload = payload;
    spool_open(&outbox->spool, store, limit, payload);
    outbox->spooled = spool_depth(&outbox->spool);
    return outbox;
}

void outbox_resize(struct outbox *outbox, uint64_t limit)
{
    outbox->spool.limit = limit;
}

void outbox_close(struct outbox *outbox)
{
    if (outbox) {
        spool_close(&outbox->spool);
        struct arena arena = outbox->arena;
        arena_free(&arena);
    }
}

void outbox_add(struct outbox *outbox, enum outbox_kind kind, const char *payload, size_t size)
{
    outbox->ring_drops += ring_push(&outbox->ring, kind, payload, size);
}

// Copies a message from memory into the outbox's record.
static bool fetch(struct outbox *outbox, uint64_t id, struct ring_entry *entry)
{
    if (!ring_peek(&outbox->ring, id, entry, outbox->record.payload)) {
        return false;
    }
    outbox->record.kind = entry->kind;
    outbox->record.size = entry->size;
    return true;
}

static bool spool_is_waiting(const struct outbox *outbox)
{
    const struct spool *spool = &outbox->spool;
    return spool->file_count > 0 && outbox->next_serial < spool->files[spool->file_count - 1].end;
}

bool outbox_is_waiting(struct outbox *outbox)
{
    const struct ring_level level = ring_level(&outbox->ring);
    return spool_is_waiting(outbox) || MAX(outbox->next_id, level.first) < level.next;
}

uint64_t outbox_unsaved(struct outbox *outbox)
{
    const struct ring_level level = ring_level(&outbox->ring);
    return level.next - level.first;
}

uint64_t outbox_depth(struct outbox *outbox)
{
    return spool_depth(&outbox->spool) + outbox_unsaved(outbox);
}

uint64_t outbox_undelivered(struct outbox *outbox)
{
    const uint64_t unsaved = outbox_unsaved(outbox); // first, since messages move from there
    return unsaved + outbox->spooled;
}

static bool take_from_spool(struct outbox *outbox, double now)
{
    // Each new message earns a step, so that the replay gains on them however fast they come.
    const uint64_t added = ring_level(&outbox->ring).next;
    outbox->replay_time -= (double)(added - outbox->credited) * REPLAY_STEP;
    outbox->credited = added;
    outbox->paced = now < outbox->replay_time;
    if (outbox->paced || !spool_read(&outbox->spool, outbox->next_serial, &outbox->record)) {
        if (!outbox->paced && errno != 0) {
            log_warning_once(&outbox->disk_warning, "cannot read the outbox in %s: %s; retrying",
                             outbox->spool.folder, strerror(errno));
            outbox->replay_time = now + DISK_RETRY;
            outbox->paced = true;
        }
        return false;
    }
    outbox->replay_time =
        MAX(outbox->replay_time, now - OUTBOX_MAX_FLIGHT * REPLAY_STEP) + REPLAY_STEP;
    outbox->flight[outbox->flight_count++] = (struct ticket){true, outbox->record.serial};
    outbox->next_serial = outbox->record.serial + 1;
    return true;
}

const struct outbox_record *outbox_take(struct outbox *outbox, double now)
{
    if (outbox->flight_count == OUTBOX_MAX_FLIGHT) {
        return NULL;
    }
    if (spool_is_waiting(outbox) && take_from_spool(outbox, now)) {
        return &outbox->record;
    }
    struct ring_entry entry;
    if (spool_is_waiting(outbox) || !fetch(outbox, outbox->next_id, &entry)) {
        return NULL;
    }
    outbox->flight[outbox->flight_count++] = (struct ticket){false, entry.id};
    outbox->next_id = entry.id + 1;
    return &outbox->record;
}

void outbox_delivered(struct outbox *outbox)
{
    const struct ticket ticket = outbox->flight[0];
    outbox->flight_count--;
    memmove(outbox->flight, outbox->flight + 1, outbox->flight_count * sizeof ticket);
    if (ticket.spooled) {
        spool_release(&outbox->spool, ticket.number);
        outbox->unmarked = true;
    } else {
        ring_release(&outbox->ring, ticket.number);
    }
}

void outbox_rewind(struct outbox *outbox)
{
    outbox->flight_count = 0;
    outbox->next_serial = outbox->next_id = 0;
}

// Moves the oldest message in memory to disk. False if there is none, or the disk refuses it.
static bool spill_one(struct outbox *outbox)
{
    struct ring_entry entry;
    if (!store_claim(outbox->spool.store) || !fetch(outbox, 0, &entry)) {
        return false;
    }
    if (!spool_append(&outbox->spool, &outbox->record)) {
        log_warning_once(&outbox->disk_warning,
                         "cannot write the outbox in %s: %s; until it can be written, "
                         "undelivered messages are held in memory only",
                         outbox->spool.folder, strerror(errno));
        return false;
    }
    outbox->spooled++;
    ring_release(&outbox->ring, entry.id);
    for (int i = 0; i < outbox->flight_count; i++) {
        if (!outbox->flight[i].spooled && outbox->flight[i].number == entry.id) {
            outbox->flight[i] = (struct ticket){true, outbox->record.serial};
            outbox->next_serial = outbox->record.serial + 1;
        }
    }
    return true;
}

static double spill_time(struct outbox *outbox)
{
    struct ring_entry entry;
    if (!ring_peek(&outbox->ring, 0, &entry, NULL)) {
        return INFINITY;
    }
    const double due = ring_level(&outbox->ring).half_full ? 0 : entry.time + SPILL_AGE;
    return MAX(due, outbox->retry_time);
}

static void report_losses(struct outbox *outbox, double now)
{
    struct spool *spool = &outbox->spool;
    if (spool->damaged > 0) {
        log_warning("the outbox in %s is damaged: %" PRIu64 " messages are lost, and the rest will "
                    "be delivered",
                    spool->folder, spool->damaged);
    }
    const uint64_t drops = spool->overflowed + atomic_exchange(&outbox->ring_drops, 0);
    outbox->telemetry->outbox_dropped += drops + spool->damaged;
    outbox->spooled = spool_depth(spool);
    outbox->telemetry->outbox_depth = outbox_depth(outbox);
    outbox->unreported_drops += drops;
    spool->overflowed = spool->damaged = 0;

    if (outbox->unreported_drops > 0 && now >= outbox->report_time) {
        log_warning("the outbox is full: dropped the oldest %" PRIu64 " messages, %" PRIu64
                    " in all; restore the broker, or raise mqtt.outbox_mib",
                    outbox->unreported_drops, (uint64_t)outbox->telemetry->outbox_dropped);
        outbox->unreported_drops = 0;
        outbox->report_time = now + REPORT_PERIOD;
    }
}

double outbox_tend(struct outbox *outbox, double now)
{
    while (spill_time(outbox) <= now) {
        if (!spill_one(outbox)) {
            outbox->retry_time = now + DISK_RETRY;
        }
    }
    if (outbox->unmarked && now >= outbox->mark_time) {
        spool_mark(&outbox->spool);
        outbox->unmarked = false;
        outbox->mark_time = now + MARK_PERIOD;
    }
    if (!outbox->spool.unsynced) {
        outbox->sync_time = INFINITY;
    } else if (now >= outbox->sync_time) {
        spool_sync(&outbox->spool);
        outbox->sync_time = INFINITY;
    } else {
        outbox->sync_time = MIN(outbox->sync_time, now + SYNC_PERIOD);
    }
    report_losses(outbox, now);

    double next = fmin(spill_time(outbox), outbox->sync_time);
    next = fmin(next, outbox->unmarked ? outbox->mark_time : INFINITY);
    next = fmin(next, outbox->unreported_drops > 0 ? outbox->report_time : INFINITY);
    next = fmin(next, outbox->paced ? outbox->replay_time : INFINITY);
    outbox->paced = false;
    return next;
}

void outbox_save(struct outbox *outbox)
{
    while (spill_one(outbox)) {
    }
    spool_mark(&outbox->spool);
    spool_sync(&outbox->spool);
    report_losses(outbox, INFINITY);
    spool_close(&outbox->spool);
}
