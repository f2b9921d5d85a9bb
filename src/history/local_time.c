#include "history/local_time.h"

#include "ledger/history/cells.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FIRST_YEAR = 1970, LAST_YEAR = 2200, TM_BASE_YEAR = 1900, MAX_DAYS_AGO_DIGITS = 5 };
// Where these stand in a formatted time.
enum { MINUTE_PLACE = 14, SECOND_PLACE = 17 };

const char *const time_unit_names[TIME_UNIT_COUNT] = {"minute", "hour", "day"};

static struct tm calendar_at(int64_t time)
{
    struct tm calendar = {0};
    localtime_r(&(time_t){(time_t)time}, &calendar);
    return calendar;
}

static bool share_unit(const struct tm *a, const struct tm *b, enum time_unit unit)
{
    if (a->tm_year != b->tm_year || a->tm_yday != b->tm_yday) {
        return false;
    }
    return unit == BY_DAY || (a->tm_hour == b->tm_hour && a->tm_gmtoff == b->tm_gmtoff);
}

// Steps by quarters of an hour, which is right however the offset changes. Returns the last quarter
// that is still in the time's hour or day.
static int64_t walk_to_edge(int64_t time, enum time_unit unit, int step)
{
    int64_t quarter = span_start((double)time, QUARTER_SECONDS);
    const struct tm first = calendar_at(quarter);
    for (;; quarter += step) {
        const struct tm next = calendar_at(quarter + step);
        if (!share_unit(&first, &next, unit)) {
            return quarter;
        }
    }
}

int64_t local_time_start(int64_t time, enum time_unit unit)
{
    if (unit == BY_MINUTE) {
        return span_start((double)time, MINUTE_SECONDS);
    }
    return walk_to_edge(time, unit, -QUARTER_SECONDS);
}

int64_t local_time_next(int64_t time, enum time_unit unit)
{
    if (unit == BY_MINUTE) {
        return span_start((double)time, MINUTE_SECONDS) + MINUTE_SECONDS;
    }
    return walk_to_edge(time, unit, QUARTER_SECONDS) + QUARTER_SECONDS;
}

// --- Reading.

// The date's day of the month may be out of range.
static struct time_span whole_day(struct tm date)
{
    // Midnight may not exist, or come twice, but noon does not.
    date.tm_hour = 12;
    date.tm_isdst = -1;
    const int64_t noon = mktime(&date);
    return (struct time_span){local_time_start(noon, BY_DAY), local_time_next(noon, BY_DAY)};
}

// Reads "today", "yesterday" or "7d". Returns the rest of the text, or NULL.
static const char *parse_days_ago(const char *text, int *days)
{
    static const char *const words[] = {"today", "yesterday"};
    for (*days = 0; *days < (int)COUNT_OF(words); (*days)++) {
        if (strncmp(text, words[*days], strlen(words[*days])) == 0) {
            return text + strlen(words[*days]);
        }
    }
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > MAX_DAYS_AGO_DIGITS || text[digits] != 'd') {
        return NULL;
    }
    *days = (int)strtol(text, NULL, 10);
    return text + digits + 1;
}

// Returns the rest of the text, or NULL.
static const char *parse_date(const char *text, struct tm *date)
{
    const char *rest = strptime(text, "%Y-%m-%d", date);
    if (!rest || date->tm_year < FIRST_YEAR - TM_BASE_YEAR ||
        date->tm_year > LAST_YEAR - TM_BASE_YEAR) {
        return NULL;
    }
    // The 30th of February comes back as a day of March.
    struct tm normal = *date;
    timegm(&normal);
    return normal.tm_mon == date->tm_mon ? rest : NULL;
}

static bool parse_time_of_day(const char *text, struct tm date, int64_t *time)
{
    const char *rest = strptime(text, "%H:%M", &date);
    if (rest && *rest == ':') {
        rest = strptime(rest, ":%S", &date);
    }
    if (!rest) {
        return false;
    }
    if (!*rest) {
        date.tm_isdst = -1;
        *time = mktime(&date);
        return true;
    }
    rest = strptime(rest, "%z", &date);
    const long offset = date.tm_gmtoff;
    *time = (int64_t)timegm(&date) - offset;
    return rest && !*rest && labs(offset) < DAY_SECONDS;
}

bool local_time_parse(const char *text, int64_t now, struct time_span *span, struct error *error)
{
    struct tm date = {0};
    int days_ago;
    const char *rest = parse_days_ago(text, &days_ago);
    if (rest) {
        const struct tm today = calendar_at(now);
        date.tm_year = today.tm_year;
        date.tm_mon = today.tm_mon;
        date.tm_mday = today.tm_mday - days_ago;
    } else {
        rest = parse_date(text, &date);
    }
    if (rest && !*rest) {
        *span = whole_day(date);
        return true;
    }
    if (rest && (*rest == 'T' || *rest == ' ') && parse_time_of_day(rest + 1, date, &span->start)) {
        span->end = span->start;
        return true;
    }
    return error_set(error, EX_USAGE,
                     "\"%.64s\" is not a date from %d to %d; give one such as 2027-01-31, "
                     "2027-01-31T14:00, today, yesterday, or 7d for seven days ago",
                     text, FIRST_YEAR, LAST_YEAR);
}

// --- Writing.

static void put_two_digits(char *place, int number)
{
    place[0] = (char)('0' + number / 10);
    place[1] = (char)('0' + number % 10);
}

static void format_quarter(struct time_formatter *formatter, int64_t quarter)
{
    const struct tm calendar = calendar_at(quarter);
    const int offset_minutes = (int)(labs(calendar.tm_gmtoff) / MINUTE_SECONDS);
    const size_t length =
        strftime(formatter->text, sizeof formatter->text, "%Y-%m-%dT%H:%M:%S", &calendar);
    snprintf(formatter->text + length, sizeof formatter->text - length, "%c%02d:%02d",
             calendar.tm_gmtoff < 0 ? '-' : '+', offset_minutes / 60, offset_minutes % 60);
    formatter->quarter = quarter;
    formatter->first_minute = calendar.tm_min;
}

const char *local_time_format(struct time_formatter *formatter, int64_t time)
{
    const int64_t quarter = span_start((double)time, QUARTER_SECONDS);
    if (!formatter->text[0] || quarter != formatter->quarter) {
        format_quarter(formatter, quarter);
    }
    const int seconds = (int)(time - quarter);
    put_two_digits(formatter->text + MINUTE_PLACE,
                   formatter->first_minute + seconds / MINUTE_SECONDS);
    put_two_digits(formatter->text + SECOND_PLACE, seconds % MINUTE_SECONDS);
    return formatter->text;
}
