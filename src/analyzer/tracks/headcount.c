#include "analyzer/tracks/headcount.h"

#include "base/util.h"

#include <math.h>
#include <time.h>

enum { SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 24 * SECONDS_PER_HOUR };

// The kept number is the day times this, plus the count.
static const double DAY_FACTOR = 1e9;

int headcount_day(double unix_time, int reset_hour)
{
    if (isnan(unix_time) || reset_hour < 0) {
        return 0;
    }
    const time_t seconds = (time_t)unix_time;
    struct tm local;
    localtime_r(&seconds, &local);
    return (int)((seconds + local.tm_gmtoff - (time_t)reset_hour * SECONDS_PER_HOUR) /
                 SECONDS_PER_DAY);
}

static int kept_day(double kept)
{
    return isnan(kept) ? 0 : (int)(kept / DAY_FACTOR);
}

// A clock that goes back, as at the end of summer time, resets nothing.
int headcount_read(double kept, int day)
{
    if (isnan(kept) || day > kept_day(kept)) {
        return 0;
    }
    return (int)fmod(kept, DAY_FACTOR);
}

double headcount_change(double kept, int day, int change)
{
    const double count = CLAMP(headcount_read(kept, day) + change, 0, DAY_FACTOR - 1);
    // A day far ahead came from a clock that was wrong, and would put off every reset until then.
    if (day == 0 || kept_day(kept) == day + 1) {
        day = kept_day(kept);
    }
    return day * DAY_FACTOR + count;
}
