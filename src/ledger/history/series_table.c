#include "ledger/history/series_table.h"

#include <stdio.h>

// A row whose path is ?1, or starts with that and a dot.
#define UNDER_PATH "substr(path || '.', 1, length(?1) + 1) = ?1 || '.'"
// An event that has the text ?1, and was not raised by the run ?2 after the time ?3.
#define EARLIER_EVENT "instr(members, ?1) AND NOT (run = ?2 AND since_boot > ?3)"
// The new path of a series that gives way to another. It keeps its cells.
#define FORMER_PATH "'former.' || id || '.' || path"

int series_table_find(struct database *database, const struct history_series *series)
{
    if (database_run(database, "SELECT id, kind FROM series WHERE path = ?", "t", series->path,
                     -1)) {
        const int64_t id = database_integer(database, 0);
        if (database_integer(database, 1) == series->kind && id > 0 && id <= MAX_SERIES_ID) {
            return (int)id;
        }
        database_run(database, "UPDATE series SET path = " FORMER_PATH " WHERE id = ?", "i", id);
    }
    const bool added = database_run(
        database, "INSERT INTO series (path, kind, answer) VALUES (?, ?, ?) RETURNING id", "tii",
        series->path, -1, (int64_t)series->kind, (int64_t)series->answer);
    if (!added || database_integer(database, 0) > MAX_SERIES_ID) {
        return 0;
    }
    return (int)database_integer(database, 0);
}

void series_table_configure(struct database *database, const struct history_batch *batch)
{
    database_run(database, "UPDATE series SET ended = ? WHERE ended IS NULL", "f",
                 batch->clock.since_boot + batch->clock.offset);
    for (int i = 0; i < batch->series_count; i++) {
        const struct history_series *series = &batch->series[i];
        if (series->place >= 0) {
            const int64_t id = series_table_find(database, series);
            database_run(database,
                         "UPDATE series SET answer = ?, place = ?, ended = NULL WHERE id = ?",
                         "iii", (int64_t)series->answer, (int64_t)series->place, id);
        }
    }
}

// A reading that is lower than the last is a correction or a new meter, and no rise.
double series_table_read_meter(struct database *database, int id, double reading)
{
    double rise = 0;
    if (database_run(database, "SELECT ?1 - reading FROM series WHERE id = ?2 AND reading < ?1",
                     "fi", reading, (int64_t)id)) {
        rise = database_real(database, 0);
    }
    database_run(database, "UPDATE series SET reading = ?1 WHERE id = ?2 AND reading IS NOT ?1",
                 "fi", reading, (int64_t)id);
    return rise;
}

// How one name of an item appears in the database.
struct item_texts {
    char path[SCHEMA_PATH_SIZE];
    char member[2 * OPTION_NAME_SIZE]; // of an event's JSON
};

static struct item_texts texts_for(const struct history_change *change, const char *name)
{
    struct item_texts texts = {0};
    snprintf(texts.path, sizeof texts.path, "%s.%s", change->group, name);
    if (change->event_key) {
        snprintf(texts.member, sizeof texts.member, "\"%s\":\"%s\"", change->event_key, name);
    }
    return texts;
}

static void set_aside(struct database *database, const char *path)
{
    database_run(database, "UPDATE series SET path = " FORMER_PATH " WHERE " UNDER_PATH, "t", path,
                 -1);
}

static void rename_item(struct database *database, const struct history_change *change,
                        uint64_t run)
{
    const struct item_texts old = texts_for(change, change->name);
    const struct item_texts new = texts_for(change, change->new_name);
    set_aside(database, new.path);
    database_run(database,
                 "UPDATE series SET path = ?2 || substr(path, length(?1) + 1) WHERE " UNDER_PATH,
                 "tt", old.path, -1, new.path, -1);
    if (change->event_key) {
        database_run(database,
                     "UPDATE events SET members = replace(members, ?1, ?4) WHERE " EARLIER_EVENT,
                     "tift", old.member, -1, (int64_t)run, change->since_boot, new.member, -1);
    }
}

// Gives the item's paths that end with one text another ending.
static void replace_ending(struct database *database, const char *path, const char *ending,
                           const char *new_ending)
{
    database_run(database,
                 "UPDATE series SET path = substr(path, 1, length(path) - length(?2)) || ?3 "
                 "WHERE " UNDER_PATH " AND substr(path, -length(?2)) = ?2",
                 "ttt", path, -1, ending, -1, new_ending, -1);
}

static void reverse_item(struct database *database, const struct history_change *change,
                         uint64_t run)
{
    // No two rows may have one path even for a moment, and no real path has a space.
    const struct item_texts item = texts_for(change, change->name);
    replace_ending(database, item.path, ".in", ".was in");
    replace_ending(database, item.path, ".out", ".in");
    replace_ending(database, item.path, ".was in", ".out");
    if (change->event_key) {
        database_run(database,
                     "UPDATE events SET members = iif(instr(members, ?4), "
                     "replace(members, ?4, ?5), replace(members, ?5, ?4)) WHERE " EARLIER_EVENT,
                     "tiftt", item.member, -1, (int64_t)run, change->since_boot,
                     "\"direction\":\"in\"", -1, "\"direction\":\"out\"", -1);
    }
}

void series_table_change(struct database *database, const struct history_change *change,
                         uint64_t run)
{
    switch (change->kind) {
    case HISTORY_SET_ASIDE:
        set_aside(database, texts_for(change, change->name).path);
        break;
    case HISTORY_RENAME:
        rename_item(database, change, run);
        break;
    case HISTORY_REVERSE:
        reverse_item(database, change, run);
        break;
    }
}
