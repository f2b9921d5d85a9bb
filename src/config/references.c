#include "config/references.h"

#include "config/lists.h"

#include <fnmatch.h>
#include <string.h>

// What the visitors below share.
struct search {
    const struct references *references;
    const char *name, *other_name;
    json_t *names;
    bool found;
};

static void visit_referrer(struct search *search,
                           void (*visit)(void *context, const struct option_spec *option,
                                         json_t *value))
{
    const struct references *references = search->references;
    lists_walk(references->referrer_list->item, references->referrer, visit, search);
}

static bool names_a_target(const struct search *search, const struct option_spec *option)
{
    return option->refers_to &&
           strcmp(option->refers_to, search->references->target_list->name) == 0;
}

// What follows "GROUP." in a path, or NULL. Takes NULL for the group.
static const char *after_group(const char *path, const char *group)
{
    if (!group || strncmp(path, group, strlen(group)) != 0 || path[strlen(group)] != '.') {
        return NULL;
    }
    return path + strlen(group) + 1;
}

// Where a target's name stands within a value, or NULL. It ends at a dot, or with the text.
static const char *find_name(const struct search *search, const struct option_spec *option,
                             const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text) {
        return NULL;
    }
    if (names_a_target(search, option)) {
        return text;
    }
    if (!option->is_value_path && option->type != OPTION_LEVEL) {
        return NULL;
    }
    const struct option_spec *list = search->references->target_list;
    const char *name = after_group(text, lists_value_group(list));
    return name ? name : after_group(text, list->item->second_value_group);
}

static bool spells(const char *reference, const char *name)
{
    const size_t length = strcspn(reference, ".");
    return length == strlen(name) && strncmp(reference, name, length) == 0;
}

static bool pattern_selects(const json_t *pattern, const char *name)
{
    return json_is_string(pattern) && fnmatch(json_string_value(pattern), name, 0) == 0;
}

static void collect_names(void *context, const struct option_spec *option, json_t *value)
{
    struct search *search = context;
    const char *reference = find_name(search, option, value);
    const json_t *targets = search->references->targets;
    for (size_t i = 0; reference && i < json_array_size(targets); i++) {
        const char *name = lists_item_name(json_array_get(targets, i));
        if (spells(reference, name) || (option->selects && pattern_selects(value, name))) {
            json_array_append_new(search->names, json_string(name));
        }
    }
}

json_t *references_names(const struct references *references)
{
    struct search search = {references, .names = json_array()};
    visit_referrer(&search, collect_names);
    return search.names;
}

static void rewrite_name(void *context, const struct option_spec *option, json_t *value)
{
    const struct search *search = context;
    const char *reference = find_name(search, option, value);
    if (!reference || !spells(reference, search->name)) {
        return;
    }
    const char *text = json_string_value(value);
    json_t *renamed = json_sprintf("%.*s%s%s", (int)(reference - text), text, search->other_name,
                                   reference + strlen(search->name));
    json_string_set(value, json_string_value(renamed));
    json_decref(renamed);
}

void references_rename(const struct references *references, const char *name, const char *new_name)
{
    visit_referrer(&(struct search){references, .name = name, .other_name = new_name},
                   rewrite_name);
}

static bool is_pattern_list(const struct search *search, const struct option_spec *option)
{
    return option->item && option->item->selects && names_a_target(search, option->item);
}

static bool any_selects(const json_t *patterns, const char *name)
{
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        if (pattern_selects(json_array_get(patterns, i), name)) {
            return true;
        }
    }
    return false;
}

static void look_for_selection(void *context, const struct option_spec *option, json_t *value)
{
    struct search *search = context;
    if (is_pattern_list(search, option) && any_selects(value, search->name)) {
        search->found = true;
    }
}

bool references_select(const struct references *references, const char *name)
{
    struct search search = {references, .name = name};
    visit_referrer(&search, look_for_selection);
    return search.found;
}

static void add_selection(void *context, const struct option_spec *option, json_t *value)
{
    const struct search *search = context;
    if (is_pattern_list(search, option) && any_selects(value, search->other_name)) {
        json_array_append_new(value, json_string(search->name));
    }
}

void references_select_like(const struct references *references, const char *model,
                            const char *name)
{
    visit_referrer(&(struct search){references, .name = name, .other_name = model}, add_selection);
}

static bool selects_only(const json_t *pattern, const json_t *targets, const char *name)
{
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const char *other = lists_item_name(json_array_get(targets, i));
        if (strcmp(other, name) != 0 && pattern_selects(pattern, other)) {
            return false;
        }
    }
    return pattern_selects(pattern, name);
}

static void remove_selection(void *context, const struct option_spec *option, json_t *value)
{
    const struct search *search = context;
    if (!is_pattern_list(search, option)) {
        return;
    }
    for (int i = (int)json_array_size(value) - 1; i >= 0; i--) {
        if (selects_only(json_array_get(value, i), search->references->targets, search->name)) {
            json_array_remove(value, i);
        }
    }
}

void references_deselect(const struct references *references, const char *name)
{
    visit_referrer(&(struct search){references, .name = name}, remove_selection);
}
