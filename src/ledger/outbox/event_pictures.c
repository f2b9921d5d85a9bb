#include "ledger/outbox/event_pictures.h"

#include <math.h>
#include <string.h>

enum { ALARM_SHELF_BYTES = 4 * MIB, HISTORY_SHELF_BYTES = MIB };
// To spare the SD card in a long outage, only the first alarms have their pictures written. The
// latest pictures stay on the shelf in memory, and are written when the daemon stops.
enum { MOST_STORED_ALARM_PICTURES = 50 };

// Seconds for which an alarm's picture waits for a broker that is connected, before it is written.
static const double SPILL_AGE = 1;
// Seconds from a write that failed to the next try.
static const double RETRY_PERIOD = 1;

void event_pictures_init(struct event_pictures *pictures, struct arena *arena)
{
    *pictures = (struct event_pictures){.jpeg = arena_reserve(arena, OUTBOX_MAX_PAYLOAD)};
    picture_shelf_init(&pictures->shelves[OUTBOX_ALARM_PICTURE], ALARM_SHELF_BYTES, arena);
    picture_shelf_init(&pictures->shelves[OUTBOX_HISTORY_PICTURE], HISTORY_SHELF_BYTES, arena);
}

bool event_pictures_awaited(const struct event_pictures *pictures,
                            const struct outbox_message *event)
{
    return event->stamp.run == pictures->run &&
           picture_shelf_awaits(&pictures->shelves[OUTBOX_ALARM_PICTURE], event->stamp.seq);
}

void event_pictures_attach(struct event_pictures *pictures, struct outbox_message *event)
{
    if (event->stamp.run == pictures->run) {
        event->picture_size = (uint32_t)picture_shelf_copy(
            &pictures->shelves[OUTBOX_ALARM_PICTURE], event->stamp.seq, event->text + event->length,
            OUTBOX_MAX_PAYLOAD - event->length);
    }
}

void event_pictures_load(struct event_pictures *pictures, struct database *database, uint64_t id,
                         struct outbox_message *event)
{
    event_pictures_attach(pictures, event);
    if (event->picture_size > 0) {
        return;
    }
    if (database_run(database, "SELECT jpeg FROM alarm_pictures WHERE event = ?", "i",
                     (int64_t)id)) {
        size_t size;
        const void *jpeg = database_bytes(database, 0, &size);
        if (size <= OUTBOX_MAX_PAYLOAD - event->length) {
            memcpy(event->text + event->length, jpeg, size);
            event->picture_size = (uint32_t)size;
        }
    }
    database_end(database);
}

// The id of an event of this run, or 0 if it is not among those from `first_id` on.
static int64_t find_event(const struct event_pictures *pictures, struct database *database,
                          uint64_t seq, uint64_t first_id)
{
    if (!database_run(database,
                      "SELECT id FROM events WHERE id >= ? AND run = ? AND seq = ? "
                      "ORDER BY id DESC LIMIT 1",
                      "iii", (int64_t)first_id, (int64_t)pictures->run, (int64_t)seq)) {
        return 0;
    }
    return database_integer(database, 0);
}

// Peeks at the first picture from `id` on. False if there is none, or if its event has not been
// written yet.
static bool peek_picture(struct event_pictures *pictures, enum outbox_picture kind, uint64_t id,
                         const struct picture_turn *turn, struct ring_entry *entry)
{
    return ring_peek(&pictures->shelves[kind].pictures, id, entry, NULL) &&
           entry->tag < turn->written_end;
}

static void insert_picture(struct event_pictures *pictures, enum outbox_picture kind, uint64_t seq,
                           struct database *database, int64_t event_id)
{
    static const char *const statements[OUTBOX_PICTURE_KINDS] = {
        [OUTBOX_ALARM_PICTURE] = "REPLACE INTO alarm_pictures VALUES (?, ?)",
        [OUTBOX_HISTORY_PICTURE] = "REPLACE INTO pictures VALUES (?, ?)",
    };
    const size_t size =
        picture_shelf_copy(&pictures->shelves[kind], seq, pictures->jpeg, OUTBOX_MAX_PAYLOAD);
    if (size > 0) {
        database_run(database, statements[kind], "ib", event_id, pictures->jpeg, (int)size);
    }
}

// Returns false if the database has failed.
static bool write_history_pictures(struct event_pictures *pictures, const struct picture_turn *turn)
{
    struct ring_entry entry;
    if (!peek_picture(pictures, OUTBOX_HISTORY_PICTURE, 0, turn, &entry)) {
        return true;
    }
    uint64_t last_seq;
    database_begin(turn->database);
    do {
        last_seq = entry.tag;
        const int64_t event_id = find_event(pictures, turn->database, entry.tag, 0);
        if (event_id != 0) {
            insert_picture(pictures, OUTBOX_HISTORY_PICTURE, entry.tag, turn->database, event_id);
        }
    } while (peek_picture(pictures, OUTBOX_HISTORY_PICTURE, entry.id + 1, turn, &entry));
    if (!database_end(turn->database)) {
        return false;
    }
    picture_shelf_release(&pictures->shelves[OUTBOX_HISTORY_PICTURE], last_seq);
    return true;
}

static bool may_store_alarm_picture(const struct picture_turn *turn)
{
    if (turn->outlook.no_broker) {
        return false;
    }
    return turn->closing ||
           (database_run(turn->database, "SELECT count(*) FROM alarm_pictures", "") &&
            database_integer(turn->database, 0) < MOST_STORED_ALARM_PICTURES);
}

// Removes each picture from the shelf once its alarm has been delivered, or the picture has been
// written. Returns false if the database has failed. `due` gets the time at which the next picture
// will have waited long enough to be written.
static bool write_alarm_pictures(struct event_pictures *pictures, const struct picture_turn *turn,
                                 double *due)
{
    struct database *database = turn->database;
    struct ring_entry entry;
    while (peek_picture(pictures, OUTBOX_ALARM_PICTURE, 0, turn, &entry)) {
        if (turn->outlook.connected && !turn->closing && turn->now < entry.time + SPILL_AGE) {
            *due = entry.time + SPILL_AGE;
            break;
        }
        const int64_t waiting_id = find_event(pictures, database, entry.tag, turn->events->cursor);
        if (waiting_id != 0 && !may_store_alarm_picture(turn)) {
            break;
        }
        if (waiting_id != 0) {
            insert_picture(pictures, OUTBOX_ALARM_PICTURE, entry.tag, database, waiting_id);
        }
        if (!database_end(database)) {
            return false;
        }
        picture_shelf_release(&pictures->shelves[OUTBOX_ALARM_PICTURE], entry.tag);
    }
    return database_end(database);
}

// Deletes the pictures of delivered alarms. It goes by the saved cursor, so an alarm that would be
// sent again after a kill still has its picture.
static bool clear_delivered(struct event_pictures *pictures, const struct picture_turn *turn)
{
    const uint64_t cursor = turn->events->saved_cursor;
    if (cursor == pictures->cleared_before) {
        return true;
    }
    database_run(turn->database, "DELETE FROM alarm_pictures WHERE event < ?", "i",
                 (int64_t)cursor);
    if (!database_end(turn->database)) {
        return false;
    }
    pictures->cleared_before = cursor;
    return true;
}

double event_pictures_write(struct event_pictures *pictures, const struct picture_turn *turn)
{
    if (turn->now < pictures->retry_time && !turn->closing) {
        return pictures->retry_time;
    }
    double due = INFINITY;
    if (!clear_delivered(pictures, turn) || !write_history_pictures(pictures, turn) ||
        !write_alarm_pictures(pictures, turn, &due)) {
        pictures->retry_time = turn->now + RETRY_PERIOD;
        return pictures->retry_time;
    }
    return due;
}
