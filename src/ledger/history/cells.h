// What the history stores of one minute or one quarter of an hour: a cell for each value that was
// known in it. docs/development/stored-formats.md gives the bytes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MINUTE_SECONDS = 60,
    // Every time zone is a whole number of these from UTC, so they add up to any local hour or day.
    QUARTER_SECONDS = 15 * MINUTE_SECONDS,
    HOUR_SECONDS = 60 * MINUTE_SECONDS,
    DAY_SECONDS = 24 * HOUR_SECONDS,

    MAX_SERIES = 2048, // that are recorded at one time
    MAX_SERIES_ID = UINT16_MAX,
    CELL_MAX_BYTES = 15,
};

// What a cell's sum is of. These numbers are stored.
enum series_kind {
    SERIES_COUNTER = 0, // its rise
    SERIES_GAUGE = 1,   // its value times the seconds for which it had that
    SERIES_STATE = 2,   // the seconds for which it was on
    SERIES_METER = 3,   // its rise, from one reading to the next
};

struct history_cell {
    int series;            // its id, from 1 to MAX_SERIES_ID
    uint32_t milliseconds; // for which the value was known
    double sum;
};

struct cell_reader {
    const uint8_t *next, *end;
    uint32_t milliseconds; // of the cell before
};

struct cell_reader cells_read(const void *bytes, size_t size);
// Returns false at the end, and at the first cell that is damaged.
bool cells_next(struct cell_reader *reader, struct history_cell *cell);
// `bytes` has room for CELL_MAX_BYTES for each cell. Returns how many it has used.
size_t cells_write(const struct history_cell *cells, int count, uint8_t *bytes);

// The Unix time at which the minute or the quarter that holds a time starts.
int64_t span_start(double time, int span_seconds);
