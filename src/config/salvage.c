#include "config/salvage.h"

#include "config/lists.h"
#include "config/loader.h"

#include <stdlib.h>
#include <string.h>

// An item has at most one more level of groups, such as a zone's filters. The bound keeps the time
// short for a file that is full of opening braces.
enum { MAX_GROUP_DEPTH = 4 };

// The length of the group that starts here, with both braces, or 0 if it does not end.
static size_t group_length(const char *start, const char *end)
{
    int depth = 0;
    for (const char *c = start; c < end && depth <= MAX_GROUP_DEPTH; c++) {
        if (*c == '{') {
            depth++;
        } else if (*c == '}' && --depth == 0) {
            return c + 1 - start;
        }
    }
    return 0;
}

static bool starts_with(const char *start, const char *end, const char *text)
{
    return (size_t)(end - start) >= strlen(text) && memcmp(start, text, strlen(text)) == 0;
}

// The list whose heading, such as "zones = (", starts here, or NULL.
static const struct option_spec *find_heading(const struct option_table *table, const char *start,
                                              const char *end)
{
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        if (starts_with(start, end, list->name) &&
            starts_with(start + strlen(list->name), end, " = (")) {
            return list;
        }
    }
    return NULL;
}

// What the user has commented out must not come back.
static bool is_comment(const char *line, const char *end)
{
    while (line < end && (*line == ' ' || *line == '\t')) {
        line++;
    }
    return starts_with(line, end, "#") || starts_with(line, end, "//");
}

static bool fits(const struct document *document, const struct option_spec *list,
                 const config_setting_t *item)
{
    json_t *json = document_json(item);
    const bool is_protected = lists_find_protected(list, json);
    json_decref(json);
    return !is_protected && loader_check_value(document, list->item, item, &(struct error){0});
}

// Finds the list that an item belongs to. The last heading is tried first, but it may be that of an
// earlier list if the item's own heading was lost.
static const struct option_spec *find_list(const struct option_table *table,
                                           const struct option_spec *heading,
                                           const struct document *document,
                                           const config_setting_t *item)
{
    if (heading && fits(document, heading, item)) {
        return heading;
    }
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        if (fits(document, list, item)) {
            return list;
        }
    }
    return NULL;
}

// Adds a group to its list, if it is a valid item.
static bool keep_group(const struct option_table *table, const struct option_spec *heading,
                       const char *group, size_t length, json_t *lists)
{
    char *text = NULL;
    if (memchr(group, '\0', length) || asprintf(&text, "item = %.*s", (int)length, group) < 0) {
        return false;
    }
    struct document document;
    document_init(&document, NULL);
    const struct option_spec *list = NULL;
    if (document_parse(&document, text, strlen(text), &(struct error){0})) {
        const config_setting_t *item = config_lookup(&document.tree, "item");
        list = find_list(table, heading, &document, item);
        if (list) {
            json_array_append_new(json_object_get(lists, list->name), document_json(item));
        }
    }
    document_destroy(&document);
    free(text);
    return list != NULL;
}

static void note_lost_name(const char *group, const char *end, json_t *lost)
{
    static const char opening[] = "{ name = \"";
    if (!starts_with(group, end, opening)) {
        return;
    }
    const char *start = group + strlen(opening);
    const char *quote = memchr(start, '"', MIN(end - start, OPTION_NAME_SIZE));
    if (!quote) {
        return;
    }
    char name[OPTION_NAME_SIZE] = "";
    memcpy(name, start, quote - start);
    if (strlen(name) == (size_t)(quote - start) && option_is_name(name)) {
        json_array_append_new(lost, json_string(name));
    }
}

json_t *salvage_lists(const struct option_table *table, const char *bytes, size_t size,
                      json_t *lost)
{
    json_t *lists = lists_empty(table);
    const struct option_spec *heading = NULL;
    const char *end = bytes + size;
    for (const char *c = bytes; c < end; c++) {
        const bool starts_line = c == bytes || c[-1] == '\n';
        if (starts_line && find_heading(table, c, end)) {
            heading = find_heading(table, c, end);
        }
        if (starts_line && is_comment(c, end)) {
            while (c + 1 < end && c[1] != '\n' && c[1] != '\0') {
                c++;
            }
        } else if (*c == '{') {
            const size_t length = group_length(c, end);
            if (length > 0 && keep_group(table, heading, c, length, lists)) {
                c += length - 1;
            } else {
                note_lost_name(c, end, lost);
            }
        }
    }
    return lists;
}
