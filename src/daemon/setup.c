#include "daemon/setup.h"

#include "camera/settings.h"
#include "config/describe.h"
#include "config/lists.h"
#include "config/loader.h"
#include "config/references.h"

#include <stdlib.h>

// An item that the check has refused. `list` is NULL if it refused something else.
struct item_place {
    const struct option_spec *list;
    int index;
};

// Initializes `rest` with those of the camera's settings that are not among the lists.
static void copy_rest(struct document *rest, const struct document *document)
{
    document_init(rest, document->path);
    const config_setting_t *root = config_root_setting(&document->tree);
    for (int i = 0; i < config_setting_length(root); i++) {
        const config_setting_t *setting = config_setting_get_elem(root, i);
        const char *key = config_setting_name(setting);
        if (describe_find(&camera_options, key) && !lists_find(&camera_options, key)) {
            document_add(rest, setting);
        }
    }
}

// Takes ownership of both objects.
static struct setup *make_setup(json_t *lists, json_t *fixed, const struct document *document)
{
    struct setup *setup = malloc(sizeof *setup);
    if (!setup || !lists || !fixed) {
        free(setup);
        json_decref(lists);
        json_decref(fixed);
        return NULL;
    }
    setup->lists = lists;
    setup->fixed = fixed;
    setup->keys = json_object();
    setup->fixed_keys = json_object();
    copy_rest(&setup->rest, document);
    return setup;
}

struct setup *setup_from_document(const struct document *document)
{
    json_t *lists = lists_empty(&camera_options);
    json_t *fixed = json_object();
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(&camera_options, i)); i++) {
        const config_setting_t *items = config_lookup(&document->tree, list->name);
        if (items) {
            json_object_set_new(lists, list->name, document_json(items));
        }
        const size_t count = json_array_size(json_object_get(lists, list->name));
        json_object_set_new(fixed, list->name, json_integer((json_int_t)count));
    }
    return make_setup(lists, fixed, document);
}

struct setup *setup_copy(const struct setup *setup)
{
    struct setup *copy =
        make_setup(json_deep_copy(setup->lists), json_deep_copy(setup->fixed), &setup->rest);
    if (copy) {
        json_object_update_new(copy->keys, json_deep_copy(setup->keys));
        json_object_update_new(copy->fixed_keys, json_deep_copy(setup->fixed_keys));
    }
    return copy;
}

void setup_free(struct setup *setup)
{
    if (setup) {
        json_decref(setup->lists);
        json_decref(setup->fixed);
        json_decref(setup->keys);
        json_decref(setup->fixed_keys);
        document_destroy(&setup->rest);
        free(setup);
    }
}

json_t *setup_items(const struct setup *setup, const struct option_spec *list)
{
    return json_object_get(setup->lists, list->name);
}

int setup_fixed_count(const struct setup *setup, const struct option_spec *list)
{
    return (int)json_integer_value(json_object_get(setup->fixed, list->name));
}

json_t *setup_own_lists(const struct setup *setup)
{
    json_t *own = lists_empty(&camera_options);
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(&camera_options, i)); i++) {
        const json_t *items = setup_items(setup, list);
        for (size_t at = setup_fixed_count(setup, list); at < json_array_size(items); at++) {
            json_array_append(json_object_get(own, list->name), json_array_get(items, at));
        }
    }
    json_object_set(own, "keys", setup->keys);
    return own;
}

static bool add_items(const struct setup *setup, struct document *document, struct error *error)
{
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(&camera_options, i)); i++) {
        const json_t *items = setup_items(setup, list);
        for (size_t at = 0; at < json_array_size(items); at++) {
            if (!document_append_json(document, list->name, json_array_get(items, at))) {
                return error_set(error, EX_CONFIG,
                                 "%s[%zu] has a null or a malformed key; leave that key out",
                                 list->name, at);
            }
        }
    }
    return true;
}

static bool check_document(const struct document *document, struct error *error)
{
    struct camera_settings *settings = calloc(1, sizeof *settings);
    if (!settings) {
        return error_no_memory(error);
    }
    struct schema schema = {0};
    struct option_problem problem;
    bool valid = loader_fill(document, &camera_options, settings, error);
    if (valid && !camera_describe(settings, &schema, &problem)) {
        valid = loader_refuse(document, config_root_setting(&document->tree), &problem, error);
    }
    arena_free(&schema.arena);
    free(settings);
    return valid;
}

// The item that is a setting, or that holds it.
static struct item_place find_place(const config_setting_t *setting)
{
    // The last two steps on the way up are an item and its list.
    const config_setting_t *item = NULL, *items = NULL;
    for (; setting && config_setting_parent(setting); setting = config_setting_parent(setting)) {
        item = items;
        items = setting;
    }
    if (!item) {
        return (struct item_place){0};
    }
    return (struct item_place){lists_find(&camera_options, config_setting_name(items)),
                               config_setting_index(item)};
}

static bool check(const struct setup *setup, struct item_place *refused, struct error *error)
{
    const config_setting_t *setting = NULL;
    struct document document;
    copy_rest(&document, &setup->rest);
    document.refused = &setting;
    const bool valid = add_items(setup, &document, error) && check_document(&document, error);
    *refused = find_place(setting);
    document_destroy(&document);
    return valid;
}

bool setup_check(const struct setup *setup, struct error *error)
{
    struct item_place refused;
    return check(setup, &refused, error);
}

bool setup_prune(struct setup *setup, json_t *removed, struct error *error)
{
    struct item_place refused;
    while (!check(setup, &refused, error)) {
        if (!refused.list) {
            return false;
        }
        json_t *items = setup_items(setup, refused.list);
        const char *name = lists_item_name(json_array_get(items, refused.index));
        if (refused.index < setup_fixed_count(setup, refused.list)) {
            return error_prefix(error, "\"%s\" in the configuration file would break", name);
        }
        json_array_append_new(removed,
                              json_pack("{ss ss}", "list", refused.list->name, "name", name));
        json_array_remove(items, refused.index);
    }
    return true;
}

// Under the key of each list that an item refers to, the names that it refers to.
static json_t *describe_uses_of(const struct setup *setup, const struct option_spec *list,
                                json_t *item)
{
    json_t *uses = json_object();
    const struct option_spec *target;
    for (int i = 0; (target = lists_at(&camera_options, i)); i++) {
        const struct references references = {list, item, target, setup_items(setup, target)};
        json_t *names = references_names(&references);
        if (json_array_size(names) > 0) {
            json_object_set(uses, target->name, names);
        }
        json_decref(names);
    }
    return uses;
}

static json_t *describe_uses(const struct setup *setup)
{
    json_t *uses = json_object();
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(&camera_options, i)); i++) {
        json_t *by_name = json_object();
        const json_t *items = setup_items(setup, list);
        for (size_t at = 0; at < json_array_size(items); at++) {
            json_t *item = json_array_get(items, at);
            json_object_set_new(by_name, lists_item_name(item),
                                describe_uses_of(setup, list, item));
        }
        json_object_set_new(uses, list->name, by_name);
    }
    return uses;
}

json_t *setup_describe(const struct setup *setup)
{
    json_t *description = json_copy(setup->lists);
    char *text = lists_to_text(&camera_options, setup->lists);
    json_object_set(description, "fixed", setup->fixed);
    json_object_set(description, "keys", setup->keys);
    json_object_set(description, "fixed_keys", setup->fixed_keys);
    json_object_set_new(description, "export", json_string(text));
    json_object_set_new(description, "uses", describe_uses(setup));
    free(text);
    return description;
}
