// Schedules: a span that is taken holds some minute of the week, and lasts at most a day.
#include "analyzer/rules/schedule.h"

#include <stdlib.h>
#include <string.h>

enum { MINUTES_PER_DAY = 24 * 60, MINUTES_PER_WEEK = 7 * MINUTES_PER_DAY };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool holds_some_minute(const struct schedule *schedule)
{
    for (int minute = schedule->spans[0].start; minute < MINUTES_PER_WEEK;
         minute += MINUTES_PER_DAY) {
        if (schedule_includes(schedule, 60.0 * minute)) {
            return true;
        }
    }
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setenv("TZ", "UTC0", true);
    char *text = strndup((const char *)data, size);
    struct schedule schedule = {.count = 1};
    const struct weekly_span *span = schedule.spans;
    struct error error = {0};
    if (!schedule_parse_span(text, schedule.spans, &error)) {
        if (!error.message[0]) {
            abort();
        }
    } else if (span->end - span->start > MINUTES_PER_DAY || !holds_some_minute(&schedule)) {
        abort();
    }
    free(text);
    return 0;
}
