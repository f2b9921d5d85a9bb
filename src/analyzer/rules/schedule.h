// The times of the week at which a rule may be on, by the local clock.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { SCHEDULE_MAX_SPANS = 16 };

// A span that passes midnight belongs to the day on which it starts.
struct weekly_span {
    uint8_t days;        // a bit for each, from Monday at bit 0
    uint16_t start, end; // minutes from that day's midnight; the end may lie in the next day
};

struct schedule {
    int count;
    struct weekly_span spans[SCHEDULE_MAX_SPANS];
};

// Reads days, times or both: "Mon-Fri 22:00-06:00", "Sat,Sun" or "08:30-17:00".
bool schedule_parse_span(const char *text, struct weekly_span *span, struct error *error);
// Whether the local clock shows a time within one of the spans at this moment.
bool schedule_includes(const struct schedule *schedule, double unix_time);
