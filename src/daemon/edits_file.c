#include "daemon/edits_file.h"

#include "config/describe.h"
#include "config/lists.h"
#include "config/loader.h"
#include "config/page_keys.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION = 1 };

// A file that starts with this line must have the last one too. Those of 0.2.0 have neither.
static const char FIRST_LINE[] = "# What was made on camstat's page. Each save rewrites it.";
static const char LAST_LINE[] = "# End of the page's edits.";

static const char LATER_VERSION[] = "this is from a later version of camstat; upgrade";

// Looks at the text itself, since a later version may have a syntax that this one cannot parse.
static bool states_later_version(const char *bytes, size_t size)
{
    static const char key[] = "\nversion = ";
    const char *statement = memmem(bytes, size, key, strlen(key));
    if (!statement) {
        return false;
    }
    const char *value = statement + strlen(key);
    char digits[16] = "";
    memcpy(digits, value, MIN((size_t)(bytes + size - value), sizeof digits - 1));
    char *end = NULL;
    return strtol(digits, &end, 10) > VERSION && *end == ';';
}

static bool report_as_damage(struct error *error)
{
    if (error->code == EX_CONFIG) {
        error->code = EX_DATAERR;
    }
    return false;
}

static bool refuse_key(const struct document *document, const config_setting_t *setting,
                       const char *key, struct error *error)
{
    return document_refuse(
        document, setting, error,
        "`%s` cannot be set here: the page has only lists of named items, such "
        "as zones, with no path, and a few other keys. Set it in the configuration file",
        key);
}

static bool check_list(const struct document *document, const struct option_spec *list,
                       const config_setting_t *items, struct error *error)
{
    for (int i = 0; i < config_setting_length(items); i++) {
        const config_setting_t *item = config_setting_get_elem(items, i);
        json_t *json = document_json(item);
        const char *protected_key = lists_find_protected(list, json);
        json_decref(json);
        if (protected_key) {
            return refuse_key(document, item, protected_key, error);
        }
        if (!loader_check_value(document, list->item, item, error)) {
            return report_as_damage(error);
        }
    }
    return true;
}

static bool check_setting(const struct document *document, const struct option_table *table,
                          const config_setting_t *setting, struct error *error)
{
    const char *key = config_setting_name(setting);
    if (strcmp(key, "version") == 0) {
        if (config_setting_get_float(setting) > VERSION) {
            return document_refuse(document, setting, error, "%s", LATER_VERSION);
        }
        return true;
    }
    const struct option_spec *list = lists_find(table, key);
    if (list && config_setting_is_list(setting)) {
        return check_list(document, list, setting, error);
    }
    const config_setting_t *protected_key = page_keys_find_protected(table, setting);
    if (!protected_key) {
        if (!loader_check_value(document, describe_find(table, key), setting, error)) {
            return report_as_damage(error);
        }
        return true;
    }
    refuse_key(document, protected_key, config_setting_name(protected_key), error);
    if (list || !describe_find(table, key)) {
        return report_as_damage(error);
    }
    return false;
}

bool edits_file_parse(struct document *document, const struct option_table *table,
                      const char *bytes, size_t size, struct error *error)
{
    if (document->path && states_later_version(bytes, size)) {
        return error_set(error, EX_CONFIG, "%s: %s", document->path, LATER_VERSION);
    }
    if (!document_parse(document, bytes, size, error)) {
        return report_as_damage(error);
    }
    const config_setting_t *root = config_root_setting(&document->tree);
    for (int i = 0; i < config_setting_length(root); i++) {
        if (!check_setting(document, table, config_setting_get_elem(root, i), error)) {
            return false;
        }
    }
    return true;
}

bool edits_file_is_cut_short(const char *bytes, size_t size)
{
    const bool has_first_line = memcmp(bytes, FIRST_LINE, MIN(size, strlen(FIRST_LINE))) == 0;
    return has_first_line && !memmem(bytes, size, LAST_LINE, strlen(LAST_LINE));
}

char *edits_file_wrap(const char *lists_text)
{
    char *text = NULL;
    if (asprintf(&text, "%s\nversion = %d;\n\n%s\n%s\n", FIRST_LINE, VERSION, lists_text,
                 LAST_LINE) < 0) {
        return NULL;
    }
    return text;
}
