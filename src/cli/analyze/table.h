// Reports as CSV on standard output: a row for each frame, or for each span of time.
#pragma once

#include "base/arena.h"
#include "model/report.h"

#include <limits.h>

struct table_column;

struct report_table {
    const struct schema *schema;
    double span; // seconds; 0 for a row for each frame
    bool has_header;

    // Of the span that is being summed.
    struct table_column *columns;
    char input[PATH_MAX]; // of its first frame
    double start;
    uint64_t frames;
    double last_time, last_gap; // seconds
    struct arena arena;
};

// Call table_close() whatever the result. False if memory is short.
bool table_open(struct report_table *table, const struct schema *schema, double span);
void table_close(struct report_table *table);

void table_add(struct report_table *table, const struct report *report, const char *input);
// Prints the unfinished span. What comes next starts from time 0, with its counters at 0.
void table_end_recording(struct report_table *table);
