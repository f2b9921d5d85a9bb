#include "config/page_keys.h"

#include "config/describe.h"
#include "config/loader.h"

#include <stdio.h>
#include <string.h>

bool page_keys_at(const struct option_table *table, int index, struct page_key *key)
{
    const struct option_spec *group;
    for (int i = 0; (group = describe_key(table, i)); i++) {
        if (group->type != OPTION_GROUP) {
            continue;
        }
        const struct option_spec *option;
        for (int j = 0; (option = describe_key(group->table, j)); j++) {
            if (option->on_page && index-- == 0) {
                *key = (struct page_key){.group = group, .option = option};
                snprintf(key->path, sizeof key->path, "%s.%s", group->name, option->name);
                return true;
            }
        }
    }
    return false;
}

bool page_keys_find(const struct option_table *table, const char *path, struct page_key *key)
{
    for (int i = 0; page_keys_at(table, i, key); i++) {
        if (strcmp(key->path, path) == 0) {
            return true;
        }
    }
    return false;
}

json_t *page_keys_of(const struct option_table *table, const struct document *document)
{
    json_t *keys = json_object();
    struct page_key key;
    for (int i = 0; page_keys_at(table, i, &key); i++) {
        const config_setting_t *setting = config_lookup(&document->tree, key.path);
        if (setting) {
            json_object_set_new(keys, key.path, document_json(setting));
        }
    }
    return keys;
}

static bool has_page_keys(const struct option_table *table, const char *group)
{
    struct page_key key;
    for (int i = 0; page_keys_at(table, i, &key); i++) {
        if (strcmp(key.group->name, group) == 0) {
            return true;
        }
    }
    return false;
}

const config_setting_t *page_keys_find_protected(const struct option_table *table,
                                                 const config_setting_t *group)
{
    const char *name = config_setting_name(group);
    if (!config_setting_is_group(group) || !has_page_keys(table, name)) {
        return group;
    }
    const struct option_table *members = describe_find(table, name)->table;
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *member = config_setting_get_elem(group, i);
        // An unknown key is left for the loader to report, since it can suggest the nearest one.
        const struct option_spec *option = describe_find(members, config_setting_name(member));
        if (option && !option->on_page) {
            return member;
        }
    }
    return NULL;
}

bool page_keys_check(const struct page_key *key, json_t *value, struct error *error)
{
    struct document document;
    document_init(&document, NULL);
    bool valid = document_add_json(&document, key->group->name, key->option->name, value);
    if (valid) {
        const config_setting_t *group = config_lookup(&document.tree, key->group->name);
        valid = loader_check_value(&document, key->group, group, error);
    } else {
        error_set(error, EX_CONFIG, "%s has a null or a malformed key", key->path);
    }
    document_destroy(&document);
    return valid;
}

json_t *page_keys_by_group(const struct option_table *table, const json_t *keys)
{
    json_t *groups = json_object();
    struct page_key key;
    for (int i = 0; page_keys_at(table, i, &key); i++) {
        json_t *value = json_object_get(keys, key.path);
        if (!value) {
            continue;
        }
        if (!json_object_get(groups, key.group->name)) {
            json_object_set_new(groups, key.group->name, json_object());
        }
        json_object_set(json_object_get(groups, key.group->name), key.option->name, value);
    }
    return groups;
}
