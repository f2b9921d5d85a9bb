#include "daemon/backup.h"

#include "camera/learners.h"
#include "config/lists.h"
#include "daemon/edits_file.h"
#include "store/backup.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_plain_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

// A word of a command is a secret, and may be the path of a script or of a token. The paths in
// lists are those of examples, which a backup is for.
static void add_named_files(json_t *paths, const struct option_spec *option, const char *owner,
                            bool in_list)
{
    const char *member = owner + option->offset;
    if (option->type == OPTION_GROUP || option->type == OPTION_INLINE) {
        for (size_t i = 0; i < option->table->count; i++) {
            add_named_files(paths, &option->table->options[i], member, in_list);
        }
    } else if (option->type == OPTION_LIST) {
        const int *count = (const void *)member;
        for (int i = 0; i < *count; i++) {
            add_named_files(paths, option->item,
                            member + option->items_offset + i * option->item_size, true);
        }
    } else if ((option->type == OPTION_PATH && !in_list && member[0]) ||
               (option->type == OPTION_TEXT && option->secret && is_plain_file(member))) {
        json_array_append_new(paths, json_string_nocheck(member));
    }
}

json_t *backup_private_files(const struct config *config, const struct config_origin *origin)
{
    json_t *paths = json_array();
    for (int i = 0; i < origin->path_count; i++) {
        json_array_append_new(paths, json_string_nocheck(origin->paths[i]));
    }
    const struct option_spec whole = {.type = OPTION_GROUP, .table = &config_options};
    add_named_files(paths, &whole, (const char *)config, false);
    return paths;
}

bool backup_folder_holds(const char *folder, const char *path)
{
    char real_folder[PATH_MAX], real_path[PATH_MAX];
    if (!realpath(folder, real_folder) || !realpath(path, real_path)) {
        return false;
    }
    const size_t length = strlen(real_folder);
    return strncmp(real_path, real_folder, length) == 0 &&
           (real_path[length] == '/' || real_path[length] == '\0');
}

static void drop_protected_keys(const struct option_spec *list, json_t *item)
{
    for (const char *key; (key = lists_find_protected(list, item));) {
        if (json_object_del(item, key) != 0) {
            return;
        }
    }
}

// Puts the configuration file's items into the backup's edits.conf, so that after a restore they
// belong to the page. If the configuration file there has them too, it takes them over, as it does
// when an export is pasted into it.
static bool add_setup(json_t *texts, const struct config *config)
{
    const struct setup *setup = config->edits.setup;
    json_t *lists = json_deep_copy(setup->lists);
    json_t *keys = json_deep_copy(setup->keys);
    json_object_update(keys, setup->fixed_keys);
    size_t fixed_count = json_object_size(setup->fixed_keys);
    json_object_set_new(lists, "keys", keys);
    const struct option_spec *list;
    for (int i = 0; (list = lists_at(&camera_options, i)); i++) {
        for (int at = 0; at < setup_fixed_count(setup, list); at++) {
            drop_protected_keys(list, json_array_get(json_object_get(lists, list->name), at));
            fixed_count++;
        }
    }
    char *lists_text = lists_to_text(&config_options, lists);
    char *text = lists_text ? edits_file_wrap(lists_text) : NULL;
    const bool made = text;
    // An undamaged edits.conf that already has everything is backed up as it is, with any comments
    // of the user's.
    if (text && (fixed_count > 0 || config->edits.loss[0])) {
        json_object_set_new(texts, EDITS_FILE, json_string_nocheck(text));
    }
    free(text);
    free(lists_text);
    json_decref(lists);
    return made;
}

// In the backup, such examples go in the default folder, where an item with no `examples` key finds
// them.
static void add_outside_examples(json_t *folders, const struct config *config,
                                 const struct learner_entry *entry)
{
    const struct learner *learner = entry->learner;
    const json_t *items = json_object_get(config->edits.setup->lists, learner->list_key);
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *item = json_array_get(items, i);
        if (json_object_get(item, "examples")) {
            char name[PATH_MAX];
            snprintf(name, sizeof name, FOLDER_EXAMPLES "/%s", lists_item_name(item));
            const char *path = learner->item_folder(entry->settings, (int)i);
            json_object_set_new(folders, name, json_string_nocheck(path));
        }
    }
}

json_t *backup_outside_folders(const struct config *config)
{
    json_t *folders = json_object();
    const struct learner_list learners = learners_list(&config->camera);
    for (int i = 0; i < learners.count; i++) {
        if (learners.items[i].learner->list_key) {
            add_outside_examples(folders, config, &learners.items[i]);
        }
    }
    return folders;
}

bool backup_make(const struct config *config, const struct config_origin *origin, const char *path,
                 struct error *error)
{
    const struct backup_contents contents = {
        .folder = config->folder.path,
        .texts = json_object(),
        .folders = backup_outside_folders(config),
        .secrets = backup_private_files(config, origin),
    };
    bool made = false;
    if (add_setup(contents.texts, config)) {
        made = backup_write(&contents, path, error);
    } else {
        error_no_memory(error);
    }
    json_decref(contents.texts);
    json_decref(contents.folders);
    json_decref(contents.secrets);
    return made;
}
