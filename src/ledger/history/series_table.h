// The table that gives each recorded path its id, and what the page's edits do to it. Only the
// store's thread makes these calls, within a transaction.
#pragma once

#include "ledger/history/batch.h"
#include "store/database.h"

// Returns the series' id, and adds it if it is new. 0 if that fails.
int series_table_find(struct database *database, const struct history_series *series);
// Notes which of the batch's series are configured from now on, and in what order.
void series_table_configure(struct database *database, const struct history_batch *batch);
// Stores a meter's reading, and returns by how much it has risen since the last.
double series_table_read_meter(struct database *database, int id, double reading);
// Stored events follow too, but for those that this run has raised since the change.
void series_table_change(struct database *database, const struct history_change *change,
                         uint64_t run);
