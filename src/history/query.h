// A question to a camera's history, from the command line or from the page. It is answered from the
// database alone, with a connection of its own, so any thread may ask and no daemon need run.
#pragma once

#include "history/local_time.h"

#include <stdio.h>

enum history_format {
    HISTORY_TABLE,
    HISTORY_CSV,
    HISTORY_JSON_LINES,
    HISTORY_JSON, // one object, for the page
};

// What the user has typed. NULL is the default.
struct history_words {
    const char *by, *from, *to;
};

struct history_query {
    const char *folder; // the camera's
    const char *const *paths;
    int path_count;
    enum history_format format;
    FILE *out;

    // From history_query_parse(). Times are Unix seconds.
    enum time_unit unit;
    int64_t now;
    int64_t from, to; // `to` itself is left out
    bool until_now;   // no end was given, so what is still to come is left out too
};

// The error is EX_USAGE.
bool history_query_parse(struct history_query *query, const struct history_words *words,
                         int64_t now, struct error *error);
