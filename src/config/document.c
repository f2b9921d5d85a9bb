#include "config/document.h"

#include "base/encoding.h"
#include "base/secrets.h"
#include "base/url.h"
#include "config/normalize.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_SIZE = 128 };

void document_init(struct document *document, const char *path)
{
    config_init(&document->tree);
    document->path = path;
    document->refused = NULL;
}

void document_destroy(struct document *document)
{
    config_destroy(&document->tree);
}

static void note_secrets(const config_setting_t *setting)
{
    const char *string = config_setting_get_string(setting);
    if (string) {
        secrets_note(string);
    }
    for (int i = 0; i < config_setting_length(setting); i++) {
        note_secrets(config_setting_get_elem(setting, i));
    }
}

static bool parse_text(config_t *tree, const char *text, struct syntax_fault *fault)
{
    char *normalized = NULL;
    size_t size = 0;
    *fault = (struct syntax_fault){1, "memory is short"};
    FILE *out = open_memstream(&normalized, &size);
    if (!out) {
        return false;
    }
    bool parsed = normalize_text(text, out, fault);
    if (fclose(out) != 0) {
        parsed = false;
    }
    if (parsed && !config_read_string(tree, normalized)) {
        *fault = (struct syntax_fault){config_error_line(tree), config_error_text(tree)};
        if (strstr(fault->cause, "duplicate")) {
            fault->cause = "duplicate key: it was given above too; keep one, or merge the groups";
        }
        parsed = false;
    }
    free(normalized);
    if (parsed) {
        note_secrets(config_root_setting(tree));
    }
    return parsed;
}

bool document_parse(struct document *document, const char *bytes, size_t size, struct error *error)
{
    char *text = encoding_to_utf8(bytes, size);
    struct syntax_fault fault = {1, "this is not plain text, or is UTF-16; save it as UTF-8"};
    const bool parsed = text && parse_text(&document->tree, text, &fault);
    free(text);
    if (!parsed) {
        const char *name = document->path ? document->path : "the text";
        return error_set(error, EX_CONFIG, "%s:%d: %s", name, fault.line, fault.cause);
    }
    return true;
}

// Takes the next step of a path, in which "a.[2].b", "a[2].b" and "a.2.b" are the same.
static bool next_step(const char **path, char step[KEY_SIZE])
{
    *path += strspn(*path, ".[] ");
    const size_t length = strcspn(*path, ".[] =");
    snprintf(step, KEY_SIZE, "%.*s", (int)length, *path);
    *path += length;
    return length > 0;
}

static config_setting_t *child(const config_setting_t *parent, const char *step)
{
    if (!config_setting_is_list(parent)) {
        return config_setting_get_member(parent, step);
    }
    char *end = NULL;
    const long index = strtol(step, &end, 10);
    if (*end || index < 0 || index >= config_setting_length(parent)) {
        return NULL;
    }
    return config_setting_get_elem(parent, index);
}

const config_setting_t *document_nearest(const config_setting_t *group, const char *path)
{
    for (char step[KEY_SIZE]; next_step(&path, step) && child(group, step);) {
        group = child(group, step);
    }
    return group;
}

// Returns NULL if the parent cannot take a setting of this name. `file`, if not NULL, is where the
// value was read.
static config_setting_t *add_copy(config_setting_t *parent, const char *name,
                                  const config_setting_t *value, const char *file)
{
    config_setting_t *copy = config_setting_add(parent, name, config_setting_type(value));
    if (!copy) {
        return NULL;
    }
    if (value->file) {
        file = value->file;
    }
    copy->file = file;
    copy->line = file ? value->line : 0;
    config_setting_set_hook(copy, config_setting_get_hook(value));
    switch (config_setting_type(value)) {
    case CONFIG_TYPE_FLOAT:
        config_setting_set_float(copy, config_setting_get_float(value));
        break;
    case CONFIG_TYPE_BOOL:
        config_setting_set_bool(copy, config_setting_get_bool(value));
        break;
    case CONFIG_TYPE_STRING:
        config_setting_set_string(copy, config_setting_get_string(value));
        break;
    default:
        for (int i = 0; i < config_setting_length(value); i++) {
            const config_setting_t *item = config_setting_get_elem(value, i);
            add_copy(copy, config_setting_name(item), item, file);
        }
    }
    return copy;
}

static void merge_group(config_setting_t *group, const config_setting_t *later, const char *file)
{
    for (int i = 0; i < config_setting_length(later); i++) {
        const config_setting_t *setting = config_setting_get_elem(later, i);
        const char *key = config_setting_name(setting);
        config_setting_t *earlier = child(group, key);
        if (earlier && config_setting_is_group(earlier) && config_setting_is_group(setting)) {
            merge_group(earlier, setting, file);
            continue;
        }
        if (earlier) {
            config_setting_remove_elem(group, config_setting_index(earlier));
        }
        add_copy(group, key, setting, file);
    }
}

void document_merge(struct document *document, const struct document *later)
{
    merge_group(config_root_setting(&document->tree), config_root_setting(&later->tree),
                later->path);
}

// Returns what is wrong with the key, or NULL.
static const char *set_at_path(config_setting_t *parent, const char *assignment,
                               const config_setting_t *value)
{
    const char *path = assignment;
    char step[KEY_SIZE];
    next_step(&path, step);
    for (char next[KEY_SIZE]; next_step(&path, next); memcpy(step, next, sizeof step)) {
        config_setting_t *inner = child(parent, step);
        if (!inner && config_setting_is_group(parent)) {
            inner = config_setting_add(parent, step, CONFIG_TYPE_GROUP);
            if (inner) {
                config_setting_set_hook(inner, (void *)assignment);
            }
        }
        if (!inner) {
            return "there is no such group or item; items count from 0";
        }
        parent = inner;
    }
    if (!config_setting_is_group(parent) || !isalpha((unsigned char)step[0])) {
        return "this is not the key of a group; set a list as a whole";
    }
    if (child(parent, step)) {
        config_setting_remove_elem(parent, config_setting_index(child(parent, step)));
    }
    config_setting_t *setting = add_copy(parent, step, value, NULL);
    if (!setting) {
        return "a key holds only letters, digits and _";
    }
    config_setting_set_hook(setting, (void *)assignment);
    return NULL;
}

// Leaves the value as the tree's only setting, or returns what is wrong with it.
static const char *parse_value(config_t *tree, const char *value)
{
    char *text = NULL;
    if (asprintf(&text, "value = %s", value) < 0) {
        return "memory is short";
    }
    struct syntax_fault fault = {0};
    const bool parsed = parse_text(tree, text, &fault);
    free(text);
    if (parsed && config_setting_length(config_root_setting(tree)) == 1) {
        return NULL;
    }
    if (*value && strchr("\"([{", *value)) {
        return parsed ? "give one setting to each --set" : fault.cause;
    }
    secrets_note(value);
    config_destroy(tree);
    config_init(tree);
    config_setting_set_string(
        config_setting_add(config_root_setting(tree), "value", CONFIG_TYPE_STRING), value);
    return NULL;
}

// Names the key alone: the value may be a secret.
static bool refuse_override(const char *assignment, const char *cause, struct error *error)
{
    return error_set(error, EX_CONFIG, "--set %.*s: %s", (int)strcspn(assignment, "="), assignment,
                     cause);
}

bool document_override(struct document *document, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment) {
        return error_set(error, EX_USAGE, "--set takes KEY=VALUE, as in --set edges.sigma=3");
    }
    config_t value;
    config_init(&value);
    const char *cause = parse_value(&value, equals + 1 + strspn(equals + 1, " "));
    if (!cause) {
        cause = set_at_path(config_root_setting(&document->tree), assignment,
                            config_setting_get_elem(config_root_setting(&value), 0));
    }
    config_destroy(&value);
    if (cause) {
        return refuse_override(assignment, cause, error);
    }
    return true;
}

static config_setting_t *find_or_add_list(struct document *document, const char *key)
{
    config_setting_t *root = config_root_setting(&document->tree);
    config_setting_t *list = child(root, key);
    if (!list) {
        list = config_setting_add(root, key, CONFIG_TYPE_LIST);
    }
    return list;
}

void document_append(struct document *document, const char *key, const struct document *other,
                     const config_setting_t *item)
{
    add_copy(find_or_add_list(document, key), NULL, item, other->path);
}

static int type_for_json(const json_t *value)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return CONFIG_TYPE_GROUP;
    case JSON_ARRAY:
        return CONFIG_TYPE_LIST;
    case JSON_STRING:
        return CONFIG_TYPE_STRING;
    case JSON_TRUE:
    case JSON_FALSE:
        return CONFIG_TYPE_BOOL;
    default:
        return CONFIG_TYPE_FLOAT;
    }
}

static bool add_json(config_setting_t *parent, const char *name, json_t *value)
{
    if (json_is_null(value) || json_object_size(value) > NORMALIZE_MAX_KEYS) {
        return false;
    }
    config_setting_t *setting = config_setting_add(parent, name, type_for_json(value));
    if (!setting) {
        return false;
    }
    if (json_is_string(value)) {
        return config_setting_set_string(setting, json_string_value(value));
    }
    if (json_is_boolean(value)) {
        return config_setting_set_bool(setting, json_is_true(value));
    }
    if (json_is_number(value)) {
        return config_setting_set_float(setting, json_number_value(value));
    }
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member) {
        if (!add_json(setting, key, member)) {
            return false;
        }
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (!add_json(setting, NULL, json_array_get(value, i))) {
            return false;
        }
    }
    return true;
}

bool document_append_json(struct document *document, const char *key, json_t *item)
{
    return add_json(find_or_add_list(document, key), NULL, item);
}

void document_add(struct document *document, const config_setting_t *setting)
{
    add_copy(config_root_setting(&document->tree), config_setting_name(setting), setting,
             setting->file);
}

bool document_add_json(struct document *document, const char *group, const char *key, json_t *value)
{
    config_setting_t *root = config_root_setting(&document->tree);
    config_setting_t *parent = child(root, group);
    if (!parent) {
        parent = config_setting_add(root, group, CONFIG_TYPE_GROUP);
    }
    return add_json(parent, key, value);
}

json_t *document_json(const config_setting_t *setting)
{
    switch (config_setting_type(setting)) {
    case CONFIG_TYPE_FLOAT:
        return json_from_number(config_setting_get_float(setting));
    case CONFIG_TYPE_BOOL:
        return json_boolean(config_setting_get_bool(setting));
    case CONFIG_TYPE_STRING:
        return json_from_text(config_setting_get_string(setting));
    default:
        break;
    }
    json_t *json = config_setting_is_group(setting) ? json_object() : json_array();
    for (int i = 0; i < config_setting_length(setting); i++) {
        const config_setting_t *item = config_setting_get_elem(setting, i);
        if (config_setting_is_group(setting)) {
            json_object_set_new(json, config_setting_name(item), document_json(item));
        } else {
            json_array_append_new(json, document_json(item));
        }
    }
    return json;
}

// The override that made a setting or what holds it, or NULL if it is from a file.
static const char *override_of(const config_setting_t *setting)
{
    for (; setting; setting = config_setting_parent(setting)) {
        if (config_setting_get_hook(setting)) {
            return config_setting_get_hook(setting);
        }
        if (setting->file) {
            break;
        }
    }
    return NULL;
}

const char *document_file_of(const struct document *document, const config_setting_t *setting)
{
    return setting->file ? setting->file : document->path;
}

bool document_refuse(const struct document *document, const config_setting_t *setting,
                     struct error *error, const char *format, ...)
{
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    if (document->refused) {
        *document->refused = setting;
    }
    const char *assignment = override_of(setting);
    if (assignment) {
        return refuse_override(assignment, message, error);
    }
    const char *file = document_file_of(document, setting);
    if (config_setting_is_root(setting) || !file || setting->line == 0) {
        return error_set(error, EX_CONFIG, "%s", message);
    }
    return error_set(error, EX_CONFIG, "%s:%u: %s", file, setting->line, message);
}

bool document_anchor(const struct document *document, const config_setting_t *setting, char *path,
                     size_t size, struct error *error)
{
    if (!*path || *path == '/' || url_is(path)) {
        return true;
    }
    char file[PATH_MAX] = "";
    char folder[PATH_MAX];
    if (document_file_of(document, setting) && !override_of(setting)) {
        snprintf(file, sizeof file, "%s", document_file_of(document, setting));
    }
    if (!realpath(dirname(file), folder)) {
        return document_refuse(document, setting, error,
                               "cannot find the folder that this path starts from: %s",
                               strerror(errno));
    }
    if ((size_t)snprintf(file, sizeof file, "%s/%s", folder[1] ? folder : "", path) >= size) {
        return document_refuse(document, setting, error,
                               "with its folder, this path is longer than %zu bytes", size - 1);
    }
    strncpy(path, file, size);
    return true;
}
