// Which of the stored series a query shows, and in what order.
#pragma once

#include "base/arena.h"
#include "history/query.h"
#include "ledger/history/batch.h"
#include "store/database.h"

struct history_column {
    char path[SCHEMA_PATH_SIZE + 16]; // that of a former series is a little longer
    enum series_kind kind;
};

struct history_columns {
    int count;
    struct history_column *items;
    int last_id;
    int *by_id; // one more than the index of each series' column, or 0 if it has none
};

// A path that names nothing is refused with EX_USAGE. The arena holds the result.
bool columns_choose(struct history_columns *columns, struct database *database,
                    const struct history_query *query, struct arena *arena, struct error *error);
// The index of a series' column, or -1.
int columns_find(const struct history_columns *columns, int id);
