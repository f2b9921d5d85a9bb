#include "cli/status_all.h"

#include "base/log.h"
#include "base/text.h"
#include "mqtt/survey.h"

#include <stdlib.h>
#include <string.h>

enum { CELL_SIZE = 256 };

enum fleet_column {
    COLUMN_NAME,
    COLUMN_DAEMON,
    COLUMN_CAMERA,
    COLUMN_VERSION,
    COLUMN_STATES,
    COLUMN_ANSWERS,
    FLEET_COLUMNS,
};

struct fleet_row {
    char cells[FLEET_COLUMNS][CELL_SIZE];
};

static const struct fleet_row header = {{"name", "daemon", "camera", "version", "on", "answers"}};

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

// Returns the keys in natural order, in an array that the caller frees, or NULL.
static const char **sorted_keys(json_t *object)
{
    const char **keys = calloc(json_object_size(object) + 1, sizeof *keys);
    if (!keys) {
        return NULL;
    }
    size_t count = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        keys[count++] = json_object_iter_key(at);
    }
    qsort(keys, count, sizeof *keys, compare_names);
    return keys;
}

static const char *payload_of(const json_t *object, const char *key)
{
    const char *payload = json_string_value(json_object_get(object, key));
    return payload ? payload : "";
}

static void add_separator(struct text *list)
{
    if (list->length > 0) {
        text_add(list, ", ");
    }
}

static void fill_answers(struct fleet_row *row, json_t *topics)
{
    struct text states = text_over(row->cells[COLUMN_STATES], CELL_SIZE);
    struct text answers = text_over(row->cells[COLUMN_ANSWERS], CELL_SIZE);
    const char *topic;
    json_t *value;
    json_object_foreach (topics, topic, value) {
        const char *slash = strchr(topic, '/');
        const char *payload = json_string_value(value);
        if (!slash) {
            continue;
        }
        if (strncmp(topic, "state/", strlen("state/")) != 0) {
            add_separator(&answers);
            text_printf(&answers, "%s %s", slash + 1,
                        strcmp(payload, "None") == 0 ? "unknown" : payload);
        } else if (strcmp(payload, "ON") == 0) {
            add_separator(&states);
            text_add(&states, slash + 1);
        }
    }
}

static void fill_row(struct fleet_row *row, const char *name, json_t *topics)
{
    json_t *info = json_loads(payload_of(topics, "info"), 0, NULL);
    snprintf(row->cells[COLUMN_NAME], CELL_SIZE, "%s", name);
    snprintf(row->cells[COLUMN_DAEMON], CELL_SIZE, "%s", payload_of(topics, "status"));
    snprintf(row->cells[COLUMN_VERSION], CELL_SIZE, "%s", payload_of(info, "version"));
    json_decref(info);
    // Once a daemon is offline, the rest of its retained messages are out of date.
    if (strcmp(payload_of(topics, "status"), "online") == 0) {
        snprintf(row->cells[COLUMN_CAMERA], CELL_SIZE, "%s", payload_of(topics, "camera"));
        fill_answers(row, topics);
    }
    for (int column = 0; column < FLEET_COLUMNS; column++) {
        text_blank_controls(row->cells[column]);
        if (!row->cells[column][0]) {
            snprintf(row->cells[column], CELL_SIZE, "-");
        }
    }
}

static bool print_table(json_t *cameras, const char *const *names, struct error *error)
{
    const size_t count = json_object_size(cameras) + 1;
    struct fleet_row *rows = calloc(count, sizeof *rows);
    if (!rows) {
        return error_no_memory(error);
    }
    rows[0] = header;
    for (size_t i = 1; i < count; i++) {
        fill_row(&rows[i], names[i - 1], json_object_get(cameras, names[i - 1]));
    }
    int widths[FLEET_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int column = 0; column < FLEET_COLUMNS; column++) {
            widths[column] = MAX(widths[column], (int)strlen(rows[i].cells[column]));
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (int column = 0; column < FLEET_COLUMNS - 1; column++) {
            printf("%-*s  ", widths[column], rows[i].cells[column]);
        }
        puts(rows[i].cells[FLEET_COLUMNS - 1]);
    }
    free(rows);
    return true;
}

static void print_objects(json_t *cameras, const char *const *names)
{
    for (; *names; names++) {
        json_t *object = json_pack("{ss}", "name", *names);
        json_object_update(object, json_object_get(cameras, *names));
        json_t *info = json_loads(payload_of(object, "info"), 0, NULL);
        if (info) {
            json_object_set_new(object, "info", info);
        }
        json_dumpf(object, stdout, JSON_FORMAT);
        putchar('\n');
        json_decref(object);
    }
}

bool status_all(const struct mqtt_settings *settings, bool as_json, struct error *error)
{
    if (!settings->enabled) {
        return error_set(error, EX_CONFIG,
                         "--all asks the broker, and mqtt.enabled is false; give -c a "
                         "configuration that names the broker");
    }
    json_t *cameras = survey_cameras(settings, error);
    if (!cameras) {
        return false;
    }
    if (json_object_size(cameras) == 0) {
        log_warning("the broker at %s:%d shows no camera under %s/; check mqtt.prefix, and that "
                    "this login may read those topics",
                    settings->host, settings->port, settings->prefix);
    }
    const char **names = sorted_keys(cameras);
    bool printed = true;
    if (!names) {
        printed = error_no_memory(error);
    } else if (as_json) {
        print_objects(cameras, names);
    } else {
        printed = print_table(cameras, names, error);
    }
    free(names);
    json_decref(cameras);
    return printed;
}
