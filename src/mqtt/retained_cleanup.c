#include "mqtt/retained_cleanup.h"

#include "base/log.h"
#include "mqtt/discovery.h"
#include "store/store.h"

#include <mosquitto.h>
#include <stdlib.h>
#include <string.h>

// A list is the title with its version, then a line for each topic, and "topic TAB platform TAB
// key" for each entity. In memory its lines are the keys of an object, which serves as an ordered
// set.
#define TITLE "camstat announced "

enum { MAX_LIST_BYTES = 4 * MIB };

struct retained_message {
    const char *topic;
    const char *payload; // empty to clear the topic
    enum { UNSENT, SENT, ANSWERED } progress;
};

struct retained_cleanup {
    struct arena arena;
    struct store_file *file; // NULL if the list must be left as it is
    const char *current;     // the list of what this configuration has
    const char *merged;      // that, and what is still to be cleared
    bool has_list;
    struct retained_message *messages; // those that clear, then the description if there is one
    size_t count, clearing_count;
};

// Copies text into the arena. If memory is short, it returns an empty string and sets
// arena->failed.
static char *keep(struct arena *arena, const char *text)
{
    static char none[1];
    char *copy = text ? arena_alloc(arena, strlen(text) + 1) : NULL;
    if (!copy) {
        arena->failed = true;
        return none;
    }
    return memcpy(copy, text, strlen(text) + 1);
}

static const char *parse_list(void *lines, const uint8_t *bytes, size_t size)
{
    const char *line = (const char *)bytes;
    for (const char *end; (end = memchr(line, '\n', (const char *)bytes + size - line));
         line = end + 1) {
        json_object_setn_new(lines, line, end - line, json_null());
    }
    if (size <= strlen(TITLE) || memcmp(bytes, TITLE, strlen(TITLE)) != 0) {
        return "it is damaged";
    }
    return NULL;
}

static const char *format_list(struct arena *arena, json_t *lines)
{
    size_t size = 1;
    const char *line;
    json_t *unused;
    json_object_foreach (lines, line, unused) {
        size += strlen(line) + 1;
    }
    char *list = arena_alloc(arena, size);
    if (!list) {
        return "";
    }
    char *end = list;
    json_object_foreach (lines, line, unused) {
        end = stpcpy(stpcpy(end, line), "\n");
    }
    return list;
}

// Whether the list's first topic, the status, has this camera name in it. Topics under an earlier
// name are not cleared: that name may now be another camera's, or this one may no longer have
// access to it.
static bool is_for_name(json_t *lines, const char *name)
{
    char ending[TOPIC_SIZE];
    const size_t length = snprintf(ending, sizeof ending, "/%s/status", name);
    const char *status =
        json_object_iter_key(json_object_iter_next(lines, json_object_iter(lines)));
    return status && strlen(status) >= length &&
           strcmp(status + strlen(status) - length, ending) == 0;
}

// Lists what the broker may hold. If the stored list is damaged, the only harm is that some old
// topics are not cleared.
static json_t *list_held(struct retained_cleanup *cleanup, const struct retained_cleanup *previous,
                         const char *name)
{
    json_t *lines = json_object();
    const enum store_status status = store_read(cleanup->file, parse_list, lines);
    cleanup->has_list = status != STORE_ABSENT;
    const bool newer = status == STORE_FOUND && !json_object_get(lines, TITLE "1");
    if (newer) {
        log_warning("leaving the list of announced topics as it is: it is for a newer camstat");
    }
    if (newer || status != STORE_FOUND || !is_for_name(lines, name)) {
        json_object_clear(lines);
    }
    if (newer || status == STORE_UNREADABLE) {
        cleanup->file = NULL;
    }
    if (previous) { // it may still connect and announce its own topics
        json_t *more = json_object();
        parse_list(more, (const uint8_t *)previous->current, strlen(previous->current));
        if (is_for_name(more, name)) {
            json_object_update_missing(lines, more);
        }
        json_decref(more);
    }
    return lines;
}

static json_t *list_current(const struct retained *retained, const struct topics *topics,
                            json_t *description)
{
    json_t *lines = json_pack("{sn}", TITLE "1");
    for (int i = 0; i < retained->count; i++) {
        json_object_set_new(lines, retained->topics[i].name, json_null());
    }
    json_object_set_new(lines, topics->info, json_null());
    if (description) {
        json_object_set_new(lines, topics->discovery, json_null());
    }
    const char *key;
    json_t *entity;
    json_object_foreach (json_object_get(description, "cmps"), key, entity) {
        char line[2 * TOPIC_SIZE];
        snprintf(line, sizeof line, "%s\t%s\t%s", topics->discovery,
                 json_string_value(json_object_get(entity, "p")), key);
        json_object_set_new(lines, line, json_null());
    }
    return lines;
}

static void add_description(struct retained_cleanup *cleanup, const struct topics *topics,
                            json_t *description)
{
    char *text = json_dumps(description, JSON_FORMAT);
    cleanup->messages[cleanup->count++] =
        (struct retained_message){topics->discovery, keep(&cleanup->arena, text), UNSENT};
    free(text);
}

static bool is_topic(const char *topic)
{
    return topic[0] && mosquitto_pub_topic_check(topic) == MOSQ_ERR_SUCCESS &&
           mosquitto_validate_utf8(topic, (int)strlen(topic)) == MOSQ_ERR_SUCCESS;
}

// Home Assistant deletes an entity that is described by its platform alone.
static void plan_messages(struct retained_cleanup *cleanup, const struct topics *topics,
                          json_t *description)
{
    json_t *removal = json_deep_copy(description);
    char *stale = keep(&cleanup->arena, cleanup->merged + strlen(cleanup->current));
    for (char *line; (line = strsep(&stale, "\n"));) {
        const char *topic = strsep(&line, "\t");
        const char *platform = strsep(&line, "\t");
        if (!platform && is_topic(topic)) {
            cleanup->messages[cleanup->count++] = (struct retained_message){topic, "", UNSENT};
        } else if (line && strcmp(topic, topics->discovery) == 0) {
            json_object_update_missing_new(json_object_get(removal, "cmps"),
                                           json_pack("{s{ss}}", line, "p", platform));
        }
    }
    if (removal && !json_equal(removal, description)) {
        add_description(cleanup, topics, removal);
    }
    json_decref(removal);
    cleanup->clearing_count = cleanup->count;
    if (description) {
        add_description(cleanup, topics, description);
    }
}

struct retained_cleanup *retained_cleanup_open(const struct mqtt_settings *settings,
                                               const struct service_context *context,
                                               struct store *store, const struct topics *topics,
                                               const struct retained *retained,
                                               const struct retained_cleanup *previous,
                                               struct error *error)
{
    struct retained_cleanup *cleanup = calloc(1, sizeof *cleanup);
    if (!cleanup || !(cleanup->file = store_record(store, "announced", MAX_LIST_BYTES))) {
        free(cleanup);
        error_no_memory(error);
        return NULL;
    }
    struct arena *arena = &cleanup->arena;
    json_t *description = NULL;
    if (settings->home_assistant) {
        description = discovery_describe(settings, context, topics);
    }
    json_t *lines = list_current(retained, topics, description);
    cleanup->current = format_list(arena, lines);
    json_object_update_missing_new(lines, list_held(cleanup, previous, context->name));
    cleanup->merged = format_list(arena, lines);
    cleanup->messages =
        arena_alloc(arena, (json_object_size(lines) + 2) * sizeof *cleanup->messages);
    if (!arena->failed) {
        plan_messages(cleanup, topics, description);
    }
    json_decref(lines);
    json_decref(description);
    if (arena->failed) {
        retained_cleanup_close(cleanup);
        error_no_memory(error);
        return NULL;
    }
    return cleanup;
}

void retained_cleanup_close(struct retained_cleanup *cleanup)
{
    if (cleanup) {
        arena_free(&cleanup->arena);
        free(cleanup);
    }
}

bool retained_cleanup_has_list(const struct retained_cleanup *cleanup)
{
    return cleanup->has_list;
}

static void save_list(struct retained_cleanup *cleanup)
{
    if (cleanup->file) {
        store_write(cleanup->file, cleanup->merged, strlen(cleanup->merged));
    }
}

void retained_cleanup_describe_again(struct retained_cleanup *cleanup)
{
    if (cleanup->count > cleanup->clearing_count) {
        cleanup->messages[cleanup->clearing_count].progress = UNSENT;
    }
}

void retained_cleanup_begin(struct retained_cleanup *cleanup)
{
    for (size_t i = 0; i < cleanup->count; i++) {
        struct retained_message *message = &cleanup->messages[i];
        if (message->progress == SENT) {
            message->progress = UNSENT;
        }
    }
    retained_cleanup_describe_again(cleanup);
    save_list(cleanup);
}

bool retained_cleanup_take(struct retained_cleanup *cleanup, const struct connection *connection,
                           struct connection_message *message)
{
    for (size_t i = 0; i < cleanup->count; i++) {
        struct retained_message *next = &cleanup->messages[i];
        if (next->progress == UNSENT && connection_accepts(connection, next->topic)) {
            next->progress = SENT;
            *message = (struct connection_message){next->topic, next->payload,
                                                   strlen(next->payload), .retain = true};
            return true;
        }
    }
    return false;
}

void retained_cleanup_settle(struct retained_cleanup *cleanup, const char *topic, bool again)
{
    bool found = false, cleared = true;
    for (size_t i = 0; i < cleanup->count; i++) {
        struct retained_message *message = &cleanup->messages[i];
        if (!found && message->progress == SENT && strcmp(message->topic, topic) == 0) {
            message->progress = again ? UNSENT : ANSWERED;
            found = true;
        }
        if (i < cleanup->clearing_count && message->progress != ANSWERED) {
            cleared = false;
        }
    }
    if (cleared && cleanup->merged != cleanup->current) {
        cleanup->merged = cleanup->current;
        save_list(cleanup);
    }
}
