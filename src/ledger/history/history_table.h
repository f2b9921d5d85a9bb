// The history on the disk: a row of cells for each minute and for each quarter of an hour. Cells
// are only ever added to, so a minute that the clock passes twice holds the counts of both.
#pragma once

#include "ledger/history/batch.h"
#include "ledger/totals_table.h"

// Room to work in, for the store's thread.
struct history_workspace {
    struct history_cell addition[MAX_SERIES];
    struct history_cell row[MAX_SERIES];
    uint8_t bytes[MAX_SERIES * CELL_MAX_BYTES];
};

// Seconds that a total has run on for since it was last committed. The total gets them from the
// file `watched`, and so must the history.
struct history_tail {
    int series;
    double start, seconds;
};

enum { MAX_TAILS = 256 };

// Returns how many there are. The clock must have been read before the transaction began.
int history_table_read_tails(struct database *database, const struct watched_clock *clock,
                             struct history_tail tails[MAX_TAILS]);

// The part of a tail from one Unix time to another. Its sum is 0 if there is none.
struct history_cell history_tail_between(const struct history_tail *tail, int64_t start,
                                         int64_t end);

// These two are for the store's thread, within the transaction that writes the totals.

// Adds the tails that the last run has left. It must come before this run's first write of totals.
void history_table_recover(struct history_workspace *workspace, struct database *database,
                           const struct watched_clock *clock);
// It must come after the transaction's events.
void history_table_write(struct history_workspace *workspace, struct database *database,
                         const struct history_batch *batch, uint64_t run);
