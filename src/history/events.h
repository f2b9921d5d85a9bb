// Answers a query with the events of its time, and finds single ones. Any thread may make these
// calls. Each fails with EX_NOINPUT if the camera has no database, or no such event or picture.
#pragma once

#include "base/json.h"
#include "history/query.h"

// The newest events of a query.
struct event_page {
    int limit;
    int64_t before; // the id of the last event of the page before, or 0
};

// Oldest first, or newest first for a `page`, which may be NULL.
bool history_write_events(const struct history_query *query, const struct event_page *page,
                          struct error *error);
// Writes a JSON object that says how a number, such as "kmh", is spread over the query's events.
bool history_write_spread(const struct history_query *query, const char *key, struct error *error);
// Writes the JPEG.
bool history_write_picture(const char *folder, int64_t id, FILE *out, struct error *error);
// Returns a new object, as `camstat history --events --json` prints it, or NULL.
json_t *history_find_event(const char *folder, int64_t id, struct error *error);
