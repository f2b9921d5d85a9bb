#include "daemon/operations.h"

#include "camera/settings.h"
#include "config/lists.h"
#include "config/page_keys.h"
#include "config/references.h"
#include "daemon/config.h"

#include <stdlib.h>
#include <string.h>

// One operation, and what it works on.
struct operation {
    struct setup *setup;
    struct edit *edit;
    json_t *removed;

    const struct option_spec *list;
    const char *name; // these three belong to the request
    const char *to, *from;
    json_t *new_item; // a copy of the request's `item`, or NULL
    int index;        // of the named item
};

static json_t *named_item(const struct operation *operation)
{
    return json_array_get(setup_items(operation->setup, operation->list), operation->index);
}

// An operation records at most one change, and a request has at most EDIT_MAX_CHANGES operations.
static void record_change(const struct operation *operation, struct item_change change,
                          const char *name, const char *new_name)
{
    change.group = lists_value_group(operation->list);
    snprintf(change.name, sizeof change.name, "%s", name);
    snprintf(change.new_name, sizeof change.new_name, "%s", new_name);
    operation->edit->changes[operation->edit->change_count++] = change;
}

// --- Checks that give a plainer message than setup_check() would, or that only the page needs.

static bool check_name(const char *name, struct error *error)
{
    if (!option_is_name(name) || strlen(name) >= OPTION_NAME_SIZE) {
        return error_set(error, EX_CONFIG,
                         "\"%.80s\" cannot be a name: use 1 to %d plain letters, digits, _ and -, "
                         "and no spaces",
                         name, OPTION_NAME_SIZE - 1);
    }
    return true;
}

static bool check_new_name(const struct operation *operation, const char *name, struct error *error)
{
    if (lists_item_index(setup_items(operation->setup, operation->list), name) >= 0) {
        return error_set(error, EX_CONFIG, "the name \"%s\" is taken; choose another", name);
    }
    return check_name(name, error);
}

static void check_inner_name(void *error, const struct option_spec *option, json_t *value)
{
    if (option->type == OPTION_NAME && json_is_string(value)) {
        check_name(json_string_value(value), error);
    }
}

static bool check_new_item(const struct operation *operation, struct error *error)
{
    if (!json_is_object(operation->new_item)) {
        return error_set(error, EX_USAGE, "this operation needs an `item`, which is an object");
    }
    error->code = 0;
    lists_walk(operation->list->item, operation->new_item, check_inner_name, error);
    return error->code == 0;
}

// Compares two items as JSON_FORMAT prints them, since the page has only seen rounded numbers.
static bool look_the_same(const json_t *first, const json_t *second)
{
    char *first_text = json_dumps(first, JSON_FORMAT | JSON_SORT_KEYS);
    char *second_text = json_dumps(second, JSON_FORMAT | JSON_SORT_KEYS);
    const bool same = first_text && second_text && strcmp(first_text, second_text) == 0;
    free(first_text);
    free(second_text);
    return same;
}

// --- References to the operation's list.

// Steps through the items of every list. Start with a zeroed one.
struct referrers {
    int list_index, next_index;
    struct references references;
    bool is_fixed;
};

static bool next_referrer(const struct operation *operation, struct referrers *referrers)
{
    const struct setup *setup = operation->setup;
    const struct option_spec *list;
    while ((list = lists_at(&camera_options, referrers->list_index))) {
        json_t *item = json_array_get(setup_items(setup, list), referrers->next_index);
        if (item) {
            referrers->references = (struct references){list, item, operation->list,
                                                        setup_items(setup, operation->list)};
            referrers->is_fixed = referrers->next_index < setup_fixed_count(setup, list);
            referrers->next_index++;
            return true;
        }
        referrers->list_index++;
        referrers->next_index = 0;
    }
    return false;
}

// Whether some item of `list` has a pattern that selects a name.
static bool is_selected(const struct operation *operation, const struct option_spec *list,
                        const char *name)
{
    for (struct referrers each = {0}; next_referrer(operation, &each);) {
        if (each.references.referrer_list == list && references_select(&each.references, name)) {
            return true;
        }
    }
    return false;
}

// Adds `name` to each list of patterns that selects the operation's item, unless an item of the
// same list selects it already.
static void select_alike(const struct operation *operation, const char *name)
{
    for (struct referrers each = {0}; next_referrer(operation, &each);) {
        if (!each.is_fixed && references_select(&each.references, operation->name) &&
            !is_selected(operation, each.references.referrer_list, name)) {
            references_select_like(&each.references, operation->name, name);
        }
    }
}

// Takes the operation's item out of the patterns in one list, or in all for NULL.
static void deselect_from(const struct operation *operation, const struct option_spec *list)
{
    for (struct referrers each = {0}; next_referrer(operation, &each);) {
        if (!each.is_fixed && (!list || each.references.referrer_list == list)) {
            references_deselect(&each.references, operation->name);
        }
    }
}

// --- The operations.

static bool add_item(const struct operation *operation, struct error *error)
{
    const char *name = lists_item_name(operation->new_item);
    json_t *items = setup_items(operation->setup, operation->list);
    if (!check_new_item(operation, error) || !check_new_name(operation, name, error)) {
        return false;
    }
    if ((double)json_array_size(items) >= operation->list->max) {
        return error_set(error, EX_CONFIG, "a camera has at most %.0f %s; delete one first",
                         operation->list->max, operation->list->name);
    }
    json_array_append(items, operation->new_item);
    record_change(operation, (struct item_change){.kind = ITEM_ADDED}, name, "");
    return true;
}

static bool copy_item(const struct operation *operation, struct error *error)
{
    if (!add_item(operation, error)) {
        return false;
    }
    select_alike(operation, lists_item_name(operation->new_item));
    return true;
}

static bool give_name(const struct operation *operation, const char *new_name, struct error *error)
{
    if (strcmp(new_name, operation->name) == 0) {
        return true;
    }
    if (!check_new_name(operation, new_name, error)) {
        return false;
    }
    json_object_set_new(named_item(operation), "name", json_string(new_name));
    for (struct referrers each = {0}; next_referrer(operation, &each);) {
        if (!each.is_fixed) {
            references_rename(&each.references, operation->name, new_name);
        }
    }
    // A pattern such as "bay*" may have selected the old name, and not select the new one.
    select_alike(operation, new_name);
    deselect_from(operation, NULL);
    record_change(operation, (struct item_change){.kind = ITEM_RENAMED}, operation->name, new_name);
    return true;
}

static bool rename_item(const struct operation *operation, struct error *error)
{
    return give_name(operation, operation->to, error);
}

static bool change_item(const struct operation *operation, struct error *error)
{
    if (!check_new_item(operation, error) ||
        !give_name(operation, lists_item_name(operation->new_item), error)) {
        return false;
    }
    json_array_set(setup_items(operation->setup, operation->list), operation->index,
                   operation->new_item);
    return true;
}

static bool reverse_item(const struct operation *operation, struct error *error)
{
    json_t *item = named_item(operation);
    json_t *from = json_object_get(item, "from");
    json_t *to = json_object_get(item, "to");
    if (!from || !to) {
        return error_set(error, EX_USAGE, "\"%s\" has no `from` and `to` to swap", operation->name);
    }
    json_object_update_new(item, json_pack("{sO sO}", "from", to, "to", from));
    record_change(operation, (struct item_change){.kind = ITEM_REVERSED}, operation->name, "");
    return true;
}

static bool delete_item(const struct operation *operation, struct error *error)
{
    // Otherwise an earlier operation's mistake would be pruned, and not reported.
    if (!setup_check(operation->setup, error)) {
        return false;
    }
    json_array_remove(setup_items(operation->setup, operation->list), operation->index);
    deselect_from(operation, NULL);
    return setup_prune(operation->setup, operation->removed, error);
}

static bool deselect_item(const struct operation *operation, struct error *error)
{
    const struct option_spec *from = lists_find(&camera_options, operation->from);
    if (!from) {
        return error_set(error, EX_USAGE, "`from` must be the key of a list");
    }
    if (!setup_check(operation->setup, error)) {
        return false;
    }
    deselect_from(operation, from);
    if (is_selected(operation, from, operation->name)) {
        return error_set(error, EX_CONFIG,
                         "\"%s\" is selected in the configuration file, or by a pattern that "
                         "selects others too; change that among the %s",
                         operation->name, from->name);
    }
    return setup_prune(operation->setup, operation->removed, error);
}

static const struct operation_type {
    const char *op;
    bool (*apply)(const struct operation *operation, struct error *error);
    enum { NEEDS_NO_ITEM, READS_ITEM, CHANGES_ITEM } access;
} types[] = {
    {"add", add_item, NEEDS_NO_ITEM},        {"copy", copy_item, READS_ITEM},
    {"change", change_item, CHANGES_ITEM},   {"rename", rename_item, CHANGES_ITEM},
    {"reverse", reverse_item, CHANGES_ITEM}, {"delete", delete_item, CHANGES_ITEM},
    {"deselect", deselect_item, READS_ITEM},
};

static const struct operation_type *find_type(const char *op)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(types[i].op, op) == 0) {
            return &types[i];
        }
    }
    return NULL;
}

static bool find_item(struct operation *operation, const struct operation_type *type,
                      const json_t *seen, struct error *error)
{
    const struct setup *setup = operation->setup;
    operation->index = lists_item_index(setup_items(setup, operation->list), operation->name);
    if (operation->index < 0 || (seen && !look_the_same(seen, named_item(operation)))) {
        return error_set(error, EX_DATAERR,
                         "\"%.64s\" was changed elsewhere meanwhile, so this was not saved",
                         operation->name);
    }
    if (type->access == CHANGES_ITEM &&
        operation->index < setup_fixed_count(setup, operation->list)) {
        return error_set(error, EX_CONFIG, "\"%s\" is in the configuration file; change it there",
                         operation->name);
    }
    return true;
}

static bool set_key(struct setup *setup, const char *path, json_t *value, struct error *error)
{
    struct page_key key;
    if (!page_keys_find(&config_options, path, &key)) {
        return error_set(error, EX_USAGE,
                         "the page cannot set `%.64s`; set it in the configuration file", path);
    }
    if (json_object_get(setup->fixed_keys, path)) {
        return error_set(error, EX_CONFIG, "`%s` is in the configuration file; change it there",
                         path);
    }
    if (json_is_null(value)) {
        json_object_del(setup->keys, path);
        return true;
    }
    if (!page_keys_check(&key, value, error)) {
        return false;
    }
    json_object_set_new(setup->keys, path, json_deep_copy(value));
    return true;
}

static bool apply_one(struct operation operation, json_t *request, struct error *error)
{
    const char *op = "", *key = "";
    json_t *item = NULL, *seen = NULL;
    json_t *value = NULL;
    if (json_unpack(request, "{ss ss so}", "op", &op, "key", &key, "value", &value) == 0 &&
        strcmp(op, "set") == 0) {
        return set_key(operation.setup, key, value, error);
    }
    operation.name = operation.to = operation.from = "";
    const bool unpacked = json_unpack(request, "{ss ss s?s s?s s?s s?o s?o}", "op", &op, "list",
                                      &key, "name", &operation.name, "to", &operation.to, "from",
                                      &operation.from, "item", &item, "seen", &seen) == 0;
    const struct operation_type *type = find_type(op);
    operation.list = lists_find(&camera_options, key);
    if (!unpacked || !type || !operation.list) {
        return error_set(error, EX_USAGE,
                         "the daemon knows no such operation or list; load the page again");
    }
    if (type->access != NEEDS_NO_ITEM && !find_item(&operation, type, seen, error)) {
        return false;
    }
    operation.new_item = json_deep_copy(item);
    const bool applied = type->apply(&operation, error);
    json_decref(operation.new_item);
    return applied;
}

bool operations_apply(struct setup *setup, const json_t *operations, struct edit *edit,
                      json_t *removed, struct error *error)
{
    if (!json_is_array(operations) || json_array_size(operations) > EDIT_MAX_CHANGES) {
        return error_set(error, EX_USAGE, "`operations` must be a list of at most %d",
                         EDIT_MAX_CHANGES);
    }
    const struct operation operation = {.setup = setup, .edit = edit, .removed = removed};
    edit->change_count = 0;
    for (size_t i = 0; i < json_array_size(operations); i++) {
        if (!apply_one(operation, json_array_get(operations, i), error)) {
            return false;
        }
    }
    return setup_check(setup, error);
}
