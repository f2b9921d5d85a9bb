#include "mqtt/retained_cleanup.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/log.h"
#include "mqtt/discovery.h"

#include <errno.h>
#include <limits.h>
#include <mosquitto.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// A list is this line, then a line for each topic, and "topic TAB platform TAB key" for each
// entity.
#define TITLE "camstat announced "
#define HEADING TITLE "1\n"

enum { MAX_LIST_BYTES = 4 * 1024 * 1024 };

struct retained_cleanup {
    struct arena arena;
    char path[PATH_MAX]; // empty if the list is not kept

    const char *current; // what this configuration has
    const char *merged;  // that, and what is still to be cleared
    const char *held;    // what the broker may hold: an earlier list, or one of those two

    struct retained_message *messages;
    size_t count, clearing_count;
    size_t first; // 0, or past the clearing messages
    char topic[TOPIC_SIZE];
};

// Text of a length that is not known beforehand.
struct draft {
    struct text text;
    char buffer[4 * KIB];
    char *data;
    size_t size;
};

static bool draft_open(struct draft *draft)
{
    draft->text = text_over(draft->buffer, sizeof draft->buffer);
    draft->text.drain = open_memstream(&draft->data, &draft->size);
    return draft->text.drain != NULL;
}

static char *keep(struct arena *arena, const char *bytes, size_t size)
{
    char *copy = arena_alloc(arena, size + 1);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static const char *draft_keep(struct draft *draft, struct arena *arena)
{
    text_flush(&draft->text);
    const bool complete = !ferror(draft->text.drain);
    const bool closed = fclose(draft->text.drain) == 0;
    const char *kept = complete && closed ? keep(arena, draft->data, draft->size) : NULL;
    free(draft->data);
    return kept;
}

static const char *list_current(struct arena *arena, const struct discovery *discovery)
{
    const struct topics *topics = discovery->topics;
    struct draft draft;
    if (!draft_open(&draft)) {
        return NULL;
    }
    text_printf(&draft.text, HEADING "%s\n%s\n%s\n", topics->status, topics->camera, topics->info);
    for (int i = 0; i < topics->state_count; i++) {
        text_printf(&draft.text, "%s\n", topics->states[i]);
    }
    if (discovery->settings->home_assistant) {
        text_printf(&draft.text, "%s\n", discovery->topic);
        struct discovery_entity entity;
        for (int i = 0; discovery_entity(discovery, i, &entity); i++) {
            text_printf(&draft.text, "%s\t%s\t%s\n", discovery->topic, entity.platform, entity.key);
        }
    }
    return draft_keep(&draft, arena);
}

// A list that is missing or damaged costs only some tidying, and reads as an empty one.
static const char *list_stored(struct retained_cleanup *cleanup)
{
    struct stat status;
    if (stat(cleanup->path, &status) != 0 || status.st_size > MAX_LIST_BYTES) {
        return HEADING;
    }
    char *list = arena_alloc(&cleanup->arena, status.st_size + 1);
    if (!list || file_read(cleanup->path, list, status.st_size) < 0) {
        return HEADING;
    }
    if (strncmp(list, HEADING, strlen(HEADING)) == 0) {
        return list;
    }
    if (strncmp(list, TITLE, strlen(TITLE)) == 0 && strchr(list, '\n')) {
        log_warning("leaving %s as it is: it is for a newer camstat", cleanup->path);
        cleanup->path[0] = '\0';
    }
    return HEADING;
}

// The current list, and after it the lines that only the held one has.
static const char *list_merged(struct retained_cleanup *cleanup)
{
    const char *current = cleanup->current;
    const size_t current_size = strlen(current);
    struct draft draft;
    if (!draft_open(&draft)) {
        return NULL;
    }
    text_add(&draft.text, current);
    // Each line is searched for with the newlines on both its sides.
    const char *before = strchr(cleanup->held, '\n');
    for (const char *after; (after = strchr(before + 1, '\n')); before = after) {
        if (!memmem(current, current_size, before, after - before + 1)) {
            text_bytes(&draft.text, before + 1, after - before);
        }
    }
    return draft_keep(&draft, &cleanup->arena);
}

static bool add_description(struct retained_cleanup *cleanup, const struct discovery *discovery,
                            const struct discovery_entity *removed, size_t removed_count)
{
    struct draft draft;
    if (!draft_open(&draft)) {
        return false;
    }
    discovery_write(&draft.text, discovery, removed, removed_count);
    const char *payload = draft_keep(&draft, &cleanup->arena);
    cleanup->messages[cleanup->count++] = (struct retained_message){cleanup->topic, payload};
    return payload != NULL;
}

static bool is_topic(const char *topic)
{
    return topic[0] && mosquitto_pub_topic_check(topic) == MOSQ_ERR_SUCCESS &&
           mosquitto_validate_utf8(topic, (int)strlen(topic)) == MOSQ_ERR_SUCCESS;
}

static bool plan_messages(struct retained_cleanup *cleanup, const struct discovery *discovery)
{
    struct arena *arena = &cleanup->arena;
    const char *tail = cleanup->merged + strlen(cleanup->current);
    size_t lines = 0;
    for (const char *c = tail; *c; c++) {
        lines += *c == '\n';
    }
    char *stale = keep(arena, tail, strlen(tail));
    struct discovery_entity *removed = arena_alloc(arena, lines * sizeof *removed);
    cleanup->messages = arena_alloc(arena, (lines + 2) * sizeof *cleanup->messages);
    if (arena->failed) {
        return false;
    }

    const bool describes = discovery->settings->home_assistant;
    size_t removed_count = 0;
    for (char *line; (line = strsep(&stale, "\n"));) {
        const char *topic = strsep(&line, "\t");
        const char *platform = strsep(&line, "\t");
        if (!platform && is_topic(topic)) {
            cleanup->messages[cleanup->count++] = (struct retained_message){topic, ""};
        } else if (line && describes && strcmp(topic, discovery->topic) == 0) {
            removed[removed_count].platform = platform;
            snprintf(removed[removed_count++].key, DISCOVERY_KEY_SIZE, "%s", line);
        }
    }
    if (removed_count > 0 && !add_description(cleanup, discovery, removed, removed_count)) {
        return false;
    }
    cleanup->clearing_count = cleanup->count;
    return !describes || add_description(cleanup, discovery, NULL, 0);
}

static bool plan(struct retained_cleanup *cleanup, const struct discovery *discovery,
                 const struct retained_cleanup *previous)
{
    struct arena *arena = &cleanup->arena;
    const char *folder = discovery->context->state_folder;
    memcpy(cleanup->topic, discovery->topic, TOPIC_SIZE);
    if (folder) {
        snprintf(cleanup->path, sizeof cleanup->path, "%s/announced", folder);
    }
    cleanup->held = folder ? list_stored(cleanup) : HEADING;
    if (previous) {
        cleanup->held = keep(arena, previous->held, strlen(previous->held));
    }
    cleanup->current = list_current(arena, discovery);
    if (!cleanup->held || !cleanup->current) {
        return false;
    }
    cleanup->merged = list_merged(cleanup);
    return cleanup->merged && plan_messages(cleanup, discovery);
}

struct retained_cleanup *retained_cleanup_open(const struct mqtt_settings *settings,
                                               const struct sink_context *context,
                                               const struct topics *topics,
                                               const struct retained_cleanup *previous,
                                               struct error *error)
{
    struct discovery discovery;
    discovery_init(&discovery, settings, context, topics);
    struct retained_cleanup *cleanup = calloc(1, sizeof *cleanup);
    if (!cleanup || !plan(cleanup, &discovery, previous)) {
        retained_cleanup_close(cleanup);
        error_set(error, EX_OSERR, "out of memory for the MQTT announcement");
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

static void hold(struct retained_cleanup *cleanup, const char *list)
{
    const bool changed = strcmp(list, cleanup->held) != 0;
    cleanup->held = list;
    if (changed && cleanup->path[0] && !file_replace(cleanup->path, list, strlen(list))) {
        log_warning("cannot write %s: %s; what is removed from the configuration before the next "
                    "start may stay on the broker",
                    cleanup->path, strerror(errno));
    }
}

void retained_cleanup_begin(struct retained_cleanup *cleanup)
{
    hold(cleanup, cleanup->merged);
}

const struct retained_message *retained_cleanup_message(const struct retained_cleanup *cleanup,
                                                        size_t index)
{
    index += cleanup->first;
    return index < cleanup->count ? &cleanup->messages[index] : NULL;
}

void retained_cleanup_finish(struct retained_cleanup *cleanup)
{
    cleanup->merged = cleanup->current;
    cleanup->first = cleanup->clearing_count;
    hold(cleanup, cleanup->current);
}
