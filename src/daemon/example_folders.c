#include "daemon/example_folders.h"

#include "base/clock.h"
#include "base/log.h"

#include <string.h>

static const char LIST_KEY[] = "classifiers";

json_t *example_folders_list(const struct config *config)
{
    const struct classifier_list *list = &config->camera.analyzers.classes.classifiers;
    const json_t *fixed = json_object_get(config->edits.setup->fixed, LIST_KEY);
    json_t *folders = json_object();
    for (int i = 0; i < list->count; i++) {
        const char *folder = i < json_integer_value(fixed) ? "" : list->items[i].examples;
        json_object_set_new(folders, list->items[i].name, json_string_nocheck(folder));
    }
    return folders;
}

static const char *name_after(const struct edit *edit, const char *name)
{
    for (int i = 0; i < edit->change_count; i++) {
        const struct item_change *change = &edit->changes[i];
        if (change->kind == ITEM_RENAMED && strcmp(change->group, LIST_KEY) == 0 &&
            strcmp(change->name, name) == 0) {
            name = change->new_name;
        }
    }
    return name;
}

// A later classifier of the same name must not start with these, but nothing is lost.
static void set_aside(const char *name, const char *folder)
{
    char aside[PATH_MAX];
    snprintf(aside, sizeof aside, "%s.deleted-%.0f", folder, clock_unix());
    if (rename(folder, aside) == 0) {
        log_info("the examples of the deleted classifier %s are now in %s", name, aside);
    }
}

void example_folders_follow(const json_t *before, const json_t *after, const struct edit *edit)
{
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)before, name, value) {
        const char *folder = json_string_value(value);
        const char *new_name = name_after(edit, name);
        const char *new_folder = json_string_value(json_object_get(after, new_name));
        if (!folder[0]) {
            continue;
        }
        if (!new_folder) {
            set_aside(name, folder);
        } else if (new_folder[0] && strcmp(new_name, name) != 0) {
            set_aside(new_name, new_folder);
            rename(folder, new_folder);
        }
    }
}
