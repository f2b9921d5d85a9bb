#include "daemon/total_changes.h"

#include "daemon/control.h"

#include <string.h>

// What Home Assistant's buttons send.
#define BUTTON_PAYLOAD "PRESS"

// A name of NULL matches every total.
static bool is_total_of(const struct schema_value *value, const char *name)
{
    return value->field->kind == VALUE_COUNTER &&
           (!name || strcmp(schema_subject(value), name) == 0);
}

static bool has_totals(const struct schema *schema, const char *name)
{
    for (int i = 0; i < schema->value_count; i++) {
        if (is_total_of(&schema->values[i], name)) {
            return true;
        }
    }
    return false;
}

// Returns a new list, which is empty for all totals, or NULL if the request gives no such list.
static json_t *names_in(const json_t *request, const struct schema *schema)
{
    const char *payload = json_string_value(json_object_get(request, "payload"));
    if (payload) {
        char name[OPTION_TEXT_SIZE] = "";
        sscanf(payload, " %255[^\r\n]", name);
        const bool all =
            !name[0] || (strcmp(name, BUTTON_PAYLOAD) == 0 && !has_totals(schema, name));
        return all ? json_array() : json_pack("[o]", json_from_text(name));
    }
    json_t *names = json_object_get(request, "names");
    if (!names) {
        return json_array();
    }
    for (size_t i = 0; i < json_array_size(names); i++) {
        if (!json_is_string(json_array_get(names, i))) {
            return NULL;
        }
    }
    if (!json_is_array(names)) {
        return NULL;
    }
    return json_incref(names);
}

// A name of NULL resets all totals, including those that are no longer configured.
static bool reset_one(const struct instance *running, const char *name)
{
    const struct schema *schema = &running->config->schema;
    bool known = true;
    if (!name) {
        known = ledger_reset(running->ledger, NULL);
    }
    for (int i = 0; name && i < schema->value_count; i++) {
        if (is_total_of(&schema->values[i], name) &&
            !ledger_reset(running->ledger, schema->values[i].path)) {
            known = false;
        }
    }
    // A line's `inside` count is derived from its totals, so it is reset with them.
    for (int i = 0; known && i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (strncmp(value->path, "lines.", strlen("lines.")) == 0 && value->field->kept &&
            (!name || strcmp(schema_subject(value), name) == 0)) {
            ledger_forget(running->ledger, value->path);
        }
    }
    if (known) {
        log_info("set the totals of %s to zero, as asked", name ? name : "every line and rule");
    }
    return known;
}

static json_t *reset_all_of(const struct instance *running, const json_t *names)
{
    // An empty list means all totals, and is handled as a single name of NULL.
    const size_t name_count = MAX(json_array_size(names), 1);
    for (size_t i = 0; i < name_count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!has_totals(&running->config->schema, name)) {
            return control_refusal(EX_USAGE,
                                   "there are no totals%s%.64s; lines have them, and rules with "
                                   "totals = true",
                                   name ? " named " : "", name ? name : "");
        }
    }
    for (size_t i = 0; i < name_count; i++) {
        if (!reset_one(running, json_string_value(json_array_get(names, i)))) {
            return control_refusal(EX_IOERR, "the stored totals cannot be read; see the log");
        }
    }
    return json_object();
}

json_t *total_changes_reset(struct daemon_context *context, const struct instance *running,
                            json_t *request)
{
    pthread_mutex_lock(&context->lock);
    json_t *names = names_in(request, &running->config->schema);
    json_t *reply;
    if (names) {
        reply = reset_all_of(running, names);
    } else {
        reply = control_refusal(EX_USAGE, "`names` must be a list of names");
    }
    pthread_mutex_unlock(&context->lock);
    json_decref(names);
    return reply;
}

// The paths of the values that are stored for one item, each split into the parts before and after
// the item's name.
struct item_paths {
    int count;
    struct {
        const char *group, *field; // the field is NULL for a label
    } items[2 * (1 + MAX_KINDS) + 1];
};

// Every item of a group has the same fields, so any that the schema has will show them.
static struct item_paths paths_of_group(const struct schema *schema, const char *group)
{
    struct item_paths paths = {0};
    const char *example = NULL;
    for (int i = 0; i < schema->value_count && paths.count + 1 < (int)COUNT_OF(paths.items); i++) {
        const struct schema_value *value = &schema->values[i];
        if (is_total_of(value, example) && strncmp(value->path, group, strlen(group)) == 0 &&
            value->path[strlen(group)] == '.') {
            example = schema_subject(value);
            paths.items[paths.count].group = group;
            paths.items[paths.count++].field = value->path + strlen(group) + strlen(example) + 2;
        }
    }
    // Only some lines have this.
    if (strcmp(group, "lines") == 0) {
        paths.items[paths.count].group = group;
        paths.items[paths.count++].field = "inside";
    }
    // A rule's stored state decides whether it is counted again when it turns on, so it moves with
    // the totals.
    if (strcmp(group, "totals") == 0) {
        paths.items[paths.count++].group = "states";
    }
    return paths;
}

static const char *path_of(const struct item_paths *paths, int index, const char *name,
                           char path[SCHEMA_PATH_SIZE])
{
    const char *field = paths->items[index].field;
    if (field) {
        snprintf(path, SCHEMA_PATH_SIZE, "%s.%s.%s", paths->items[index].group, name, field);
    } else {
        snprintf(path, SCHEMA_PATH_SIZE, "%s.%s", paths->items[index].group, name);
    }
    return path;
}

static void follow_change(struct ledger *ledger, const struct item_change *change,
                          const struct item_paths *paths)
{
    char path[SCHEMA_PATH_SIZE], other[SCHEMA_PATH_SIZE];
    if (change->kind == ITEM_REVERSED) {
        // A line's counters come in pairs, one for each direction, and are followed by `inside`.
        for (int i = 0; i + 1 < paths->count; i += 2) {
            ledger_swap(ledger, path_of(paths, i, change->name, path),
                        path_of(paths, i + 1, change->name, other));
        }
        ledger_forget(ledger, path_of(paths, paths->count - 1, change->name, path));
        return;
    }
    for (int i = 0; i < paths->count; i++) {
        path_of(paths, i, change->name, path);
        if (change->kind == ITEM_RENAMED) {
            ledger_swap(ledger, path, path_of(paths, i, change->new_name, other));
        }
        ledger_forget(ledger, path);
    }
}

// For each list, the groups under which the history stores its items' values, and the key under
// which events give an item's name. A list that is not in this table uses only its own group.
static const struct history_group {
    const char *item_group, *group, *event_key;
} history_groups[] = {
    {"lines", "lines", "line"},  {"totals", "totals", NULL}, {"totals", "states", "state"},
    {"zones", "zones", "zone"},  {"zones", "classes", NULL}, {"readings", "readings", "reading"},
    {"readings", "rates", NULL},
};

static void change_history(struct ledger *ledger, const struct item_change *item, const char *group,
                           const char *event_key)
{
    struct history_change change = {HISTORY_SET_ASIDE, group, .event_key = event_key};
    if (item->kind == ITEM_RENAMED) {
        change.kind = HISTORY_RENAME;
    } else if (item->kind == ITEM_REVERSED) {
        change.kind = HISTORY_REVERSE;
    }
    memcpy(change.name, item->name, sizeof change.name);
    memcpy(change.new_name, item->new_name, sizeof change.new_name);
    ledger_change_history(ledger, &change);
}

static void follow_in_history(struct ledger *ledger, const struct item_change *item)
{
    bool listed = false;
    for (size_t i = 0; i < COUNT_OF(history_groups); i++) {
        if (strcmp(history_groups[i].item_group, item->group) == 0) {
            change_history(ledger, item, history_groups[i].group, history_groups[i].event_key);
            listed = true;
        }
    }
    if (!listed) {
        change_history(ledger, item, item->group, NULL);
    }
}

void total_changes_follow(struct ledger *ledger, const struct edit *edit,
                          const struct schema *schema)
{
    for (int i = 0; i < edit->change_count; i++) {
        const struct item_paths paths = paths_of_group(schema, edit->changes[i].group);
        follow_change(ledger, &edit->changes[i], &paths);
        follow_in_history(ledger, &edit->changes[i]);
    }
}
