#include "ledger/outbox/outbox_disk.h"

#include "base/notice.h"
#include "ledger/outbox/outbox_private.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// Seconds between saves of the delivery position. After a kill, what was sent since the last save
// is sent again.
static const double MARK_PERIOD = 0.25;
// Seconds between syncs of the spool. The kernel writes a file out by itself within half a minute,
// so more would only add wear.
static const double SYNC_PERIOD = 600;
// Seconds from a read or a write that failed to the next try.
static const double RETRY_PERIOD = 1;
// Seconds between warnings that the outbox is full. They double from the first to the last.
static const double FIRST_REPORT_PERIOD = 60;
static const double LAST_REPORT_PERIOD = 6 * 3600;
// Before a summary that is in flight is written to disk, its acknowledgement is awaited for
// ROUND_TRIPS_AWAITED round trips, but for at most LONGEST_ANSWER_WAIT seconds.
static const double ROUND_TRIPS_AWAITED = 1.5;
static const double LONGEST_ANSWER_WAIT = 5;

// A record whose payload lies within the message. A current record's payload is a stamp and then
// the text, just as in a message, so it needs no copying.
static struct outbox_record record_in(struct outbox_message *message)
{
    return (struct outbox_record){
        .kind = RECORD_SUMMARY,
        .size = (uint32_t)(sizeof message->stamp + message->length),
        .payload = (char *)message + offsetof(struct outbox_message, stamp),
    };
}

// As spool_read(), including its errno, into `own->message`. Sets `*serial` to the serial that it
// found.
static bool read_spool(struct outbox_disk *own, struct spool *spool, uint64_t *serial)
{
    struct outbox_record record = record_in(own->message);
    if (!spool_read(spool, *serial, &record)) {
        return false;
    }
    *serial = record.serial;
    if (record.kind == RECORD_SUMMARY) {
        own->message->kind = OUTBOX_SUMMARY;
        own->message->length = record.size - sizeof own->message->stamp;
    } else {
        old_message_convert(&own->old_clock, &record, own->message);
    }
    return true;
}

// Imports the events that 0.2.0 kept in a spool of their own, one file at a time. After a kill
// before a file is deleted, its events are only imported twice, and none is lost.
static void import_old_events(struct outbox *outbox, const struct store_disk *disk)
{
    struct outbox_disk *own = &outbox->disk;
    struct spool spool;
    spool_open(&spool, disk, "outbox-events-", 0, record_in(own->message).payload);
    while (spool.file_count > 0) {
        const uint64_t depth = spool_depth(&spool);
        uint64_t id = own->events.next_id, serial = 0;
        database_begin(disk->database);
        while (serial < spool.files[0].end && read_spool(own, &spool, &serial)) {
            event_table_insert(disk->database, id++, own->message, true);
            serial++;
        }
        if (!database_end(disk->database)) {
            break;
        }
        event_table_count_new(&own->events, disk->database, id);
        if (serial > 0) {
            database_sync(disk->database);
            spool_release(&spool, serial - 1);
        }
        if (spool_depth(&spool) == depth) {
            break; // it cannot be read for now, and waits for the next start
        }
    }
    own->spool.damaged += spool.damaged;
    if (spool.file_count == 0 && own->spool.file_count == 0) {
        old_clock_remove(disk->folder);
    }
    spool_close(&spool);
}

static void open_events(struct outbox *outbox, const struct store_disk *disk)
{
    struct outbox_disk *own = &outbox->disk;
    if (!event_table_open(&own->events, disk->database)) {
        return;
    }
    own->database_openings = disk->database_openings;
    boots_load(&own->boots, disk->database);
    if (!disk->database->read_only) {
        import_old_events(outbox, disk);
    }
    own->event_room = MAX(own->event_room, own->events.bytes);
}

// NULL until the table has been read from the database that is open now.
static struct database *events_database(const struct outbox *outbox, const struct store_disk *disk)
{
    return outbox->disk.database_openings == disk->database_openings ? disk->database : NULL;
}

bool outbox_disk_begin(struct outbox *outbox, const struct store_disk *disk)
{
    struct outbox_disk *own = &outbox->disk;
    pthread_mutex_lock(&outbox->lock);
    const uint64_t limit = outbox->limit;
    pthread_mutex_unlock(&outbox->lock);
    if (!own->spool_is_open) {
        spool_open(&own->spool, disk, "outbox-", limit, record_in(own->message).payload);
        old_clock_read(&own->old_clock, disk->folder, &own->boots);
        own->spool_is_open = true;
    }
    own->spool.limit = limit;
    if (disk->database && !events_database(outbox, disk)) {
        open_events(outbox, disk);
    }
    return events_database(outbox, disk) && !disk->database->read_only;
}

// Tells the queues what is on disk. The lock must be held.
static void update_backlogs(struct outbox *outbox)
{
    const struct spool *spool = &outbox->disk.spool;
    struct queue_backlog summaries = {spool->next, spool->next, spool_depth(spool)};
    if (spool->file_count > 0) {
        summaries.first = spool->files[0].first;
        summaries.end = spool->files[spool->file_count - 1].end;
    }
    const struct event_table *events = &outbox->disk.events;
    queue_set_backlog(&outbox->queues[OUTBOX_SUMMARY], summaries);
    queue_set_backlog(&outbox->queues[OUTBOX_EVENT],
                      (struct queue_backlog){events->cursor, events->end, events->depth});
}

uint64_t outbox_disk_unwritten_events(struct outbox *outbox)
{
    const struct ring_level level = ring_level(&outbox->queues[OUTBOX_EVENT].fresh);
    return level.next > level.first ? level.next : 0;
}

// Extends the range by an event, or starts it again there.
static void note_id(struct id_range *range, const struct message_stamp *stamp, uint64_t id)
{
    if (stamp->run != range->run || stamp->seq != range->first_seq + range->count ||
        id != range->first_id + range->count) {
        *range = (struct id_range){.run = stamp->run, .first_seq = stamp->seq, .first_id = id};
    }
    range->count++;
}

void outbox_disk_write_events(struct outbox *outbox, struct database *database, uint64_t end_id)
{
    struct outbox_disk *own = &outbox->disk;
    struct ring *fresh = &outbox->queues[OUTBOX_EVENT].fresh;
    own->first_written = own->end_written = ring_level(fresh).first;
    own->writing = outbox->written;
    struct ring_entry entry;
    while (ring_peek(fresh, own->end_written, &entry, own->message) && entry.id < end_id) {
        const uint64_t id = own->events.next_id + (entry.id - own->first_written);
        event_table_insert(database, id, own->message, entry.tag);
        note_id(&own->writing, &own->message->stamp, id);
        own->end_written = entry.id + 1;
    }
}

void outbox_disk_end_write(struct outbox *outbox, struct database *database, bool committed)
{
    struct outbox_disk *own = &outbox->disk;
    struct queue *queue = &outbox->queues[OUTBOX_EVENT];
    const uint64_t count = committed ? own->end_written - own->first_written : 0;
    const uint64_t first_id = own->events.next_id;
    pthread_mutex_lock(&outbox->lock);
    update_backlogs(outbox); // the backlog as it was before these events
    pthread_mutex_unlock(&outbox->lock);
    if (count > 0) {
        event_table_count_new(&own->events, database, first_id + count);
    }
    pthread_mutex_lock(&outbox->lock);
    queue->unwritable = !committed;
    if (count > 0) {
        outbox->written = own->writing;
        queue_note_stored(queue, own->first_written, own->end_written, first_id);
        update_backlogs(outbox);
    }
    outbox_note_change(outbox, !committed);
    pthread_mutex_unlock(&outbox->lock);
}

static void release_delivered(struct outbox *outbox, struct database *database)
{
    struct outbox_disk *own = &outbox->disk;
    pthread_mutex_lock(&outbox->lock);
    const uint64_t summaries = outbox->queues[OUTBOX_SUMMARY].released;
    const uint64_t events = outbox->queues[OUTBOX_EVENT].released;
    pthread_mutex_unlock(&outbox->lock);
    if (own->spool.file_count > 0 && summaries > own->spool.files[0].first) {
        spool_release(&own->spool, summaries - 1);
    }
    if (database) {
        event_table_release(&own->events, database, events);
    }
    if (own->events.depth == 0) {
        own->event_room = 0;
    }
}

// Summaries are dropped before any event is. The newest file of summaries is kept unless events are
// waiting.
static void make_room(struct outbox_disk *own, struct database *database)
{
    struct spool *spool = &own->spool;
    const uint64_t room = MAX(spool_room(spool), own->event_room);
    while (spool_bytes(spool) + own->events.bytes > room &&
           spool->file_count > (own->events.depth > 0 ? 0 : 1)) {
        spool_drop_oldest(spool);
    }
    while (database && own->events.bytes > room) {
        const uint64_t dropped = event_table_drop_oldest(&own->events, database);
        spool->overflowed += dropped;
        if (dropped == 0) {
            break;
        }
    }
}

// When the oldest fresh summary is to be written.
static double spill_time(struct outbox *outbox)
{
    pthread_mutex_lock(&outbox->lock);
    const double wait = MIN(ROUND_TRIPS_AWAITED * outbox->outlook.round_trip, LONGEST_ANSWER_WAIT);
    double time = queue_spill_time(&outbox->queues[OUTBOX_SUMMARY], wait);
    if (outbox->outlook.no_broker) {
        time = INFINITY;
    }
    pthread_mutex_unlock(&outbox->lock);
    return MAX(time, outbox->disk.write_time);
}

// Moves the oldest fresh summary to the spool. False if there is none, or the disk refuses it.
static bool spill(struct outbox *outbox, const struct store_disk *disk, double now)
{
    struct outbox_disk *own = &outbox->disk;
    struct queue *queue = &outbox->queues[OUTBOX_SUMMARY];
    struct ring_entry entry;
    if (!ring_peek(&queue->fresh, 0, &entry, own->message)) {
        return false;
    }
    struct outbox_record record = record_in(own->message);
    if (!disk->claim || !spool_append(&own->spool, &record)) {
        if (disk->claim) { // without a claim, the store has already logged why
            log_warning_once(&own->warning,
                             "cannot write the outbox in %s: %s; until it can be written, "
                             "undelivered messages are held in memory only",
                             disk->folder, strerror(errno));
        }
        own->write_time = now + RETRY_PERIOD;
        return false;
    }
    make_room(own, events_database(outbox, disk));
    pthread_mutex_lock(&outbox->lock);
    queue_note_stored(queue, entry.id, entry.id + 1, record.serial);
    update_backlogs(outbox);
    pthread_mutex_unlock(&outbox->lock);
    return true;
}

// An event whose picture is still being made is not read until the picture is ready.
static bool read_event(struct outbox *outbox, struct database *database, uint64_t *id)
{
    struct outbox_disk *own = &outbox->disk;
    *id = MAX(*id, own->events.cursor);
    if (!database || *id >= own->events.end || !event_table_read(database, id, own->message) ||
        event_pictures_awaited(&outbox->pictures, own->message)) {
        return false;
    }
    event_pictures_load(&outbox->pictures, database, *id, own->message);
    return true;
}

static bool read_stored(struct outbox *outbox, const struct store_disk *disk, enum outbox_kind kind,
                        uint64_t *serial, double now)
{
    struct outbox_disk *own = &outbox->disk;
    own->message->picture_size = 0;
    if (kind == OUTBOX_EVENT) {
        return read_event(outbox, events_database(outbox, disk), serial);
    }
    if (now < own->read_time) {
        return false;
    }
    const bool found = read_spool(own, &own->spool, serial);
    if (!found && errno != 0) {
        log_warning_once(&own->warning, "cannot read the outbox in %s: %s; retrying", disk->folder,
                         strerror(errno));
        own->read_time = now + RETRY_PERIOD;
    }
    return found;
}

// Returns whether it has loaded any.
static bool load_ahead(struct outbox *outbox, const struct store_disk *disk, enum outbox_kind kind,
                       double now)
{
    struct outbox_disk *own = &outbox->disk;
    struct queue *queue = &outbox->queues[kind];
    const uint64_t before = own->next_load[kind];
    for (uint64_t serial = before;
         queue_wants_load(queue) && read_stored(outbox, disk, kind, &serial, now); serial++) {
        pthread_mutex_lock(&outbox->lock);
        const bool loaded = queue_load(queue, serial, own->message);
        pthread_mutex_unlock(&outbox->lock);
        if (!loaded) {
            break;
        }
        own->next_load[kind] = serial + 1;
    }
    return own->next_load[kind] != before;
}

// Returns when it is next due.
static double mark_and_sync(struct outbox *outbox, struct database *database, double now,
                            bool closing)
{
    struct outbox_disk *own = &outbox->disk;
    const bool writable = database && !database->read_only;
    const bool unmarked = own->spool.unmarked || own->events.cursor != own->events.saved_cursor;
    double next = INFINITY;
    if (closing || now >= own->mark_time) {
        spool_mark(&own->spool);
        boots_note_present(&own->boots);
        if (writable) {
            event_table_mark(&own->events, database);
            boots_save(&own->boots, database);
        }
        own->mark_time = now + MARK_PERIOD;
    } else if (unmarked) {
        next = own->mark_time;
    }

    if (closing || now >= own->sync_time) {
        spool_sync(&own->spool);
        own->sync_time = INFINITY;
    }
    if (own->spool.unsynced) {
        own->sync_time = fmin(own->sync_time, now + SYNC_PERIOD);
    }
    return fmin(next, own->sync_time);
}

// Returns when it is next due.
static double write_pictures(struct outbox *outbox, struct database *database, double now,
                             bool closing)
{
    if (!database || database->read_only) {
        return INFINITY;
    }
    struct picture_turn turn = {database, &outbox->disk.events, .now = now, .closing = closing};
    pthread_mutex_lock(&outbox->lock);
    if (outbox->written.run == outbox->pictures.run) {
        turn.written_end = outbox->written.first_seq + outbox->written.count;
    }
    turn.outlook = outbox->outlook;
    pthread_mutex_unlock(&outbox->lock);
    return event_pictures_write(&outbox->pictures, &turn);
}

// Returns whether there were any.
static bool report_losses(struct outbox *outbox, const struct store_disk *disk, double now)
{
    struct outbox_disk *own = &outbox->disk;
    pthread_mutex_lock(&outbox->lock);
    const uint64_t drops = outbox->drops + own->spool.overflowed, damaged = own->spool.damaged;
    outbox->drops = own->spool.overflowed = own->spool.damaged = 0;
    pthread_mutex_unlock(&outbox->lock);

    outbox->telemetry->outbox_dropped += drops + damaged;
    if (damaged > 0) {
        notice_add("the outbox in %s is damaged: %" PRIu64 " messages are lost, and the rest will "
                   "be delivered",
                   disk->folder, damaged);
    }
    own->unreported_drops += drops;
    if (own->unreported_drops > 0 && now >= own->report_time) {
        log_warning("the outbox is full: dropped the oldest %" PRIu64 " messages, %" PRIu64
                    " in all; restore the broker, or raise mqtt.outbox_mib",
                    own->unreported_drops, (uint64_t)outbox->telemetry->outbox_dropped);
        own->unreported_drops = 0;
        own->report_period = CLAMP(2 * own->report_period, FIRST_REPORT_PERIOD, LAST_REPORT_PERIOD);
        own->report_time = now + own->report_period;
    }
    return drops + damaged > 0;
}

double outbox_disk_finish(struct outbox *outbox, const struct store_disk *disk, double now,
                          bool closing)
{
    struct outbox_disk *own = &outbox->disk;
    struct database *database = events_database(outbox, disk);
    release_delivered(outbox, database);
    make_room(own, database);
    while ((closing || spill_time(outbox) <= now) && spill(outbox, disk, now)) {
    }
    bool news = load_ahead(outbox, disk, OUTBOX_EVENT, now);
    news |= load_ahead(outbox, disk, OUTBOX_SUMMARY, now);
    news |= report_losses(outbox, disk, closing ? INFINITY : now);

    pthread_mutex_lock(&outbox->lock);
    struct queue *summaries = &outbox->queues[OUTBOX_SUMMARY];
    news |= summaries->unreadable != (now < own->read_time);
    summaries->unreadable = now < own->read_time;
    outbox->boots = own->boots;
    update_backlogs(outbox);
    outbox_note_change(outbox, news);
    pthread_mutex_unlock(&outbox->lock);
    const double next = fmin(mark_and_sync(outbox, database, now, closing), spill_time(outbox));
    return fmin(next, write_pictures(outbox, database, now, closing));
}
