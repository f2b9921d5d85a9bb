#include "ledger/history/retention.h"

#include <math.h>

// Seconds between looks at the database's size, and at the age of what it holds.
static const double CHECK_PERIOD = 1;
static const double EXPIRY_PERIOD = HOUR_SECONDS;
// Of `history.mib`. The rest is left for the write-ahead log.
static const double DATABASE_SHARE = 15.0 / 16;
// Of that, how much is freed beyond need, so that the next minute does not have to delete again.
static const double SPARE_SHARE = 1.0 / 64;

enum {
    // These bound one transaction, for which events have to wait.
    EXPIRED_ROWS_AT_ONCE = 512,
    DELETIONS_AT_ONCE = 64,
    VACUUMED_PAGES_AT_ONCE = 1024,

    DOUBTED_MINUTES_PER_MIB = 256,
};

#define DELIVERED_CURSOR "ifnull((SELECT value FROM records WHERE name = 'delivered events'), 0)"
#define NOT_WAITING "(id < " DELIVERED_CURSOR " OR NOT for_broker)"
// The ids of the ?2 oldest events before the time ?1 that may go.
#define OLDEST_EVENTS                                                                              \
    "SELECT id FROM events WHERE time < ?1 AND " NOT_WAITING " ORDER BY time LIMIT ?2"

// When room is short, each of these keeps a span of time in proportion to its `weight`. So what
// takes little room lasts long, and none of them crowds out another.
static const struct shelf {
    double weight;
    bool expires;             // after `history.days`
    int64_t rows;             // that are deleted at a time for room, a few KiB's worth
    const char *oldest;       // gives the time of the oldest that may go
    const char *deletions[2]; // of at most ?2 rows before the time ?1
} shelves[] = {
    {1,
     true,
     2,
     "SELECT ifnull((SELECT time FROM events WHERE id = event), 0) FROM pictures "
     "ORDER BY event LIMIT 1",
     {"DELETE FROM pictures WHERE event IN (SELECT event FROM "
      "(SELECT event FROM pictures ORDER BY event LIMIT ?2) "
      "WHERE ifnull((SELECT time FROM events WHERE id = event), 0) < ?1)"}},
    {16,
     true,
     64,
     "SELECT start FROM minutes ORDER BY start LIMIT 1",
     {"DELETE FROM minutes WHERE start IN "
      "(SELECT start FROM minutes WHERE start < ?1 ORDER BY start LIMIT ?2)"}},
    {16,
     true,
     64,
     "SELECT time FROM events WHERE time NOT NULL AND " NOT_WAITING " ORDER BY time LIMIT 1",
     {"DELETE FROM pictures WHERE event IN (" OLDEST_EVENTS ")",
      "DELETE FROM events WHERE id IN (" OLDEST_EVENTS ")"}},
    {2048,
     false,
     16,
     "SELECT start FROM quarters ORDER BY start LIMIT 1",
     {"DELETE FROM quarters WHERE start IN "
      "(SELECT start FROM quarters WHERE start < ?1 ORDER BY start LIMIT ?2)"}},
};

// NAN if there is no row.
static double read_number(struct database *database, const char *sql)
{
    if (!database_run(database, sql, "")) {
        return NAN;
    }
    return database_real(database, 0);
}

// Ids must not be used again, even if the newest event goes.
static void keep_next_event_id(struct database *database)
{
    database_run(database,
                 "INSERT INTO records SELECT 'next event', id + 1 FROM events "
                 "WHERE id = (SELECT max(id) FROM events) "
                 "ON CONFLICT (name) DO UPDATE SET value = max(value, excluded.value)",
                 "");
}

static void delete_oldest(struct database *database, const struct shelf *shelf, double before,
                          int64_t rows)
{
    keep_next_event_id(database);
    for (size_t i = 0; i < COUNT_OF(shelf->deletions) && shelf->deletions[i]; i++) {
        database_run(database, shelf->deletions[i], "fi", before, rows);
    }
}

// Returns whether there may be more.
static bool delete_expired(struct database *database, const struct history_settings *settings,
                           double now)
{
    const double expiry = now - (double)settings->days * DAY_SECONDS;
    bool deleted = false;
    for (const struct shelf *shelf = shelves; shelf < shelves + COUNT_OF(shelves); shelf++) {
        if (shelf->expires && read_number(database, shelf->oldest) < expiry) {
            delete_oldest(database, shelf, expiry, EXPIRED_ROWS_AT_ONCE);
            deleted = true;
        }
    }
    database_run(database,
                 "DELETE FROM doubted_minutes WHERE start < (SELECT max(start) FROM "
                 "doubted_minutes) - ?",
                 "i", (int64_t)settings->mib * DOUBTED_MINUTES_PER_MIB * MINUTE_SECONDS);
    return deleted;
}

// Those of 0.1.0 have no time, and are stored only for the broker. So are all events while the
// history is off, which are those that are later than its last minute.
static void delete_unrecorded_events(struct database *database, bool enabled)
{
    double recorded_until = INFINITY;
    if (!enabled) {
        recorded_until = read_number(database, "SELECT ifnull(max(start) + 60, 0) FROM minutes");
    }
#define UNRECORDED "FROM events WHERE (time IS NULL OR time >= ?) AND " NOT_WAITING
    if (database_run(database, "SELECT 1 " UNRECORDED, "f", recorded_until)) {
        keep_next_event_id(database);
        database_run(database, "DELETE " UNRECORDED, "f", recorded_until);
    }
}

static double bytes_in(struct database *database, const char *pragma)
{
    const double pages = read_number(database, pragma);
    return pages * read_number(database, "PRAGMA page_size");
}

static double used_bytes(struct database *database)
{
    const double all = bytes_in(database, "PRAGMA page_count");
    return all - bytes_in(database, "PRAGMA freelist_count");
}

// NULL if all are empty.
static const struct shelf *fullest_shelf(struct database *database, double now)
{
    // The clock may have been set back.
    now = fmax(now, read_number(database, "SELECT max(start) FROM minutes"));
    const struct shelf *fullest = NULL;
    double most = -INFINITY;
    for (const struct shelf *shelf = shelves; shelf < shelves + COUNT_OF(shelves); shelf++) {
        const double weighted_age = (now - read_number(database, shelf->oldest)) / shelf->weight;
        if (weighted_age > most) {
            most = weighted_age;
            fullest = shelf;
        }
    }
    return fullest;
}

// Returns whether there may be more.
static bool make_room(struct database *database, double limit, double now)
{
    if (!(used_bytes(database) > limit)) {
        return false;
    }
    const double goal = limit * (1 - SPARE_SHARE);
    for (int i = 0; i < DELETIONS_AT_ONCE; i++) {
        const struct shelf *shelf = fullest_shelf(database, now);
        if (!shelf || !(used_bytes(database) > goal)) {
            return false;
        }
        delete_oldest(database, shelf, INFINITY, shelf->rows);
    }
    return true;
}

// Free pages are used again, so the file need only shrink if it is over the limit.
static bool shrink_file(struct database *database, double limit)
{
    int pages = 0;
    if (bytes_in(database, "PRAGMA page_count") > limit) {
        // It yields a row for each page that it gives back.
        for (bool freed = database_run(database, "PRAGMA incremental_vacuum(1024)", ""); freed;
             freed = database_next(database)) {
            pages++;
        }
    }
    return pages == VACUUMED_PAGES_AT_ONCE;
}

static double waiting_bytes(struct database *database)
{
    // An event's row and its entry in the index take about this much besides its text.
    return read_number(database, "SELECT total(length(members) + 80) FROM events "
                                 "WHERE id >= " DELIVERED_CURSOR " AND for_broker");
}

static bool keep_size(struct database *database, const struct history_settings *settings,
                      double now)
{
    double limit = (double)settings->mib * MIB * DATABASE_SHARE;
    if (!(bytes_in(database, "PRAGMA page_count") > limit)) {
        return false;
    }
    limit += waiting_bytes(database);
    const bool more_to_delete = make_room(database, limit, now);
    const bool more_to_shrink = shrink_file(database, limit);
    return more_to_delete || more_to_shrink;
}

static void plan_expiry(struct retention *retention, const struct history_settings *settings,
                        const struct history_clock *clock)
{
    if (retention->days == 0) {
        retention->offset = clock->offset;
    }
    if (settings->days != retention->days) {
        retention->expiry_time = 0;
    }
    // A clock that jumps far ahead by mistake has some time to be put right.
    if (clock->offset > retention->offset + HOUR_SECONDS) {
        retention->expiry_time = clock->since_boot + EXPIRY_PERIOD;
    }
    retention->days = settings->days;
    retention->offset = clock->offset;
}

bool retention_run(struct retention *retention, struct database *database,
                   const struct history_settings *settings, const struct history_clock *clock)
{
    if (clock->since_boot < retention->check_time) {
        return false;
    }
    plan_expiry(retention, settings, clock);
    const double now = clock->since_boot + clock->offset;
    const bool expires = clock->since_boot >= retention->expiry_time;

    database_begin(database);
    delete_unrecorded_events(database, settings->enabled);
    bool more = expires && delete_expired(database, settings, now);
    if (expires && !more) {
        retention->expiry_time = clock->since_boot + EXPIRY_PERIOD;
    }
    if (!more) {
        more = keep_size(database, settings, now);
    }
    if (!database_end(database) || !more) {
        retention->check_time = clock->since_boot + CHECK_PERIOD;
        return false;
    }
    return true;
}
