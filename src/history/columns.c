#include "history/columns.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

// Its parameters are the query's start and the highest id. The last column says whether the series
// was still configured then.
#define SERIES_IN_ORDER                                                                            \
    "SELECT id, path, kind, answer, ended IS NULL OR ended > ?1 FROM series "                      \
    "WHERE id BETWEEN 1 AND ?2 ORDER BY ended NOT NULL, place, id"

struct stored_series {
    int id;
    struct history_column column;
    bool answer, current;
};

// Start with `first` true.
static bool next_series(struct database *database, const struct history_query *query, int last_id,
                        bool first, struct stored_series *series)
{
    const bool found =
        first ? database_run(database, SERIES_IN_ORDER, "ii", query->from, (int64_t)last_id)
              : database_next(database);
    if (!found) {
        return false;
    }
    *series = (struct stored_series){
        .id = (int)database_integer(database, 0),
        .column.kind = (enum series_kind)CLAMP(database_integer(database, 2), 0, SERIES_METER),
        .answer = database_integer(database, 3) != 0,
        .current = database_integer(database, 4) != 0,
    };
    size_t size;
    const char *path = database_bytes(database, 1, &size);
    memcpy(series->column.path, path, MIN(size, sizeof series->column.path - 1));
    text_blank_controls(series->column.path);
    return true;
}

static void add_column(struct history_columns *columns, const struct stored_series *series)
{
    if (columns->by_id[series->id] == 0) {
        columns->items[columns->count++] = series->column;
        columns->by_id[series->id] = columns->count;
    }
}

// A pattern is a path or the start of one, with * for any part.
static bool names(const char *pattern, struct history_column column)
{
    for (char *end = strchr(column.path, '\0'); end; end = strrchr(column.path, '.')) {
        *end = '\0';
        if (fnmatch(pattern, column.path, 0) == 0) {
            return true;
        }
    }
    return false;
}

// Returns whether the pattern names any series.
static bool add_named(struct history_columns *columns, struct database *database,
                      const struct history_query *query, const char *pattern)
{
    bool any = false;
    struct stored_series series;
    for (bool first = true; next_series(database, query, columns->last_id, first, &series);
         first = false) {
        if (names(pattern, series.column)) {
            add_column(columns, &series);
            any = true;
        }
    }
    return any;
}

static void add_current(struct history_columns *columns, struct database *database,
                        const struct history_query *query, bool only_answers)
{
    struct stored_series series;
    for (bool first = true; next_series(database, query, columns->last_id, first, &series);
         first = false) {
        if (series.current && (series.answer || !only_answers)) {
            add_column(columns, &series);
        }
    }
}

bool columns_choose(struct history_columns *columns, struct database *database,
                    const struct history_query *query, struct arena *arena, struct error *error)
{
    *columns = (struct history_columns){0};
    if (database_run(database, "SELECT max(id) FROM series", "")) {
        columns->last_id = (int)CLAMP(database_integer(database, 0), 0, MAX_SERIES_ID);
    }
    columns->items = arena_reserve(arena, (columns->last_id + 1) * sizeof *columns->items);
    columns->by_id = arena_alloc(arena, (columns->last_id + 1) * sizeof *columns->by_id);
    if (arena->failed) {
        return error_no_memory(error);
    }

    for (int i = 0; i < query->path_count; i++) {
        if (!add_named(columns, database, query, query->paths[i])) {
            return error_set(error, EX_USAGE,
                             "the history has no value \"%.128s\"; it records the answers, the "
                             "states and the main measurements, which the path '*' shows",
                             query->paths[i]);
        }
    }
    if (query->path_count == 0) {
        add_current(columns, database, query, true);
    }
    // A camera with no answers has only its states and measurements to show.
    if (columns->count == 0) {
        add_current(columns, database, query, false);
    }
    return true;
}

int columns_find(const struct history_columns *columns, int id)
{
    if (id > columns->last_id) {
        return -1;
    }
    return columns->by_id[id] - 1;
}
