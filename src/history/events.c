#include "history/events.h"

#include "base/csv.h"
#include "base/log.h"
#include "base/option.h"
#include "history/columns.h"
#include "history/members.h"
#include "store/database_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SELECT_EVENTS "SELECT id, time, members, id IN (SELECT event FROM pictures) FROM events "
#define IN_QUERY "WHERE time >= ?1 AND time < ?2 "

enum { MAX_CSV_KEYS = 128 };

struct stored_event {
    int64_t id, time;
    bool has_picture;
    struct event_members members;
};

// The keys of all the events that are to be written, in the order in which they first come.
struct csv_keys {
    int count;
    char items[MAX_CSV_KEYS][OPTION_NAME_SIZE];
};

struct event_listing {
    const struct history_query *query;
    const struct event_page *page;
    struct database database;
    struct stored_event event; // the present one
    int64_t count;             // of those that have been found
    struct time_formatter formatter;
    struct text text;
};

// --- Reading.

static void read_event(const struct database *database, struct stored_event *event)
{
    size_t size;
    event->id = database_integer(database, 0);
    event->time = database_integer(database, 1);
    event->has_picture = database_integer(database, 3) != 0;
    const char *text = database_bytes(database, 2, &size);
    members_split(&event->members, text, size);
}

static bool is_wanted(const struct history_query *query, const struct stored_event *event)
{
    for (int i = 0; i < query->path_count; i++) {
        if (members_match(&event->members, query->paths[i])) {
            return true;
        }
    }
    return query->path_count == 0;
}

// `found` says whether the statement has a row.
static bool skip_to_wanted(struct event_listing *listing, bool found)
{
    for (; found; found = database_next(&listing->database)) {
        read_event(&listing->database, &listing->event);
        if (is_wanted(listing->query, &listing->event)) {
            listing->count++;
            return true;
        }
    }
    return false;
}

static bool first_event(struct event_listing *listing)
{
    const struct history_query *query = listing->query;
    struct database *database = &listing->database;
    listing->count = 0;
    if (!listing->page) {
        return skip_to_wanted(listing,
                              database_run(database, SELECT_EVENTS IN_QUERY "ORDER BY time, id",
                                           "ii", query->from, query->to));
    }
    // If the clock was set back, ids are not in the order of time.
    const bool found = database_run(database,
                                    SELECT_EVENTS IN_QUERY
                                    "AND (?3 = 0 OR (time, id) < (SELECT time, id FROM events "
                                    "WHERE id = ?3)) ORDER BY time DESC, id DESC",
                                    "iii", query->from, query->to, listing->page->before);
    return skip_to_wanted(listing, found);
}

static bool next_event(struct event_listing *listing)
{
    if (listing->page && listing->count >= listing->page->limit) {
        return false;
    }
    return skip_to_wanted(listing, database_next(&listing->database));
}

// NAN if it has none.
static double number_of(const struct event_member *member)
{
    if (!member->value || member->is_text) {
        return NAN;
    }
    return strtod(member->value, NULL);
}

// --- Writing.

// A mover's box is for programs, and would double the length of a table's row.
static bool is_side_of_box(const char *key)
{
    static const char *const sides[] = {"left", "top", "right", "bottom"};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (strcmp(key, sides[i]) == 0) {
            return true;
        }
    }
    return false;
}

static void write_table(struct event_listing *listing)
{
    struct text *text = &listing->text;
    const struct stored_event *event = &listing->event;
    text_printf(text, "%-19s  %7s  event\n", "time", "id");
    for (bool found = first_event(listing); found; found = next_event(listing)) {
        const char *time = local_time_format(&listing->formatter, event->time);
        const char *time_of_day = time + strlen("2027-01-02T");
        text_printf(text, "%.10s %.8s  %7" PRId64, time, time_of_day, event->id);
        for (int i = 0; i < event->members.count; i++) {
            const struct event_member *member = &event->members.items[i];
            if (is_side_of_box(member->key)) {
                continue;
            }
            text_add(text, "  ");
            text_add(text, member->key);
            text_add(text, " ");
            text_add(text, member->value ? member->value : "unknown");
        }
        text_add(text, event->has_picture ? "  (picture)\n" : "\n");
    }
}

// Returns the count if it is not there.
static int find_key(const struct csv_keys *keys, const char *key)
{
    int index = 0;
    while (index < keys->count && strcmp(keys->items[index], key) != 0) {
        index++;
    }
    return index;
}

static void add_keys(struct csv_keys *keys, const struct event_members *members)
{
    for (int i = 0; i < members->count && keys->count < MAX_CSV_KEYS; i++) {
        const char *key = members->items[i].key;
        if (find_key(keys, key) == keys->count && strlen(key) < sizeof keys->items[0]) {
            memcpy(keys->items[keys->count++], key, strlen(key) + 1);
        }
    }
}

static void add_csv_row(struct event_listing *listing, const struct csv_keys *keys)
{
    const struct stored_event *event = &listing->event;
    const struct event_member *by_key[MAX_CSV_KEYS + 1] = {0};
    for (int i = 0; i < event->members.count; i++) {
        by_key[find_key(keys, event->members.items[i].key)] = &event->members.items[i];
    }
    struct csv csv = {.text = &listing->text};
    csv_text(&csv, local_time_format(&listing->formatter, event->time));
    csv_number(&csv, (double)event->id);
    for (int i = 0; i < keys->count; i++) {
        if (!by_key[i]) {
            csv_text(&csv, NULL);
        } else if (by_key[i]->is_text) {
            csv_text(&csv, by_key[i]->value);
        } else {
            csv_number(&csv, number_of(by_key[i]));
        }
    }
    csv_end_row(&csv);
}

static void write_csv(struct event_listing *listing)
{
    struct csv_keys keys = {0};
    for (bool found = first_event(listing); found; found = next_event(listing)) {
        add_keys(&keys, &listing->event.members);
    }
    struct csv csv = {.text = &listing->text};
    csv_text(&csv, "time");
    csv_text(&csv, "id");
    for (int i = 0; i < keys.count; i++) {
        csv_text(&csv, keys.items[i]);
    }
    csv_end_row(&csv);
    for (bool found = first_event(listing); found; found = next_event(listing)) {
        add_csv_row(listing, &keys);
    }
}

static void add_json(struct text *text, const struct stored_event *event, const char *time)
{
    text_add(text, "{\"time\":\"");
    text_add(text, time);
    text_add(text, "\",\"id\":");
    text_json_number(text, (double)event->id);
    for (int i = 0; i < event->members.count; i++) {
        const struct event_member *member = &event->members.items[i];
        text_add(text, ",");
        text_json_string(text, member->key);
        text_add(text, ":");
        if (member->is_text) {
            text_json_string(text, member->value);
        } else {
            text_json_number(text, number_of(member));
        }
    }
    text_add(text, event->has_picture ? ",\"picture\":true}" : ",\"picture\":false}");
}

static void write_json(struct event_listing *listing)
{
    struct text *text = &listing->text;
    const bool as_lines = listing->query->format == HISTORY_JSON_LINES;
    if (!as_lines) {
        text_add(text, "{\"events\":[");
    }
    for (bool found = first_event(listing); found; found = next_event(listing)) {
        if (!as_lines && listing->count > 1) {
            text_add(text, ",");
        }
        const struct stored_event *event = &listing->event;
        add_json(text, event, local_time_format(&listing->formatter, event->time));
        if (as_lines) {
            text_add(text, "\n");
        }
    }
    if (!as_lines) {
        text_add(text, "]}");
    }
}

// A mistyped path would otherwise pass for a quiet day.
static void warn_of_unknown_paths(struct event_listing *listing)
{
    struct arena arena = {0};
    struct history_columns columns;
    struct error error;
    if (!columns_choose(&columns, &listing->database, listing->query, &arena, &error)) {
        log_warning("%s", error.message);
    }
    arena_free(&arena);
}

bool history_write_events(const struct history_query *query, const struct event_page *page,
                          struct error *error)
{
    char buffer[16 * KIB];
    struct event_listing listing = {query, page, .text = text_over(buffer, sizeof buffer)};
    listing.text.drain = query->out;
    if (!database_open_snapshot(&listing.database, query->folder, error)) {
        return false;
    }
    if (query->format == HISTORY_TABLE) {
        write_table(&listing);
    } else if (query->format == HISTORY_CSV) {
        write_csv(&listing);
    } else {
        write_json(&listing);
    }
    text_flush(&listing.text);
    if (query->format == HISTORY_TABLE && listing.count == 0) {
        warn_of_unknown_paths(&listing);
    }
    return database_close_snapshot(&listing.database, error);
}

// --- The spread of a number.

// NAN if the present event lacks it.
static double number_at(const struct event_listing *listing, const char *key)
{
    const struct event_members *members = &listing->event.members;
    for (int i = 0; i < members->count; i++) {
        if (strcmp(members->items[i].key, key) == 0) {
            return number_of(&members->items[i]);
        }
    }
    return NAN;
}

// `numbers` has room for one from each event of the query's time. Returns how many it has got.
static size_t collect_numbers(struct event_listing *listing, const char *key, double *numbers)
{
    size_t count = 0;
    for (bool found = first_event(listing); found; found = next_event(listing)) {
        const double number = number_at(listing, key);
        if (isfinite(number)) {
            numbers[count++] = number;
        }
    }
    return count;
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The least of the sorted numbers that this percentage of them do not exceed.
static json_t *percentile(const double *sorted, size_t count, size_t percent)
{
    if (count == 0) {
        return json_null();
    }
    return json_from_number(sorted[(count * percent - 1) / 100]);
}

bool history_write_spread(const struct history_query *query, const char *key, struct error *error)
{
    struct event_listing listing = {.query = query};
    struct database *database = &listing.database;
    if (!database_open_snapshot(database, query->folder, error)) {
        return false;
    }
    // Both statements see the same events, since a snapshot is one transaction.
    size_t room = 1;
    if (database_run(database, "SELECT count(*) FROM events " IN_QUERY, "ii", query->from,
                     query->to)) {
        room += (size_t)database_integer(database, 0);
    }
    double *numbers = malloc(room * sizeof *numbers);
    if (!numbers) {
        database_close(database);
        return error_no_memory(error);
    }
    const size_t count = collect_numbers(&listing, key, numbers);
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    json_t *spread = json_pack(
        "{sI so so so}", "count", (json_int_t)count, "median", percentile(numbers, count, 50),
        "p85", percentile(numbers, count, 85), "most", percentile(numbers, count, 100));
    json_dumpf(spread, query->out, JSON_FORMAT);
    json_decref(spread);
    free(numbers);
    return database_close_snapshot(database, error);
}

// --- Single events.

bool history_write_picture(const char *folder, int64_t id, FILE *out, struct error *error)
{
    struct database database;
    if (!database_open_snapshot(&database, folder, error)) {
        return false;
    }
    const bool found =
        database_run(&database, "SELECT jpeg FROM pictures WHERE event = ?", "i", id);
    if (found) {
        size_t size;
        const void *jpeg = database_bytes(&database, 0, &size);
        fwrite(jpeg, 1, size, out);
    } else {
        error_set(error, EX_NOINPUT,
                  "the history has no picture of event %" PRId64
                  "; pictures are kept only with history.pictures, and the oldest are deleted to "
                  "make room",
                  id);
    }
    return database_close_snapshot(&database, error) && found;
}

static json_t *present_event_json(const struct database *database)
{
    struct stored_event event;
    char buffer[4 * MEMBERS_MAX_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    read_event(database, &event);
    add_json(&text, &event, local_time_format(&(struct time_formatter){0}, event.time));
    return json_loads(buffer, 0, NULL);
}

json_t *history_find_event(const char *folder, int64_t id, struct error *error)
{
    struct database database;
    if (!database_open_snapshot(&database, folder, error)) {
        return NULL;
    }
    json_t *event = NULL;
    if (database_run(&database, SELECT_EVENTS "WHERE id = ? AND abs(time) < 1e12", "i", id)) {
        event = present_event_json(&database);
    }
    if (!event) {
        error_set(error, EX_NOINPUT,
                  "the history has no event %" PRId64 "; `camstat history --events` lists those "
                  "that it has",
                  id);
    }
    if (!database_close_snapshot(&database, error)) {
        json_decref(event);
        return NULL;
    }
    return event;
}
