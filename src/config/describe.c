#include "config/describe.h"

#include "base/spelling.h"

#include <float.h>
#include <string.h>

// Calls `visit` for each key, also within inline tables, until it returns true.
static const struct option_spec *each_key(const struct option_table *table,
                                          bool (*visit)(const struct option_spec *, void *),
                                          void *context)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        if (option->type == OPTION_INLINE) {
            option = each_key(option->table, visit, context);
        } else if (!visit(option, context)) {
            option = NULL;
        }
        if (option) {
            return option;
        }
    }
    return NULL;
}

static bool has_name(const struct option_spec *option, void *key)
{
    return strcmp(option->name, key) == 0;
}

const struct option_spec *describe_find(const struct option_table *table, const char *key)
{
    return each_key(table, has_name, (void *)key);
}

struct key_search {
    const char *typed;
    const char *nearest;
    int distance;
    struct text *text;
    int listed;
};

static bool keep_nearest(const struct option_spec *option, void *context)
{
    struct key_search *search = context;
    const bool related = strlen(search->typed) > 2 && (strstr(option->name, search->typed) ||
                                                       strstr(search->typed, option->name));
    const int edits = strcasecmp(search->typed, option->name) == 0
                          ? 0
                          : spelling_distance(search->typed, option->name);
    const int distance = related ? MIN(edits, 2) : edits;
    if (distance < search->distance) {
        search->distance = distance;
        search->nearest = option->name;
    }
    return false;
}

static bool list_key(const struct option_spec *option, void *context)
{
    struct key_search *search = context;
    text_printf(search->text, "%s%s", search->listed++ ? ", " : "", option->name);
    return false;
}

static bool holds_key(const struct option_spec *option, void *key)
{
    return option->type == OPTION_GROUP && describe_find(option->table, key);
}

void describe_unknown_key(struct text *text, const struct option_table *table,
                          const struct option_table *root, const char *key)
{
    struct key_search search = {.typed = key, .distance = 3 + (int)strlen(key) / 8, .text = text};
    each_key(table, keep_nearest, &search);
    const struct option_spec *group = table == root ? each_key(root, holds_key, (void *)key) : NULL;
    if (group) {
        text_printf(text, "it belongs in a group, such as %s. ", group->name);
    } else if (describe_find(root, key)) {
        text_add(text, "it belongs at the top level. ");
    } else if (search.nearest) {
        text_printf(text, "did you mean %s? ", search.nearest);
    }
    text_add(text, group || search.nearest || describe_find(root, key) ? "The" : "the");
    text_add(text, " keys here are ");
    each_key(table, list_key, &search);
}

static void describe_choices(struct text *text, const char *const *choices, bool after_another)
{
    for (size_t i = 0; choices && choices[i]; i++) {
        const char *separator = choices[i + 1] ? ", " : " or ";
        text_printf(text, "%s\"%s\"", i > 0 || after_another ? separator : "", choices[i]);
    }
}

static void describe_range(struct text *text, const char *kind, const struct option_spec *option)
{
    text_printf(text, "%s %s", option->odd ? "an odd" : "a", kind);
    if (option->max < DBL_MAX) {
        text_printf(text, " from %.10g to %.10g", option->min, option->max);
    }
}

void describe_allowed(struct text *text, const struct option_spec *option)
{
    switch (option->type) {
    case OPTION_BOOL:
        text_add(text, "true or false");
        break;
    case OPTION_INT:
    case OPTION_PAIR:
        describe_range(text, "whole number", option);
        text_add(text, option->type == OPTION_PAIR ? ", or two as [x, y]" : "");
        break;
    case OPTION_REAL:
        describe_range(text, "number", option);
        describe_choices(text, option->choices, true);
        break;
    case OPTION_CHOICE:
        describe_choices(text, option->choices, false);
        break;
    case OPTION_TEXT:
    case OPTION_PATH:
        text_printf(text, "%s in double quotes, of at most %zu bytes",
                    option->type == OPTION_PATH ? "a path" : "text", option->size - 1);
        break;
    case OPTION_NAME:
        text_printf(text, "a name in double quotes, of 1 to %zu plain letters, digits, _ and -",
                    option->size - 1);
        break;
    case OPTION_GROUP:
    case OPTION_INLINE:
        text_add(text, "a group, as in { key = value; }");
        break;
    case OPTION_MAP:
        text_printf(text, "a group of at most %.0f keys, as in { key = value; }", option->max);
        break;
    case OPTION_LIST:
        text_add(text, "a list, as in ( a, b ), of ");
        if (option->min < option->max) {
            text_printf(text, "%.0f to ", option->min);
        }
        text_printf(text, "%.0f items", option->max);
        break;
    }
}

const struct option_spec *describe_selector(const struct option_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->options[i].type == OPTION_CHOICE) {
            return &table->options[i];
        }
    }
    return NULL;
}

bool describe_applies(const struct option_table *table, const struct option_spec *option,
                      const void *settings)
{
    const struct option_spec *selector = describe_selector(table);
    if (!option->variants || !selector) {
        return true;
    }
    const int choice = *(const int *)((const char *)settings + selector->offset);
    return choice >= 0 && (option->variants >> choice & 1);
}
