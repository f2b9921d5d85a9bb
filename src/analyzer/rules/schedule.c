#include "analyzer/rules/schedule.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum {
    DAYS_PER_WEEK = 7,
    EVERY_DAY = (1 << DAYS_PER_WEEK) - 1,
    MINUTES_PER_HOUR = 60,
    MINUTES_PER_DAY = 24 * MINUTES_PER_HOUR,
    SHORTEST_DAY_NAME = 3, // letters
};

static const char *const day_names[DAYS_PER_WEEK] = {
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday",
};

static void skip_spaces(const char **text)
{
    *text += strspn(*text, " ");
}

// Skips the character `sign` and the spaces around it, if it comes next.
static bool take_sign(const char **text, char sign)
{
    skip_spaces(text);
    if (**text != sign) {
        return false;
    }
    (*text)++;
    skip_spaces(text);
    return true;
}

static bool read_day(const char **text, int *day, struct error *error)
{
    const size_t length = strcspn(*text, " ,-");
    for (*day = 0; *day < DAYS_PER_WEEK; (*day)++) {
        if (length >= SHORTEST_DAY_NAME && strncasecmp(*text, day_names[*day], length) == 0) {
            *text += length;
            return true;
        }
    }
    if (length == 0) {
        return error_set(error, EX_CONFIG, "a day is missing");
    }
    return error_set(error, EX_CONFIG, "\"%.*s\" is none of Mon, Tue, Wed, Thu, Fri, Sat and Sun",
                     (int)length, *text);
}

// A range of days may pass the end of the week, as Fri-Mon does.
static bool read_days(const char **text, uint8_t *days, struct error *error)
{
    *days = 0;
    do {
        int day;
        if (!read_day(text, &day, error)) {
            return false;
        }
        int last = day;
        if (take_sign(text, '-') && !read_day(text, &last, error)) {
            return false;
        }
        *days |= 1U << last;
        for (; day != last; day = (day + 1) % DAYS_PER_WEEK) {
            *days |= 1U << day;
        }
    } while (take_sign(text, ','));
    return true;
}

static int digits_value(const char *digits, size_t count)
{
    int value = 0;
    for (size_t i = 0; i < count; i++) {
        value = 10 * value + (digits[i] - '0');
    }
    return value;
}

static bool read_time(const char **text, uint16_t *minutes, struct error *error)
{
    static const char digits[] = "0123456789";
    const char *start = *text;
    const size_t length = strcspn(start, " ,-");
    if (length == 0) {
        return error_set(error, EX_CONFIG, "a time is missing");
    }
    const size_t hour_digits = strspn(start, digits);
    if (hour_digits < 1 || hour_digits > 2 || start[hour_digits] != ':' ||
        strspn(start + hour_digits + 1, digits) != 2 || length != hour_digits + 3) {
        return error_set(error, EX_CONFIG, "\"%.*s\" is not a time of the form HH:MM", (int)length,
                         start);
    }
    const int minute = digits_value(start + hour_digits + 1, 2);
    *minutes = (uint16_t)(digits_value(start, hour_digits) * MINUTES_PER_HOUR + minute);
    if (minute >= MINUTES_PER_HOUR || *minutes > MINUTES_PER_DAY) {
        return error_set(error, EX_CONFIG, "a day has no time %.*s", (int)length, start);
    }
    *text += length;
    return true;
}

static bool read_times(const char **text, struct weekly_span *span, struct error *error)
{
    if (!read_time(text, &span->start, error)) {
        return false;
    }
    if (!take_sign(text, '-')) {
        return error_set(error, EX_CONFIG, "it has no time at which it ends");
    }
    if (!read_time(text, &span->end, error)) {
        return false;
    }
    if (span->start == MINUTES_PER_DAY) {
        return error_set(error, EX_CONFIG, "it starts at 24:00, which is 00:00 of the next day");
    }
    if (span->end == span->start) {
        return error_set(error, EX_CONFIG, "it ends when it starts; a whole day needs no times");
    }
    if (span->end < span->start) {
        span->end += MINUTES_PER_DAY;
    }
    return true;
}

bool schedule_parse_span(const char *text, struct weekly_span *span, struct error *error)
{
    *span = (struct weekly_span){.days = EVERY_DAY, .end = MINUTES_PER_DAY};
    skip_spaces(&text);
    if (!*text) {
        return error_set(error, EX_CONFIG, "it is empty");
    }
    if (!isdigit((unsigned char)*text) && !read_days(&text, &span->days, error)) {
        return false;
    }
    if (*text && !read_times(&text, span, error)) {
        return false;
    }
    skip_spaces(&text);
    if (*text) {
        return error_set(error, EX_CONFIG,
                         "\"%s\" follows its end; put each span in its own quotes", text);
    }
    return true;
}

// `minute` counts from the midnight at which that day began.
static bool span_includes(const struct weekly_span *span, int day, int minute)
{
    return span->days & 1U << day && minute >= span->start && minute < span->end;
}

bool schedule_includes(const struct schedule *schedule, double unix_time)
{
    const time_t seconds = (time_t)unix_time;
    struct tm local = {0};
    localtime_r(&seconds, &local);
    const int today = (local.tm_wday + DAYS_PER_WEEK - 1) % DAYS_PER_WEEK; // tm_wday 0 is Sunday
    const int yesterday = (today + DAYS_PER_WEEK - 1) % DAYS_PER_WEEK;
    const int minute = local.tm_hour * MINUTES_PER_HOUR + local.tm_min;
    for (int i = 0; i < schedule->count; i++) {
        if (span_includes(&schedule->spans[i], today, minute) ||
            span_includes(&schedule->spans[i], yesterday, minute + MINUTES_PER_DAY)) {
            return true;
        }
    }
    return false;
}
