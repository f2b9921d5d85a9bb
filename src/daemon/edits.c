#include "daemon/edits.h"

#include "base/file.h"
#include "base/hash.h"
#include "config/describe.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VERSION = 1 };

static const char *const lists[] = {"zones", "lines", "classifiers", "rules"};

static void stamp(struct edits *edits)
{
    snprintf(edits->revision, sizeof edits->revision, "%016" PRIx64,
             hash_bytes(HASH_START, edits->text, edits->size));
}

static bool read_file(struct edits *edits, struct error *error)
{
    char *bytes = malloc(DOCUMENT_MAX_BYTES);
    const ssize_t size = bytes ? file_read(edits->path, bytes, DOCUMENT_MAX_BYTES) : -1;
    const int cause = errno;
    if (size > 0 && (edits->text = malloc(size))) {
        memcpy(edits->text, bytes, edits->size = size);
    }
    free(bytes);
    if (size < 0 && cause != ENOENT && cause != ENOTDIR && access(edits->path, F_OK) == 0) {
        return error_set(error, EX_NOINPUT,
                         "cannot read %s, which holds what was made on the page: %s; let this "
                         "user read it",
                         edits->path, strerror(cause));
    }
    return size <= 0 || edits->text || error_no_memory(error);
}

static bool propose(struct edits *edits, const struct edit *edit, struct error *error)
{
    if (edits->text && strcmp(edits->revision, edit->revision) != 0) {
        return error_set(error, EX_TEMPFAIL, EDITS_FILE " has been changed meanwhile; try again");
    }
    edits_free(edits);
    char *text = NULL;
    const int size = asprintf(&text,
                              "# What was made on camstat's page. Each save writes it anew.\n"
                              "version = %d;\n\n%s",
                              VERSION, edit->text);
    if (size < 0) {
        return error_no_memory(error);
    }
    edits->text = text;
    edits->size = size;
    edits->proposed = true;
    stamp(edits);
    return true;
}

bool edits_read(struct edits *edits, const char *folder, const struct edit *edit,
                struct error *error)
{
    if (folder[0]) {
        snprintf(edits->path, sizeof edits->path, "%s/" EDITS_FILE, folder);
    }
    if (folder[0] && !read_file(edits, error)) {
        return false;
    }
    stamp(edits);
    return !edit || propose(edits, edit, error);
}

// The first setting at or below this one that holds a path or a secret, or NULL.
static const config_setting_t *find_forbidden(const struct option_spec *option,
                                              const config_setting_t *setting)
{
    const config_setting_t *found = option->type == OPTION_PATH || option->secret ? setting : NULL;
    for (int i = 0; !found && i < config_setting_length(setting); i++) {
        const config_setting_t *item = config_setting_get_elem(setting, i);
        const char *key = config_setting_name(item);
        const struct option_spec *inner =
            option->table && key ? describe_find(option->table, key) : option->item;
        found = inner ? find_forbidden(inner, item) : NULL;
    }
    return found;
}

static bool check_keys(const struct document *own, const struct option_table *table,
                       struct error *error)
{
    const config_setting_t *root = config_root_setting(&own->tree);
    for (int i = 0; i < config_setting_length(root); i++) {
        const config_setting_t *setting = config_setting_get_elem(root, i), *forbidden = setting;
        const char *key = config_setting_name(setting);
        if (strcmp(key, "version") == 0) {
            if (config_setting_get_float(setting) != VERSION) {
                return document_refuse(own, setting, error,
                                       "this is from a later version of camstat; upgrade");
            }
            continue;
        }
        for (size_t list = 0; list < COUNT_OF(lists); list++) {
            if (strcmp(key, lists[list]) == 0 && config_setting_is_list(setting)) {
                forbidden = find_forbidden(describe_find(table, key), setting);
            }
        }
        if (forbidden) {
            return document_refuse(own, forbidden, error,
                                   "`%s` cannot be set here: the page has only lists of zones, "
                                   "lines, classifiers and rules, with no path. Set it in the "
                                   "configuration file",
                                   config_setting_name(forbidden));
        }
    }
    return true;
}

static int length_of(const config_setting_t *list)
{
    return list ? config_setting_length(list) : 0;
}

static const char *name_of(const config_setting_t *item)
{
    const char *name = NULL;
    config_setting_lookup_string(item, "name", &name);
    return name ? name : "";
}

// Returns how many items the document had, or -1.
static int merge_list(const struct edits *edits, const struct document *own, const char *key,
                      struct document *document, struct error *error)
{
    const config_setting_t *fixed = config_lookup(&document->tree, key);
    const config_setting_t *added = config_lookup(&own->tree, key);
    const int count = length_of(fixed);
    for (int i = 0; i < length_of(added); i++) {
        const config_setting_t *item = config_setting_get_elem(added, i);
        bool taken = false;
        for (int other = 0; other < count; other++) {
            taken |= strcmp(name_of(item), name_of(config_setting_get_elem(fixed, other))) == 0;
        }
        if (taken && edits->proposed) {
            error_set(error, EX_CONFIG,
                      "the configuration file has \"%s\" among its %s already; choose another name",
                      name_of(item), key);
            return -1;
        }
        if (!taken) {
            document_append(document, key, own, item);
        }
    }
    return count;
}

json_t *edits_merge(const struct edits *edits, struct document *document,
                    const struct option_table *table, struct error *error)
{
    struct document own;
    document_init(&own, edits->proposed ? NULL : edits->path);
    json_t *setup = json_pack("{ss s{}}", "revision", edits->revision, "fixed");
    bool merged = (setup || error_no_memory(error)) &&
                  (!edits->text || document_parse(&own, edits->text, edits->size, error)) &&
                  check_keys(&own, table, error);
    for (size_t i = 0; merged && i < COUNT_OF(lists); i++) {
        const int fixed = merge_list(edits, &own, lists[i], document, error);
        const config_setting_t *list = config_lookup(&document->tree, lists[i]);
        json_object_set_new(json_object_get(setup, "fixed"), lists[i], json_integer(fixed));
        json_object_set_new(setup, lists[i], list ? document_json(list) : json_array());
        merged = fixed >= 0;
    }
    document_destroy(&own);
    if (!merged) {
        json_decref(setup);
    }
    return merged ? setup : NULL;
}

bool edits_save(const struct edits *edits, struct error *error)
{
    char folder[PATH_MAX];
    memcpy(folder, edits->path, sizeof folder);
    errno = ENOENT;
    return (folder[0] && file_make_folders(dirname(folder)) &&
            file_replace(edits->path, edits->text, edits->size)) ||
           error_set(error, EX_CANTCREAT,
                     "cannot write %s: %s; free some space, or set STATE_DIRECTORY to a writable "
                     "folder",
                     edits->path[0] ? edits->path : EDITS_FILE, strerror(errno));
}

void edits_free(struct edits *edits)
{
    free(edits->text);
    edits->text = NULL;
    edits->size = 0;
}
