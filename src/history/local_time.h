// Dates and times in the camera's time zone, as the history reads and writes them. Times are Unix
// seconds. Call tzset() first, so that a change of the system's zone is noticed.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum time_unit { BY_MINUTE, BY_HOUR, BY_DAY, TIME_UNIT_COUNT };

extern const char *const time_unit_names[TIME_UNIT_COUNT];

// The start of the minute, the local hour or the local day that holds a time, and of the one after
// it. When summer time ends, the hour that comes twice is two hours.
int64_t local_time_start(int64_t time, enum time_unit unit);
int64_t local_time_next(int64_t time, enum time_unit unit);

// What the user has typed. For a time of day, both are that moment.
struct time_span {
    int64_t start, end;
};

// Reads a date, a date and time, `today`, `yesterday`, or days ago as in `7d`. The error is
// EX_USAGE.
bool local_time_parse(const char *text, int64_t now, struct time_span *span, struct error *error);

// A zeroed one is ready. It asks the C library once for each quarter of an hour.
struct time_formatter {
    int64_t quarter;
    int first_minute; // of the hour, at the quarter's start
    char text[32];
};

// ISO 8601 with the offset, as in 2027-01-02T14:00:00+01:00. It lasts until the next call.
const char *local_time_format(struct time_formatter *formatter, int64_t time);
