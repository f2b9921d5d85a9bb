#include "config/lists.h"

#include "config/describe.h"
#include "config/page_keys.h"
#include "config/printer.h"

#include <stdlib.h>
#include <string.h>

// Whether an item requires a key that the page may not set, so that the page could never make one.
// An action, which must have a command, is an example.
static bool needs_protected_key(const struct option_table *table)
{
    const struct option_spec *option;
    for (int i = 0; (option = describe_key(table, i)); i++) {
        if (option->required && lists_is_protected(option)) {
            return true;
        }
    }
    return false;
}

static bool has_named_items(const struct option_spec *option)
{
    if (option->type != OPTION_LIST || option->item->type != OPTION_GROUP ||
        needs_protected_key(option->item->table)) {
        return false;
    }
    const struct option_spec *name = describe_find(option->item->table, "name");
    return name && name->type == OPTION_NAME && name->required;
}

const struct option_spec *lists_at(const struct option_table *table, int index)
{
    const struct option_spec *option;
    for (int i = 0; (option = describe_key(table, i)); i++) {
        if (has_named_items(option) && index-- == 0) {
            return option;
        }
    }
    return NULL;
}

const struct option_spec *lists_find(const struct option_table *table, const char *key)
{
    const struct option_spec *option = describe_find(table, key);
    if (!option || !has_named_items(option)) {
        return NULL;
    }
    return option;
}

json_t *lists_empty(const struct option_table *table)
{
    json_t *lists = json_object();
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        json_object_set_new(lists, list->name, json_array());
    }
    return lists;
}

const char *lists_value_group(const struct option_spec *list)
{
    if (list->item->value_group) {
        return list->item->value_group;
    }
    return list->name;
}

const char *lists_item_name(const json_t *item)
{
    const char *name = json_string_value(json_object_get(item, "name"));
    return name ? name : "";
}

int lists_item_index(const json_t *items, const char *name)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (strcmp(lists_item_name(json_array_get(items, i)), name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

void lists_walk(const struct option_spec *option, json_t *value,
                void (*visit)(void *context, const struct option_spec *option, json_t *value),
                void *context)
{
    visit(context, option, value);
    for (size_t i = 0; option->item && i < json_array_size(value); i++) {
        lists_walk(option->item, json_array_get(value, i), visit, context);
    }
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member) {
        const struct option_spec *inner = option->item; // of a map
        if (option->table) {
            inner = describe_find(option->table, key);
        }
        if (inner) {
            lists_walk(inner, member, visit, context);
        }
    }
}

bool lists_is_protected(const struct option_spec *option)
{
    return option->type == OPTION_PATH || option->secret ||
           (option->item && lists_is_protected(option->item));
}

static void note_protected(void *context, const struct option_spec *option, json_t *value)
{
    (void)value;
    const char **key = context;
    if (!*key && lists_is_protected(option)) {
        *key = option->name;
    }
}

const char *lists_find_protected(const struct option_spec *list, json_t *item)
{
    const char *key = NULL;
    lists_walk(list->item, item, note_protected, (void *)&key);
    return key;
}

static void put_value(json_t *value, FILE *out)
{
    if (json_is_object(value)) {
        fputs("{ ", out);
        const char *key;
        json_t *member;
        json_object_foreach (value, key, member) {
            fprintf(out, "%s = ", key);
            put_value(member, out);
            fputs("; ", out);
        }
        fputc('}', out);
    } else if (json_is_array(value)) {
        fputc('(', out);
        for (size_t i = 0; i < json_array_size(value); i++) {
            if (i > 0) {
                fputs(", ", out);
            }
            put_value(json_array_get(value, i), out);
        }
        fputc(')', out);
    } else if (json_is_string(value)) {
        printer_put_string(json_string_value(value), out);
    } else if (json_is_number(value)) {
        printer_put_number(json_number_value(value), out);
    } else {
        fputs(json_is_true(value) ? "true" : "false", out);
    }
}

static void put_list(const char *key, const json_t *items, FILE *out)
{
    fprintf(out, "%s = (", key);
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (i > 0) {
            fputc(',', out);
        }
        fputs("\n  ", out);
        put_value(json_array_get(items, i), out);
    }
    fputs("\n);\n", out);
}

static void put_keys(const struct option_table *table, const json_t *keys, FILE *out)
{
    json_t *groups = page_keys_by_group(table, keys);
    const char *name;
    json_t *group;
    json_object_foreach (groups, name, group) {
        fprintf(out, "%s = ", name);
        put_value(group, out);
        fputs(";\n", out);
    }
    json_decref(groups);
}

char *lists_to_text(const struct option_table *table, const json_t *lists)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) {
        return NULL;
    }
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        const json_t *items = json_object_get(lists, list->name);
        if (json_array_size(items) > 0) {
            put_list(list->name, items, out);
        }
    }
    put_keys(table, json_object_get(lists, "keys"), out);
    const bool failed = ferror(out);
    if (fclose(out) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}
