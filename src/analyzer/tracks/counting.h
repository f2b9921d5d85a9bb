// Each line's values: its totals, those of each kind, and how many are inside. It counts a crossing
// into them, and raises its event.
#pragma once

#include "analyzer/output.h"
#include "analyzer/tracks/passages.h"
#include "base/json.h"

// Indexes into a report's values. Each counter of `in` is followed by that of `out`.
struct line_values {
    int total;
    int kinds[MAX_KINDS];
    int inside; // or -1
};

struct counting {
    const struct line_list *lines;
    const struct kind_list *kinds;
    const struct analyzer_output *output;
    bool resets_daily; // which a recording does not, since it has no date
    struct line_values values[MAX_LINES];
};

// The lines must outlive the schema.
void counting_describe(struct schema *schema, const struct line_list *lines,
                       const struct kind_list *kinds);
// Fills in the indexes, once the other members are set.
void counting_open(struct counting *counting);
// The event's kind points into the passage.
void counting_count(const struct counting *counting, struct report *report,
                    const struct passage *passage);
// For each frame, after its crossings.
void counting_report_inside(const struct counting *counting, struct report *report);

// Reads a crossing's box, size and speed back from its event. False if it does not have them all.
bool counting_read_event(const json_t *event, struct passage *passage);
