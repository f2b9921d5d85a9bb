#include "config/forms.h"

#include "config/describe.h"
#include "config/lists.h"
#include "config/page_keys.h"

#include <float.h>

static const char *const type_names[] = {
    [OPTION_BOOL] = "bool",   [OPTION_INT] = "int",   [OPTION_REAL] = "real",
    [OPTION_LEVEL] = "level", [OPTION_PAIR] = "pair", [OPTION_CHOICE] = "choice",
    [OPTION_TEXT] = "text",   [OPTION_NAME] = "name", [OPTION_GROUP] = "group",
    [OPTION_LIST] = "list",   [OPTION_MAP] = "map",
};

static json_t *describe_field(const struct option_spec *option);

// The choices that an option is for.
static json_t *describe_variants(const struct option_spec *option,
                                 const struct option_spec *selector)
{
    json_t *variants = json_array();
    for (int i = 0; selector->choices[i]; i++) {
        if (option->variants >> i & 1) {
            json_array_append_new(variants, json_string(selector->choices[i]));
        }
    }
    return variants;
}

static json_t *describe_fields(const struct option_table *table)
{
    json_t *fields = json_array();
    const struct option_spec *selector = describe_selector(table);
    const struct option_spec *option;
    for (int i = 0; (option = describe_key(table, i)); i++) {
        if (lists_is_protected(option)) {
            continue;
        }
        json_t *field = describe_field(option);
        if (option->variants && selector) {
            json_object_set_new(field, "variants", describe_variants(option, selector));
        }
        json_array_append_new(fields, field);
    }
    return fields;
}

// Returns NULL if the option has no default.
static json_t *describe_default(const struct option_spec *option)
{
    switch (option->type) {
    case OPTION_BOOL:
        return json_boolean(option->initial != 0);
    case OPTION_INT:
    case OPTION_REAL:
    case OPTION_PAIR:
        if (option->initial >= option->min && option->initial <= option->max) {
            return json_from_number(option->initial);
        }
        return NULL;
    case OPTION_CHOICE:
        if (option->initial >= 0) {
            return json_string(option->choices[(int)option->initial]);
        }
        return NULL;
    default:
        return json_string(option->text);
    }
}

static json_t *describe_field(const struct option_spec *option)
{
    json_t *field =
        json_pack("{ss ss* ss* so*}", "type", type_names[option->type], "key", option->name, "help",
                  option->help, "default", describe_default(option));
    if (option->required) {
        json_object_set_new(field, "required", json_true());
    }
    if (option->in_seconds) {
        json_object_set_new(field, "seconds", json_true());
    }
    const bool has_range = (option->max > option->min || option->item) && option->max < DBL_MAX;
    if (has_range) {
        json_object_set_new(field, "min", json_from_number(option->min));
        json_object_set_new(field, "max", json_from_number(option->max));
    }
    if (option->type == OPTION_TEXT || option->type == OPTION_NAME) {
        json_object_set_new(field, "length", json_integer((json_int_t)option->size - 1));
    }
    if (option->choices) {
        json_t *choices = json_array();
        for (int i = 0; option->choices[i]; i++) {
            json_array_append_new(choices, json_string(option->choices[i]));
        }
        json_object_set_new(field, "choices", choices);
    }
    if (option->item) {
        json_object_set_new(field, "item", describe_field(option->item));
    }
    if (option->table) {
        json_object_set_new(field, "fields", describe_fields(option->table));
    }
    return field;
}

json_t *forms_describe(const struct option_table *table)
{
    json_t *forms = json_array();
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        json_array_append_new(forms, describe_field(list));
    }
    return forms;
}

json_t *forms_describe_keys(const struct option_table *table)
{
    json_t *forms = json_array();
    struct page_key key;
    for (int i = 0; page_keys_at(table, i, &key); i++) {
        json_t *field = describe_field(key.option);
        json_object_set_new(field, "key", json_string(key.path));
        json_array_append_new(forms, field);
    }
    return forms;
}
