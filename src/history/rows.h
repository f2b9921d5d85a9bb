// Answers a query with a row for each minute, hour or day.
#pragma once

#include "history/query.h"

// The rows are whole, so the first may start before `from` and the last end after `to`. A query for
// more than `max_values` in all, if that is not 0, is refused with EX_USAGE. The error is
// EX_NOINPUT if the camera has no database.
bool history_write_rows(const struct history_query *query, int64_t max_values, struct error *error);
