#include "history/query.h"

#include <string.h>
#include <time.h>

static bool parse_unit(const char *text, enum time_unit *unit, struct error *error)
{
    for (*unit = 0; *unit < TIME_UNIT_COUNT; (*unit)++) {
        if (strcmp(text, time_unit_names[*unit]) == 0) {
            return true;
        }
    }
    return error_set(error, EX_USAGE, "`by` is minute, hour or day, not \"%.64s\"", text);
}

bool history_query_parse(struct history_query *query, const struct history_words *words,
                         int64_t now, struct error *error)
{
    tzset();
    query->now = now;
    query->until_now = !words->to;
    query->unit = BY_HOUR;
    if (words->by && !parse_unit(words->by, &query->unit, error)) {
        return false;
    }

    struct time_span span;
    if (!local_time_parse(words->to ? words->to : "today", now, &span, error)) {
        return error_prefix(error, "`to`");
    }
    query->to = span.end;
    query->from = local_time_start(query->to - 1, BY_DAY);
    if (!words->from) {
        return true;
    }

    if (!local_time_parse(words->from, now, &span, error)) {
        return error_prefix(error, "`from`");
    }
    query->from = span.start;
    if (query->from >= query->to) {
        return error_set(error, EX_USAGE,
                         "`from` (%.64s) must be earlier than `to` (%.64s); swap them, or give a "
                         "later `to`",
                         words->from, words->to ? words->to : "today");
    }
    return true;
}
