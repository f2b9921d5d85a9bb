#include "ledger/history/history_table.h"

#include "ledger/history/series_table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DOUBT_RECORD "'doubted clock'"

static const double MILLISECONDS_PER_SECOND = 1e3;
// What rounding may leave of a sum from which all its parts have been taken.
static const double ROUNDING = 1e-6;

// What has been recorded under a clock that has yet to be set is also in `doubted_minutes`, so that
// it can be moved once the time is known. This record says how it was dated.
struct doubt {
    uint64_t boot;
    double since_boot; // from when on
    double offset;     // the clock's, as the starts in `doubted_minutes` have it
    int64_t shift;     // seconds by which those minutes have been moved since
};

// --- Rows of cells.

// Returns how many it has.
static int read_row(struct database *database, const char *table, int64_t start,
                    struct history_cell cells[MAX_SERIES])
{
    char sql[128];
    snprintf(sql, sizeof sql, "SELECT cells FROM %s WHERE start = ?", table);
    if (!database_run(database, sql, "i", start)) {
        return 0;
    }
    size_t size;
    const void *bytes = database_bytes(database, 0, &size);
    struct cell_reader reader = cells_read(bytes, size);
    int count = 0;
    while (count < MAX_SERIES && cells_next(&reader, &cells[count])) {
        count++;
    }
    return count;
}

static void write_row(struct history_workspace *workspace, struct database *database,
                      const char *table, int64_t start, int count)
{
    char sql[128];
    if (count == 0) {
        snprintf(sql, sizeof sql, "DELETE FROM %s WHERE start = ?", table);
        database_run(database, sql, "i", start);
        return;
    }
    snprintf(sql, sizeof sql,
             "INSERT INTO %s VALUES (?1, ?2) ON CONFLICT (start) DO UPDATE SET cells = ?2", table);
    const size_t size = cells_write(workspace->row, count, workspace->bytes);
    database_run(database, sql, "ib", start, workspace->bytes, (int)size);
}

// Returns the count if there is none.
static int find_cell(const struct history_cell *cells, int count, int series)
{
    int index = 0;
    while (index < count && cells[index].series != series) {
        index++;
    }
    return index;
}

// Adds the first `added` cells of the workspace's addition.
static void add_to_row(struct history_workspace *workspace, struct database *database,
                       const char *table, int64_t start, int added)
{
    struct history_cell *row = workspace->row;
    int count = read_row(database, table, start, row);
    for (int i = 0; i < added; i++) {
        const struct history_cell *cell = &workspace->addition[i];
        const int index = find_cell(row, count, cell->series);
        if (index < count) {
            row[index].milliseconds += cell->milliseconds;
            row[index].sum += cell->sum;
        } else if (count < MAX_SERIES) {
            row[count++] = *cell;
        }
    }
    write_row(workspace, database, table, start, count);
}

// Undoes add_to_row(). A cell of which nothing is left goes, so that it shows as a gap.
static void take_from_row(struct history_workspace *workspace, struct database *database,
                          const char *table, int64_t start, int taken)
{
    struct history_cell *row = workspace->row;
    int count = read_row(database, table, start, row);
    for (int i = 0; i < taken; i++) {
        const struct history_cell *cell = &workspace->addition[i];
        const int index = find_cell(row, count, cell->series);
        if (index == count) {
            continue;
        }
        row[index].milliseconds -= MIN(cell->milliseconds, row[index].milliseconds);
        row[index].sum -= cell->sum;
        if (row[index].milliseconds == 0 &&
            fabs(row[index].sum) <= ROUNDING * fmax(fabs(cell->sum), 1)) {
            row[index] = row[--count];
        }
    }
    write_row(workspace, database, table, start, count);
}

// `doubt` is NULL if the minute is right.
static void add_to_minute(struct history_workspace *workspace, struct database *database,
                          int64_t minute, int count, const struct doubt *doubt)
{
    add_to_row(workspace, database, "minutes", minute, count);
    add_to_row(workspace, database, "quarters", span_start((double)minute, QUARTER_SECONDS), count);
    if (doubt) {
        add_to_row(workspace, database, "doubted_minutes", minute - doubt->shift, count);
    }
}

// --- A clock that is set late.

static bool read_doubt(struct database *database, struct doubt *doubt)
{
    size_t size = 0;
    if (database_run(database, "SELECT value FROM records WHERE name = " DOUBT_RECORD, "")) {
        const void *bytes = database_bytes(database, 0, &size);
        memcpy(doubt, bytes, MIN(size, sizeof *doubt));
    }
    return size == sizeof *doubt;
}

static void write_doubt(struct database *database, const struct doubt *doubt)
{
    database_run(database, "REPLACE INTO records VALUES (" DOUBT_RECORD ", ?)", "b", doubt,
                 (int)sizeof *doubt);
}

static void end_doubt(struct database *database)
{
    database_run(database, "DELETE FROM records WHERE name = " DOUBT_RECORD, "");
    database_run(database, "DELETE FROM doubted_minutes", "");
}

static void move_doubted_minutes(struct history_workspace *workspace, struct database *database,
                                 int64_t old_shift, int64_t new_shift)
{
    int64_t start = INT64_MIN;
    while (database_run(database,
                        "SELECT start FROM doubted_minutes WHERE start > ? ORDER BY start LIMIT 1",
                        "i", start)) {
        start = database_integer(database, 0);
        const int count = read_row(database, "doubted_minutes", start, workspace->addition);
        const int64_t minute = start + old_shift;
        take_from_row(workspace, database, "minutes", minute, count);
        take_from_row(workspace, database, "quarters", span_start((double)minute, QUARTER_SECONDS),
                      count);
        add_to_minute(workspace, database, start + new_shift, count, NULL);
    }
}

static void follow_step(struct history_workspace *workspace, struct database *database,
                        const struct history_clock *clock, struct doubt *doubt)
{
    const int64_t shift =
        llround((clock->offset - doubt->offset) / MINUTE_SECONDS) * MINUTE_SECONDS;
    if (shift == doubt->shift) {
        return;
    }
    move_doubted_minutes(workspace, database, doubt->shift, shift);
    database_run(database,
                 "UPDATE events SET time = since_boot + ? WHERE boot = ? AND since_boot >= ?",
                 "fif", clock->offset, (int64_t)doubt->boot, doubt->since_boot);
    doubt->shift = shift;
    write_doubt(database, doubt);
}

// Dates what was doubted by the present clock. If that is doubted too, `doubt` says how. What an
// earlier boot has recorded stays where it is, since its time can no longer be found out.
static void follow_clock(struct history_workspace *workspace, struct database *database,
                         const struct history_batch *batch, struct doubt *doubt)
{
    const struct history_clock *clock = &batch->clock;
    const bool stored = read_doubt(database, doubt);
    const bool of_this_boot = stored && doubt->boot == clock->boot;
    if (of_this_boot) {
        follow_step(workspace, database, clock, doubt);
    }
    if (stored && !(of_this_boot && clock->doubted)) {
        end_doubt(database);
    }
    if (clock->doubted && !of_this_boot) {
        *doubt = (struct doubt){clock->boot, batch->doubted_since, clock->offset, .shift = 0};
        write_doubt(database, doubt);
    }
}

// --- Tails.

int history_table_read_tails(struct database *database, const struct watched_clock *clock,
                             struct history_tail tails[MAX_TAILS])
{
    int count = 0;
    for (bool found =
             database_run(database,
                          "SELECT id, time, ?2 - since FROM totals JOIN series USING (path) "
                          "WHERE run = ?1 AND since < ?2 AND abs(time) < 1e12 AND ?2 - since < 1e6 "
                          "AND id BETWEEN 1 AND ?3",
                          "ifi", (int64_t)clock->run, clock->seconds, (int64_t)MAX_SERIES_ID);
         found && count < MAX_TAILS; found = database_next(database)) {
        tails[count++] = (struct history_tail){
            .series = (int)database_integer(database, 0),
            .start = database_real(database, 1),
            .seconds = database_real(database, 2),
        };
    }
    return count;
}

struct history_cell history_tail_between(const struct history_tail *tail, int64_t start,
                                         int64_t end)
{
    const double before_start = CLAMP((double)start - tail->start, 0, tail->seconds);
    const double before_end = CLAMP((double)end - tail->start, 0, tail->seconds);
    return (struct history_cell){tail->series, .sum = before_end - before_start};
}

void history_table_recover(struct history_workspace *workspace, struct database *database,
                           const struct watched_clock *clock)
{
    struct history_tail tails[MAX_TAILS];
    struct doubt doubt;
    const int count = history_table_read_tails(database, clock, tails);
    const bool doubted = read_doubt(database, &doubt);
    for (const struct history_tail *tail = tails; tail < tails + count; tail++) {
        for (int64_t minute = span_start(tail->start, MINUTE_SECONDS);
             (double)minute < tail->start + tail->seconds; minute += MINUTE_SECONDS) {
            workspace->addition[0] = history_tail_between(tail, minute, minute + MINUTE_SECONDS);
            add_to_minute(workspace, database, minute, 1, doubted ? &doubt : NULL);
        }
    }
}

// --- Batches.

// Its series is 0 if it cannot be stored.
static struct history_cell stored_cell(struct database *database, const struct history_batch *batch,
                                       const struct pending_cell *pending)
{
    const struct history_series *series = &batch->series[pending->series];
    struct history_cell cell = {
        .series = series_table_find(database, series),
        .milliseconds = (uint32_t)llround(pending->seconds * MILLISECONDS_PER_SECOND),
        .sum = pending->sum,
    };
    if (series->kind == SERIES_METER) {
        const double rise = series_table_read_meter(database, cell.series, pending->sum);
        cell.sum = pending->corrects ? 0 : rise;
    }
    // Rounding the time must not change the mean.
    if (series->kind == SERIES_GAUGE && pending->seconds > 0) {
        cell.sum *= cell.milliseconds / MILLISECONDS_PER_SECOND / pending->seconds;
    }
    return cell;
}

static bool share_a_row(const struct pending_cell *a, const struct pending_cell *b)
{
    return a->minute == b->minute && a->generation == b->generation && a->doubted == b->doubted;
}

// Writes a cell and those after it that belong in the same row. Returns the index of the next.
static int write_cells(struct history_workspace *workspace, struct database *database,
                       const struct history_batch *batch, int index, const struct doubt *doubt)
{
    const struct pending_cell *first = &batch->cells[index];
    int count = 0;
    while (index < batch->cell_count && count < MAX_SERIES &&
           share_a_row(&batch->cells[index], first)) {
        workspace->addition[count] = stored_cell(database, batch, &batch->cells[index++]);
        if (workspace->addition[count].series > 0) {
            count++;
        }
    }
    const bool doubted = first->doubted && batch->clock.doubted;
    add_to_minute(workspace, database, first->minute, count, doubted ? doubt : NULL);
    return index;
}

void history_table_write(struct history_workspace *workspace, struct database *database,
                         const struct history_batch *batch, uint64_t run)
{
    struct doubt doubt = {0};
    follow_clock(workspace, database, batch, &doubt);

    // A cell has the path that its series had then, so changes are made in their turn.
    int index = 0;
    for (int change = 0; change <= batch->change_count; change++) {
        while (index < batch->cell_count &&
               batch->cells[index].generation == batch->first_generation + change) {
            index = write_cells(workspace, database, batch, index, &doubt);
        }
        if (change < batch->change_count) {
            series_table_change(database, &batch->changes[change], run);
        }
    }
    if (batch->reconfigured) {
        series_table_configure(database, batch);
    }
}
