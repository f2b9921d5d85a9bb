#include "ledger/totals_table.h"

#include "base/envelope.h"
#include "base/file.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define WATCHED_FILE "watched"

static const struct envelope ENVELOPE = {"camstatW", 1};

enum { CLOCK_FILE_BYTES = ENVELOPE_BYTES + sizeof(struct watched_clock) };

bool totals_table_read_clock(const char *folder, struct watched_clock *clock)
{
    char path[PATH_MAX];
    uint8_t bytes[CLOCK_FILE_BYTES];
    const ssize_t size = file_read(file_path_in(folder, WATCHED_FILE, path), bytes, sizeof bytes);
    if (size == sizeof bytes && !envelope_check(&ENVELOPE, bytes, sizeof bytes)) {
        memcpy(clock, bytes + ENVELOPE_HEAD, sizeof *clock);
    }
    return size >= 0 || (errno != EIO && errno != EMFILE && errno != ENOMEM);
}

bool totals_table_read(struct database *database, const char *folder, struct total_rows *rows)
{
    struct watched_clock clock = {0};
    if (!totals_table_read_clock(folder, &clock)) {
        return false;
    }
    rows->count = 0;
    for (bool found = database_run(database, "SELECT key, value, run, since FROM totals", "");
         found && rows->count < MAX_TOTALS; found = database_next(database)) {
        double value = database_real(database, 1);
        const double since = database_real(database, 3);
        if ((uint64_t)database_integer(database, 2) == clock.run && clock.seconds > since) {
            value += clock.seconds - since;
        }
        rows->items[rows->count++] = (struct total_row){
            .key = (uint64_t)database_integer(database, 0),
            .value = isfinite(value) && value >= 0 ? value : NAN,
            .since = NAN,
        };
    }
    return database_end(database);
}

void totals_table_write(struct database *database, uint64_t run, const struct total_rows *rows,
                        double time)
{
    for (const struct total_row *row = rows->items; row < rows->items + rows->count; row++) {
        database_run(database,
                     "INSERT INTO totals VALUES (?1, nullif(?2, ''), ?3, ?4, ?5, ?6) "
                     "ON CONFLICT (key) DO UPDATE SET path = coalesce(excluded.path, path), "
                     "value = ?3, run = ?4, since = ?5, time = ?6",
                     "itfiff", (int64_t)row->key, row->path, -1, row->value, (int64_t)run,
                     row->since, time);
    }
}

bool totals_table_write_clock(const char *folder, uint64_t run, double watched)
{
    char path[PATH_MAX];
    uint8_t bytes[CLOCK_FILE_BYTES];
    const struct watched_clock clock = {run, watched};
    memcpy(bytes + ENVELOPE_HEAD, &clock, sizeof clock);
    return file_overwrite(file_path_in(folder, WATCHED_FILE, path), bytes,
                          envelope_seal(&ENVELOPE, bytes, sizeof clock));
}
