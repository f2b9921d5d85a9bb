#include "daemon/example_folders.h"

#include "base/clock.h"
#include "base/log.h"
#include "camera/learners.h"

#include <string.h>

static json_t *list_folders(const struct config *config, const struct learner_entry *entry)
{
    const char *key = entry->learner->list_key;
    const json_t *items = json_object_get(config->edits.setup->lists, key);
    const json_int_t fixed = json_integer_value(json_object_get(config->edits.setup->fixed, key));
    json_t *folders = json_object();
    for (int i = 0; i < (int)json_array_size(items); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(items, i), "name"));
        const char *folder = i < fixed ? "" : entry->learner->item_folder(entry->settings, i);
        json_object_set_new(folders, name, json_string_nocheck(folder));
    }
    return json_pack("{so sb}", "folders", folders, "reloads", entry->learner->reloads);
}

json_t *example_folders_list(const struct config *config)
{
    const struct learner_list learners = learners_list(&config->camera);
    json_t *lists = json_object();
    for (int i = 0; i < learners.count; i++) {
        const char *key = learners.items[i].learner->list_key;
        if (key) {
            json_object_set_new(lists, key, list_folders(config, &learners.items[i]));
        }
    }
    return lists;
}

static const char *name_after(const struct edit *edit, const char *key, const char *name)
{
    for (int i = 0; i < edit->change_count; i++) {
        const struct item_change *change = &edit->changes[i];
        if (change->kind == ITEM_RENAMED && strcmp(change->group, key) == 0 &&
            strcmp(change->name, name) == 0) {
            name = change->new_name;
        }
    }
    return name;
}

// Renames a deleted item's folder, so that a later item of the same name does not inherit its
// examples. Nothing is deleted.
static void set_aside(const char *name, const char *folder)
{
    char aside[PATH_MAX];
    snprintf(aside, sizeof aside, "%s.deleted-%.0f", folder, clock_unix());
    if (rename(folder, aside) == 0) {
        log_info("the examples of %s, which was deleted, are now in %s", name, aside);
    }
}

// Returns whether a folder has moved to a new name.
static bool follow_list(const char *key, const json_t *before, const json_t *after,
                        const struct edit *edit)
{
    bool moved = false;
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)before, name, value) {
        const char *folder = json_string_value(value);
        const char *new_name = name_after(edit, key, name);
        const char *new_folder = json_string_value(json_object_get(after, new_name));
        if (!folder[0]) {
            continue;
        }
        if (!new_folder) {
            set_aside(name, folder);
        } else if (new_folder[0] && strcmp(new_name, name) != 0) {
            set_aside(new_name, new_folder);
            if (rename(folder, new_folder) == 0) {
                moved = true;
            }
        }
    }
    return moved;
}

bool example_folders_follow(const json_t *before, const json_t *after, const struct edit *edit)
{
    bool needs_reload = false;
    const char *key;
    const json_t *list;
    json_object_foreach ((json_t *)before, key, list) {
        const json_t *old_folders = json_object_get(list, "folders");
        const json_t *new_folders = json_object_get(json_object_get(after, key), "folders");
        if (follow_list(key, old_folders, new_folders, edit) &&
            json_is_true(json_object_get(list, "reloads"))) {
            needs_reload = true;
        }
    }
    return needs_reload;
}
