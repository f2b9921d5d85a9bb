// Writes the history's rows, in each of the formats.
#pragma once

#include "base/text.h"
#include "history/columns.h"

struct row_writer {
    const struct history_query *query;
    const struct history_columns *columns;
    struct text *text;
    int64_t row_count; // so far
    struct time_formatter formatter;
};

void row_writer_begin(struct row_writer *writer);
// There is a value for each column, and NAN is a gap.
void row_writer_add(struct row_writer *writer, int64_t start, const double *values);
// `totals` are the values for all the rows together.
void row_writer_end(struct row_writer *writer, const double *totals);
