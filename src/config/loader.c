#include "config/loader.h"

#include "config/describe.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct loader {
    const struct document *document;
    const struct option_table *root;
    struct error *error;
    bool secret; // the value being read must not be quoted
};

// Starts a message with the setting's full key, as in "zones[0].name".
static void put_key(struct text *text, const config_setting_t *setting)
{
    if (config_setting_is_root(setting)) {
        return;
    }
    put_key(text, config_setting_parent(setting));
    if (config_setting_name(setting)) {
        if (text->length > 0) {
            text_add(text, ".");
        }
        text_add(text, config_setting_name(setting));
    } else {
        text_printf(text, "[%d]", config_setting_index(setting));
    }
}

static const char *string_of(const config_setting_t *setting)
{
    if (config_setting_type(setting) != CONFIG_TYPE_STRING) {
        return NULL;
    }
    const char *string = config_setting_get_string(setting);
    return string ? string : "";
}

static void put_found(struct text *text, const config_setting_t *setting)
{
    if (string_of(setting)) {
        text_printf(text, "the text \"%.80s\"", string_of(setting));
    } else if (config_setting_is_number(setting)) {
        text_printf(text, "%.15g", config_setting_get_float(setting));
    } else if (config_setting_is_aggregate(setting)) {
        text_printf(text, "a %s of %d", config_setting_is_list(setting) ? "list" : "group",
                    config_setting_length(setting));
    } else {
        text_add(text, config_setting_get_bool(setting) ? "true" : "false");
    }
}

static bool refuse_value(const struct loader *loader, const struct option_spec *option,
                         const config_setting_t *setting)
{
    char buffer[sizeof loader->error->message];
    struct text text = text_over(buffer, sizeof buffer);
    put_key(&text, setting);
    text_add(&text, " must be ");
    describe_allowed(&text, option);
    if (!loader->secret) {
        text_add(&text, ", not ");
        put_found(&text, setting);
    }
    if (option->item && option->item->type == OPTION_REAL &&
        config_setting_length(setting) > option->max) {
        text_add(&text, "; decimals take a point, not a comma");
    }
    return document_refuse(loader->document, setting, loader->error, "%s", buffer);
}

bool loader_refuse(const struct document *document, const config_setting_t *group,
                   const struct option_problem *problem, struct error *error)
{
    char buffer[sizeof error->message];
    struct text text = text_over(buffer, sizeof buffer);
    put_key(&text, group);
    if (text.length > 0 && problem->key[0]) {
        text_add(&text, ".");
    }
    // libconfig's "zones.[2]" is shown as "zones[2]".
    for (const char *c = problem->key; *c; c++) {
        if (c[0] != '.' || c[1] != '[') {
            text_bytes(&text, c, 1);
        }
    }
    return document_refuse(document, document_nearest(group, problem->key), error, "%s%s%s", buffer,
                           text.length ? ": " : "", problem->message);
}

// --- Single values. Each returns false for one that the option does not allow.

static int find_choice(const struct option_spec *option, const char *word)
{
    for (int i = 0; word && option->choices && option->choices[i]; i++) {
        if (strcasecmp(option->choices[i], word) == 0) {
            return i;
        }
    }
    return -1;
}

static bool read_real(const struct option_spec *option, const config_setting_t *setting,
                      double *real)
{
    const int choice = find_choice(option, string_of(setting));
    if (choice >= 0) {
        *real = -1 - choice;
        return true;
    }
    *real = NAN;
    if (config_setting_is_number(setting)) {
        *real = config_setting_get_float(setting);
    }
    return *real >= option->min && *real <= option->max;
}

static bool read_int(const struct option_spec *option, const config_setting_t *setting, int *whole)
{
    double real = 0;
    if (!read_real(option, setting, &real) || real != floor(real)) {
        return false;
    }
    *whole = (int)real;
    return !option->odd || *whole % 2 != 0;
}

static bool read_pair(const struct option_spec *option, const config_setting_t *setting, int *pair)
{
    if (!config_setting_is_list(setting)) {
        return read_int(option, setting, &pair[0]) && read_int(option, setting, &pair[1]);
    }
    return config_setting_length(setting) == 2 &&
           read_int(option, config_setting_get_elem(setting, 0), &pair[0]) &&
           read_int(option, config_setting_get_elem(setting, 1), &pair[1]);
}

static bool allows_characters(const struct option_spec *option, const char *string)
{
    if (option->type == OPTION_NAME) {
        return option_is_name(string);
    }
    for (const char *c = string; option->type == OPTION_PATH && *c; c++) {
        if (iscntrl((unsigned char)*c)) {
            return false;
        }
    }
    return true;
}

static bool read_text(const struct option_spec *option, const config_setting_t *setting, char *text)
{
    const char *string = string_of(setting);
    const char *assignment = config_setting_get_hook(setting);
    if (!string && assignment && config_setting_is_scalar(setting)) {
        string = strchr(assignment, '=') + 1; // `--set name=007` means those three characters
    }
    if (!string || strlen(string) >= option->size || !allows_characters(option, string)) {
        return false;
    }
    strncpy(text, string, option->size); // the zero padding lets settings be compared with memcmp()
    return true;
}

static bool read_level(const struct option_spec *option, const config_setting_t *setting,
                       struct option_level *level)
{
    const struct option_spec path = {.type = OPTION_TEXT, .size = sizeof level->path};
    level->number = 0;
    if (!string_of(setting)) {
        return read_real(option, setting, &level->number);
    }
    return read_text(&path, setting, level->path) && isalpha((unsigned char)level->path[0]);
}

// --- Lists and groups.

static bool read_value(struct loader loader, const struct option_spec *option,
                       const config_setting_t *setting, void *owner);

static bool read_items(const struct loader *loader, const struct option_spec *option,
                       const config_setting_t *setting, void *list)
{
    const bool map = option->type == OPTION_MAP;
    const int count = config_setting_length(setting);
    if (config_setting_type(setting) != (map ? CONFIG_TYPE_GROUP : CONFIG_TYPE_LIST) ||
        count < option->min || count > option->max) {
        return refuse_value(loader, option, setting);
    }
    *(int *)list = count;
    for (int i = 0; i < count; i++) {
        const config_setting_t *element = config_setting_get_elem(setting, i);
        char *item = (char *)list + option->items_offset + i * option->item_size;
        option_reset(option->item, item);
        if (map && snprintf(item, OPTION_NAME_SIZE, "%s", config_setting_name(element)) >=
                       OPTION_NAME_SIZE) {
            return document_refuse(loader->document, element, loader->error,
                                   "a key has at most %d characters", OPTION_NAME_SIZE - 1);
        }
        if (!read_value(*loader, option->item, element, item)) {
            return false;
        }
    }
    return true;
}

// Two variants may each have an option of the same name.
static bool key_applies(const struct option_table *table, const char *key, const void *settings)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        if (option->type != OPTION_INLINE && strcmp(option->name, key) == 0 &&
            describe_applies(table, option, settings)) {
            return true;
        }
    }
    return false;
}

static bool read_key(const struct loader *loader, const struct option_table *table,
                     const struct option_spec *option, const config_setting_t *group,
                     void *settings)
{
    const config_setting_t *setting = config_setting_get_member(group, option->name);
    struct option_problem problem;
    if (!describe_applies(table, option, settings)) {
        if (!setting || key_applies(table, option->name, settings)) {
            return true;
        }
        const struct option_spec *selector = describe_selector(table);
        const int choice = *(int *)((char *)settings + selector->offset);
        option_refuse(&problem, option->name, "it does not apply where %s is \"%s\"; remove it",
                      selector->name, choice >= 0 ? selector->choices[choice] : "");
    } else if (setting) {
        return read_value(*loader, option, setting, settings);
    } else if (option->required) {
        char allowed[256];
        struct text text = text_over(allowed, sizeof allowed);
        describe_allowed(&text, option);
        option_refuse(&problem, option->name, "it is missing; give %s", allowed);
    } else {
        return true;
    }
    return loader_refuse(loader->document, group, &problem, loader->error);
}

static bool read_keys(const struct loader *loader, const struct option_table *table,
                      const config_setting_t *group, void *settings)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct option_spec *option = &table->options[i];
        bool read = false;
        if (option->type == OPTION_INLINE) {
            read = read_keys(loader, option->table, group, (char *)settings + option->offset);
        } else {
            read = read_key(loader, table, option, group, settings);
        }
        if (!read) {
            return false;
        }
    }
    struct option_problem problem;
    if (table->check && !table->check(settings, &problem)) {
        return loader_refuse(loader->document, group, &problem, loader->error);
    }
    return true;
}

static bool read_group(const struct loader *loader, const struct option_table *table,
                       const config_setting_t *group, void *settings)
{
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *setting = config_setting_get_elem(group, i);
        if (!describe_find(table, config_setting_name(setting))) {
            char buffer[sizeof loader->error->message];
            struct text text = text_over(buffer, sizeof buffer);
            put_key(&text, setting);
            text_add(&text, " is an unknown key; ");
            describe_unknown_key(&text, table, loader->root, config_setting_name(setting));
            return document_refuse(loader->document, setting, loader->error, "%s", buffer);
        }
    }
    return read_keys(loader, table, group, settings);
}

static bool read_value(struct loader loader, const struct option_spec *option,
                       const config_setting_t *setting, void *owner)
{
    void *member = (char *)owner + option->offset;
    const bool is_address = string_of(setting) && strstr(string_of(setting), "://");
    if (option->secret || is_address) {
        loader.secret = true;
    }
    bool allowed = false;
    switch (option->type) {
    case OPTION_BOOL:
        allowed = config_setting_type(setting) == CONFIG_TYPE_BOOL;
        *(bool *)member = config_setting_get_bool(setting);
        break;
    case OPTION_INT:
        allowed = read_int(option, setting, member);
        break;
    case OPTION_REAL:
        allowed = read_real(option, setting, member);
        break;
    case OPTION_LEVEL:
        allowed = read_level(option, setting, member);
        break;
    case OPTION_PAIR:
        allowed = read_pair(option, setting, member);
        break;
    case OPTION_CHOICE:
        *(int *)member = find_choice(option, string_of(setting));
        allowed = *(int *)member >= 0;
        break;
    case OPTION_TEXT:
    case OPTION_NAME:
        allowed = read_text(option, setting, member);
        break;
    case OPTION_PATH:
        allowed = read_text(option, setting, member);
        if (allowed && find_choice(option, member) < 0) { // its choices are words, not paths
            return document_anchor(loader.document, setting, member, option->size, loader.error);
        }
        break;
    case OPTION_GROUP:
    case OPTION_INLINE:
        if (config_setting_is_group(setting)) {
            return read_group(&loader, option->table, setting, member);
        }
        loader.secret = true; // the value may have been meant for a secret key in the group
        break;
    case OPTION_LIST:
    case OPTION_MAP:
        return read_items(&loader, option, setting, member);
    }
    if (!allowed) {
        return refuse_value(&loader, option, setting);
    }
    return true;
}

bool loader_fill(const struct document *document, const struct option_table *table, void *settings,
                 struct error *error)
{
    option_table_reset(table, settings);
    const struct loader loader = {.document = document, .root = table, .error = error};
    return read_group(&loader, table, config_root_setting(&document->tree), settings);
}

bool loader_check_value(const struct document *document, const struct option_spec *option,
                        const config_setting_t *setting, struct error *error)
{
    void *settings = calloc(1, option->offset + option->size);
    if (!settings) {
        return error_no_memory(error);
    }
    option_reset(option, settings);
    const struct loader loader = {.document = document, .root = option->table, .error = error};
    const bool allowed = read_value(loader, option, setting, settings);
    free(settings);
    return allowed;
}
