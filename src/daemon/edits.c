#include "daemon/edits.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "config/forms.h"
#include "config/lists.h"
#include "config/page_keys.h"
#include "config/salvage.h"
#include "daemon/edits_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LOST_NAMES = 8 }; // that a notice spells out

// Damaged text may have a NUL in it, or no bytes at all. NULL if memory is short.
static char *copy_bytes(const char *bytes, size_t size)
{
    char *copy = malloc(size + 1);
    if (copy) {
        memcpy(copy, bytes, size);
    }
    return copy;
}

// Takes ownership of the text, which may be NULL if memory was short.
static bool set_text(struct edits *edits, char *text, struct error *error)
{
    if (!text) {
        return error_no_memory(error);
    }
    free(edits->text);
    edits->text = text;
    edits->size = strlen(text);
    if (edits->size > DOCUMENT_MAX_BYTES) {
        return error_set(error, EX_CONFIG,
                         EDITS_FILE " has room for 1 MiB; use fewer corners, or move some zones to "
                                    "the configuration file");
    }
    return true;
}

bool edits_read(struct edits *edits, const char *folder, const struct edit *edit,
                struct error *error)
{
    edits->edit = edit;
    if (!folder[0]) {
        return true;
    }
    snprintf(edits->path, sizeof edits->path, "%s/" EDITS_FILE, folder);
    char *bytes = malloc(DOCUMENT_MAX_BYTES);
    if (!bytes) {
        return error_no_memory(error);
    }
    const ssize_t size = file_read(edits->path, bytes, DOCUMENT_MAX_BYTES);
    const int cause = errno;
    if (size >= 0) {
        edits->found = copy_bytes(bytes, size);
        edits->found_size = size;
        free(bytes);
        if (!edits->found) {
            return error_no_memory(error);
        }
        return true;
    }
    free(bytes);
    if (cause != ENOENT && cause != ENOTDIR && access(edits->path, F_OK) == 0) {
        return error_set(error, EX_NOINPUT,
                         "cannot read %s, which holds what was made on the page: %s; let this "
                         "user read it",
                         edits->path, strerror(cause));
    }
    return true;
}

// --- Lists of the page's items, as config/lists.h describes them.

static json_t *lists_of(const struct document *own, const struct option_table *table)
{
    json_t *lists = lists_empty(table);
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        const config_setting_t *items = config_lookup(&own->tree, list->name);
        if (items) {
            json_object_set_new(lists, list->name, document_json(items));
        }
    }
    json_object_set_new(lists, "keys", page_keys_of(table, own));
    return lists;
}

static char *file_text_of(const json_t *lists, const struct option_table *table)
{
    char *lists_text = lists_to_text(table, lists);
    char *text = lists_text ? edits_file_wrap(lists_text) : NULL;
    free(lists_text);
    return text;
}

static void hash_lists(const json_t *lists, char revision[EDITS_REVISION_SIZE])
{
    char *text = json_dumps(lists, JSON_COMPACT);
    const uint64_t hash = text ? hash_bytes(HASH_START, text, strlen(text)) : 0;
    snprintf(revision, EDITS_REVISION_SIZE, "%016" PRIx64, hash);
    free(text);
}

static bool is_taken_over(const struct setup *setup, const struct option_spec *list,
                          const json_t *item)
{
    const int index = lists_item_index(setup_items(setup, list), lists_item_name(item));
    return index >= 0 && index < setup_fixed_count(setup, list);
}

// Adds the keys that the configuration file has not taken over. Returns how many it has taken over.
static int add_keys(struct setup *setup, json_t *keys)
{
    int taken_over = 0;
    const char *path;
    json_t *value;
    json_object_foreach (keys, path, value) {
        if (json_object_get(setup->fixed_keys, path)) {
            taken_over++;
        } else {
            json_object_set(setup->keys, path, value);
        }
    }
    return taken_over;
}

// Appends the items that the configuration file has not taken over, and returns how many were
// appended.
static int add_to_setup(struct setup *setup, const json_t *lists, const struct option_table *table)
{
    int count = 0;
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        const json_t *items = json_object_get(lists, list->name);
        for (size_t at = 0; at < json_array_size(items); at++) {
            if (!is_taken_over(setup, list, json_array_get(items, at))) {
                json_array_append(setup_items(setup, list), json_array_get(items, at));
                count++;
            }
        }
    }
    return count;
}

// --- A damaged file.

static void describe_loss(struct edits *edits, int kept, const json_t *lost_names)
{
    struct text text = text_over(edits->loss, sizeof edits->loss);
    text_printf(&text, "%d of its items could be kept, and whatever else it held is lost", kept);
    const size_t count = json_array_size(lost_names);
    for (size_t i = 0; i < MIN(count, MAX_LOST_NAMES); i++) {
        text_add(&text, i == 0 ? ", including " : ", ");
        text_printf(&text, "%.32s", json_string_value(json_array_get(lost_names, i)));
    }
    if (count > MAX_LOST_NAMES) {
        text_printf(&text, " and %zu more", count - MAX_LOST_NAMES);
    }
}

// Sets the text to a valid file with every item that can still be read and does not depend on a
// lost one.
static bool salvage(struct edits *edits, const struct option_table *table, struct error *error)
{
    struct setup *trial = setup_copy(edits->setup);
    if (!trial) {
        return error_no_memory(error);
    }
    json_t *lost_names = json_array();
    json_t *removed = json_array();
    json_t *readable = salvage_lists(table, edits->found, edits->found_size, lost_names);
    const int count = add_to_setup(trial, readable, table);
    // Any fault that pruning cannot remove is in the configuration file, and is reported later with
    // its line.
    setup_prune(trial, removed, &(struct error){0});
    for (size_t i = 0; i < json_array_size(removed); i++) {
        json_array_append(lost_names, json_object_get(json_array_get(removed, i), "name"));
    }
    describe_loss(edits, count - (int)json_array_size(removed), lost_names);

    json_t *kept = setup_own_lists(trial);
    const bool salvaged = set_text(edits, file_text_of(kept, table), error);
    json_decref(kept);
    json_decref(readable);
    json_decref(removed);
    json_decref(lost_names);
    setup_free(trial);
    return salvaged;
}

// Reads the file into an empty document: all of it, or what damage has left.
static bool parse_found(struct edits *edits, const struct option_table *table, struct document *own,
                        struct error *error)
{
    if (!edits->found) {
        return true;
    }
    struct error damage;
    if (edits_file_parse(own, table, edits->found, edits->found_size, &damage)) {
        if (!edits_file_is_cut_short(edits->found, edits->found_size)) {
            return true;
        }
        error_set(&damage, EX_DATAERR, "%s: its end is missing", edits->path);
    }
    if (damage.code != EX_DATAERR) {
        *error = damage;
        return false;
    }
    if (!salvage(edits, table, error)) {
        return false;
    }
    log_warning("the page's edits are damaged (%s); %s", damage.message, edits->loss);
    document_destroy(own);
    document_init(own, NULL);
    return edits_file_parse(own, table, edits->text, edits->size, error);
}

// --- An edit.

// Whether the edit is based on the stored file. The page may have seen it before or after the
// removal of the items that the configuration file took over, so both revisions are accepted.
static bool edit_is_current(const struct edits *edits, const json_t *stored,
                            const struct option_table *table)
{
    struct setup *merged = setup_copy(edits->setup);
    if (!merged) {
        return false;
    }
    add_to_setup(merged, stored, table);
    add_keys(merged, json_object_get(stored, "keys"));
    json_t *remaining = setup_own_lists(merged);
    char before[EDITS_REVISION_SIZE], after[EDITS_REVISION_SIZE];
    hash_lists(stored, before);
    hash_lists(remaining, after);
    json_decref(remaining);
    setup_free(merged);
    return strcmp(edits->edit->revision, before) == 0 || strcmp(edits->edit->revision, after) == 0;
}

// The configuration file's item replaces an unchanged item of the same name, as when the export has
// just been pasted there. An item that the edit adds or changes is refused instead, so that the
// change is not silently lost.
static bool check_names_are_free(const struct edits *edits, const json_t *stored,
                                 const json_t *proposed, const struct option_table *table,
                                 struct error *error)
{
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        const json_t *items = json_object_get(proposed, list->name);
        const json_t *stored_items = json_object_get(stored, list->name);
        for (size_t at = 0; at < json_array_size(items); at++) {
            const json_t *item = json_array_get(items, at);
            const int index = lists_item_index(stored_items, lists_item_name(item));
            const bool is_new = index < 0;
            if (!is_taken_over(edits->setup, list, item) ||
                (!is_new && json_equal(item, json_array_get(stored_items, index)))) {
                continue;
            }
            if (is_new) {
                return error_set(error, EX_CONFIG,
                                 "the configuration file has \"%s\" among its %s already; choose "
                                 "another name",
                                 lists_item_name(item), list->name);
            }
            return error_set(error, EX_TEMPFAIL,
                             "\"%s\" is now defined in the configuration file; change it there",
                             lists_item_name(item));
        }
    }
    return true;
}

// Replaces the document of the stored items with that of the edit's.
static bool parse_edit(struct edits *edits, const struct option_table *table, struct document *own,
                       struct error *error)
{
    json_t *stored = lists_of(own, table);
    json_t *proposed = NULL;
    document_destroy(own);
    document_init(own, NULL);
    // An edit holds all the page's items, so it also restores a file that is gone or damaged.
    const bool is_intact = edits->found && !edits->loss[0];
    bool parsed = false;
    if (is_intact && !edit_is_current(edits, stored, table)) {
        error_set(error, EX_TEMPFAIL, EDITS_FILE " has been changed meanwhile; try again");
    } else if (set_text(edits, edits_file_wrap(edits->edit->text), error) &&
               edits_file_parse(own, table, edits->text, edits->size, error)) {
        proposed = lists_of(own, table);
        parsed = check_names_are_free(edits, stored, proposed, table, error);
    }
    if (edits->loss[0]) {
        snprintf(edits->loss, sizeof edits->loss, "a save from the page has replaced it");
    }
    json_decref(proposed);
    json_decref(stored);
    return parsed;
}

// --- Merging.

// Adds the page's items to the document and to the setup. Returns how many were taken over.
static int merge_items(struct edits *edits, const struct document *own,
                       const struct option_table *table, struct document *document)
{
    int taken_over = 0;
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(table, i)); i++) {
        const config_setting_t *items = config_lookup(&own->tree, list->name);
        for (int at = 0; items && at < config_setting_length(items); at++) {
            const config_setting_t *item = config_setting_get_elem(items, at);
            json_t *json = document_json(item);
            if (is_taken_over(edits->setup, list, json)) {
                taken_over++;
            } else {
                json_array_append(setup_items(edits->setup, list), json);
                document_append(document, list->name, own, item);
            }
            json_decref(json);
        }
    }
    return taken_over;
}

// The same for the page's keys.
static int merge_keys(struct edits *edits, const struct document *own,
                      const struct option_table *table, struct document *document)
{
    json_t *keys = page_keys_of(table, own);
    const int taken_over = add_keys(edits->setup, keys);
    json_decref(keys);
    struct page_key key;
    for (int i = 0; page_keys_at(table, i, &key); i++) {
        json_t *value = json_object_get(edits->setup->keys, key.path);
        if (value) {
            document_add_json(document, key.group->name, key.option->name, value);
        }
    }
    return taken_over;
}

// A file that needs no change stays as it is, with any comments of the user's.
static bool settle_text(struct edits *edits, const struct option_table *table, bool changed,
                        struct error *error)
{
    json_t *lists = setup_own_lists(edits->setup);
    hash_lists(lists, edits->revision);
    bool settled = true;
    if (changed) {
        settled = set_text(edits, file_text_of(lists, table), error);
    } else if (edits->found) {
        edits->text = copy_bytes(edits->found, edits->found_size);
        edits->size = edits->found_size;
        if (!edits->text) {
            settled = error_no_memory(error);
        }
    }
    json_decref(lists);
    return settled;
}

json_t *edits_merge(struct edits *edits, struct document *document,
                    const struct option_table *table, struct error *error)
{
    edits->setup = setup_from_document(document);
    if (!edits->setup) {
        error_no_memory(error);
        return NULL;
    }
    json_object_update_new(edits->setup->fixed_keys, page_keys_of(table, document));
    struct document own;
    document_init(&own, edits->path);
    bool merged = parse_found(edits, table, &own, error);
    if (merged && edits->edit) {
        merged = parse_edit(edits, table, &own, error);
    }
    if (merged) {
        int taken_over = merge_items(edits, &own, table, document);
        taken_over += merge_keys(edits, &own, table, document);
        merged = settle_text(edits, table, edits->text || taken_over > 0, error);
    }
    document_destroy(&own);
    edits->edit = NULL;
    if (!merged) {
        return NULL;
    }
    json_t *description = setup_describe(edits->setup);
    if (!description) {
        error_no_memory(error);
        return NULL;
    }
    json_object_set_new(description, "revision", json_string(edits->revision));
    json_object_set_new(description, "forms", forms_describe(table));
    json_object_set_new(description, "key_forms", forms_describe_keys(table));
    return description;
}

void edits_free(struct edits *edits)
{
    free(edits->found);
    free(edits->text);
    setup_free(edits->setup);
    *edits = (struct edits){0};
}
