#include "history/rows.h"

#include "base/log.h"
#include "history/row_writer.h"
#include "ledger/history/history_table.h"
#include "store/database_file.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// Values are rounded to a whole number of these parts, which hides the rounding of their sums.
static const double PARTS_OF_A_UNIT = 1e6;
static const double MILLISECONDS_PER_SECOND = 1e3;

// The cells of one column, added up.
struct column_sum {
    bool known;
    double milliseconds, sum;
};

struct row_reader {
    const struct history_query *query;
    struct database database;
    struct arena arena;
    int64_t from, to; // of the first row's start, and the last row's end

    struct history_columns columns;
    struct column_sum *row, *all; // for each column
    double *values;

    struct history_tail tails[MAX_TAILS];
    int tail_count;
};

static void add_cell(struct row_reader *reader, const struct history_cell *cell)
{
    const int column = columns_find(&reader->columns, cell->series);
    if (column < 0) {
        return;
    }
    struct column_sum *sums[] = {&reader->row[column], &reader->all[column]};
    for (size_t i = 0; i < COUNT_OF(sums); i++) {
        sums[i]->known = true;
        sums[i]->milliseconds += cell->milliseconds;
        sums[i]->sum += cell->sum;
    }
}

static void add_stored_cells(struct row_reader *reader)
{
    size_t size;
    const void *bytes = database_bytes(&reader->database, 1, &size);
    struct cell_reader cells = cells_read(bytes, size);
    for (struct history_cell cell; cells_next(&cells, &cell);) {
        add_cell(reader, &cell);
    }
}

static void add_tails(struct row_reader *reader, int64_t start, int64_t end)
{
    for (int i = 0; i < reader->tail_count; i++) {
        const struct history_cell cell = history_tail_between(&reader->tails[i], start, end);
        if (cell.sum > 0) {
            add_cell(reader, &cell);
        }
    }
}

static double value_of(const struct column_sum *column, enum series_kind kind)
{
    if (!column->known) {
        return NAN;
    }
    double value = column->sum;
    if (kind == SERIES_GAUGE) {
        value /= column->milliseconds / MILLISECONDS_PER_SECOND;
    }
    return round(value * PARTS_OF_A_UNIT) / PARTS_OF_A_UNIT;
}

static const double *values_of(struct row_reader *reader, const struct column_sum *sums)
{
    for (int i = 0; i < reader->columns.count; i++) {
        reader->values[i] = value_of(&sums[i], reader->columns.items[i].kind);
    }
    return reader->values;
}

static void write_rows(struct row_reader *reader)
{
    const struct history_query *query = reader->query;
    struct database *database = &reader->database;
    char buffer[16 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = query->out;
    struct row_writer writer = {query, &reader->columns, .text = &text};
    row_writer_begin(&writer);

    char sql[128];
    snprintf(sql, sizeof sql, "SELECT * FROM %s WHERE start >= ? AND start < ? ORDER BY start",
             query->unit == BY_MINUTE ? "minutes" : "quarters");
    bool found = database_run(database, sql, "ii", reader->from, reader->to);
    for (int64_t start = reader->from, end; start < reader->to; start = end) {
        end = local_time_next(start, query->unit);
        memset(reader->row, 0, reader->columns.count * sizeof *reader->row);
        for (; found && database_integer(database, 0) < end; found = database_next(database)) {
            add_stored_cells(reader);
        }
        // What could not be read must not pass for a gap.
        if (database->failure || ferror(query->out)) {
            break;
        }
        add_tails(reader, start, end);
        row_writer_add(&writer, start, values_of(reader, reader->row));
    }
    row_writer_end(&writer, values_of(reader, reader->all));
    text_flush(&text);
}

static void choose_times(struct row_reader *reader)
{
    const struct history_query *query = reader->query;
    int64_t last = query->to - 1;
    if (query->until_now) {
        // The clock may have been set back since the newest minute.
        database_run(&reader->database,
                     "SELECT max(?, ifnull(max(start), 0)) FROM minutes WHERE start < ?", "ii",
                     query->now, query->to);
        last = MIN(last, database_integer(&reader->database, 0));
    }
    reader->from = local_time_start(query->from, query->unit);
    reader->to = local_time_next(last, query->unit);
}

static bool check_size(const struct row_reader *reader, int64_t max_values, struct error *error)
{
    static const int unit_seconds[] = {MINUTE_SECONDS, HOUR_SECONDS, DAY_SECONDS};
    const int64_t rows = (reader->to - reader->from) / unit_seconds[reader->query->unit];
    if (max_values > 0 && rows * (reader->columns.count + 1) > max_values) {
        return error_set(error, EX_USAGE,
                         "that would be %" PRId64 " rows of %d values; ask for a shorter time, "
                         "longer rows or fewer values, or use `camstat history`",
                         rows, reader->columns.count);
    }
    return true;
}

// Otherwise minutes that have been deleted would pass for a gap.
static void warn_of_deleted_minutes(struct row_reader *reader)
{
    struct database *database = &reader->database;
    if (database_run(database,
                     "SELECT 1 FROM quarters WHERE start >= ?1 AND start < ?2 AND start + ?3 <= "
                     "ifnull((SELECT min(start) FROM minutes), ?2 + ?3) LIMIT 1",
                     "iii", reader->from, reader->to, (int64_t)QUARTER_SECONDS)) {
        log_warning("the oldest of these minutes are no longer kept, and show as gaps; their hours "
                    "and days are still there");
    }
}

static bool answer(struct row_reader *reader, const struct watched_clock *clock, int64_t max_values,
                   struct error *error)
{
    const struct history_query *query = reader->query;
    if (!columns_choose(&reader->columns, &reader->database, query, &reader->arena, error)) {
        return false;
    }
    const size_t count = reader->columns.count + 1;
    reader->row = arena_alloc(&reader->arena, count * sizeof *reader->row);
    reader->all = arena_alloc(&reader->arena, count * sizeof *reader->all);
    reader->values = arena_alloc(&reader->arena, count * sizeof *reader->values);
    if (reader->arena.failed) {
        return error_no_memory(error);
    }
    choose_times(reader);
    if (!check_size(reader, max_values, error)) {
        return false;
    }
    if (query->unit == BY_MINUTE && query->format != HISTORY_JSON) {
        warn_of_deleted_minutes(reader);
    }
    reader->tail_count = history_table_read_tails(&reader->database, clock, reader->tails);
    write_rows(reader);
    return true;
}

bool history_write_rows(const struct history_query *query, int64_t max_values, struct error *error)
{
    struct watched_clock clock = {0};
    totals_table_read_clock(query->folder, &clock);
    struct row_reader reader = {.query = query};
    if (!database_open_snapshot(&reader.database, query->folder, error)) {
        return false;
    }
    const bool answered = answer(&reader, &clock, max_values, error);
    arena_free(&reader.arena);
    return database_close_snapshot(&reader.database, error) && answered;
}
