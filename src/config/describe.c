#include "config/describe.h"

#include "base/spelling.h"

#include <float.h>
#include <string.h>

// The key after the first `*skip`, counting those within inline tables. NULL past the last.
static const struct option_spec *key_after(const struct option_table *table, int *skip)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        if (option->type == OPTION_INLINE) {
            option = key_after(option->table, skip);
        } else if ((*skip)-- > 0) {
            continue;
        }
        if (option) {
            return option;
        }
    }
    return NULL;
}

const struct option_spec *describe_key(const struct option_table *table, int index)
{
    return key_after(table, &index);
}

const struct option_spec *describe_find(const struct option_table *table, const char *key)
{
    for (int i = 0;; i++) {
        const struct option_spec *option = describe_key(table, i);
        if (!option || strcmp(option->name, key) == 0) {
            return option;
        }
    }
}

enum {
    SUBSTRING_DISTANCE = 2, // edits
    // A key is suggested if it is fewer edits away than this, with more allowed for a long name.
    SUGGESTION_DISTANCE = 3,
    CHARACTERS_PER_EXTRA_EDIT = 8,
};

// The edit distance from the typed name to a key's. If one contains the other, they count as close.
static int key_distance(const char *typed, const char *name)
{
    const bool related = strlen(typed) > 2 && (strstr(name, typed) || strstr(typed, name));
    if (strcasecmp(typed, name) == 0) {
        return 0;
    }
    const int edits = spelling_distance(typed, name);
    if (related) {
        return MIN(edits, SUBSTRING_DISTANCE);
    }
    return edits;
}

void describe_unknown_key(struct text *text, const struct option_table *table,
                          const struct option_table *root, const char *key)
{
    const struct option_spec *option, *nearest = NULL, *group = NULL;
    int least = SUGGESTION_DISTANCE + (int)strlen(key) / CHARACTERS_PER_EXTRA_EDIT;
    for (int i = 0; (option = describe_key(table, i)); i++) {
        if (key_distance(key, option->name) < least) {
            least = key_distance(key, option->name);
            nearest = option;
        }
        if (!group && table == root && option->type == OPTION_GROUP &&
            describe_find(option->table, key)) {
            group = option;
        }
    }
    if (group) {
        text_printf(text, "it belongs in a group, such as %s. The", group->name);
    } else if (describe_find(root, key)) {
        text_add(text, "it belongs at the top level. The");
    } else if (nearest) {
        text_printf(text, "did you mean %s? The", nearest->name);
    } else {
        text_add(text, "the");
    }
    text_add(text, " keys here are ");
    for (int i = 0; (option = describe_key(table, i)); i++) {
        text_printf(text, "%s%s", i > 0 ? ", " : "", option->name);
    }
}

static void describe_choices(struct text *text, const char *const *choices, bool after_another)
{
    for (size_t i = 0; choices && choices[i]; i++) {
        if (i > 0 || after_another) {
            text_add(text, choices[i + 1] ? ", " : " or ");
        }
        text_printf(text, "\"%s\"", choices[i]);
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
        if (option->type == OPTION_PAIR) {
            text_add(text, ", or two as [x, y]");
        }
        break;
    case OPTION_REAL:
        describe_range(text, "number", option);
        describe_choices(text, option->choices, true);
        break;
    case OPTION_LEVEL:
        text_add(text, "a number, or a value's path in double quotes");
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
