#include "daemon/setup_folder.h"

#include "base/file.h"
#include "daemon/edits.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *const parts[] = {EDITS_FILE, SETUP_EXAMPLES};

static bool holds_setup(const char *folder)
{
    bool holds = false;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, parts[i]);
        holds |= access(path, F_OK) == 0;
    }
    return holds;
}

static void move_setup(void *folder, struct store *former)
{
    if (holds_setup(folder) || !holds_setup(store_path(former)) || !file_make_folders(folder)) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char from[PATH_MAX], to[PATH_MAX];
        snprintf(from, sizeof from, "%s/%s", store_path(former), parts[i]);
        snprintf(to, sizeof to, "%s/%s", (const char *)folder, parts[i]);
        rename(from, to);
    }
}

static void prefer_former(void *folder, const char *former)
{
    if (!holds_setup(folder) && holds_setup(former)) {
        snprintf(folder, STORE_PATH_SIZE, "%s", former);
    }
}

static void find_under(const char *root, const struct identity *identity, const char *name,
                       char folder[STORE_PATH_SIZE])
{
    snprintf(folder, STORE_PATH_SIZE, "%.3900s/%.64s", root, name);
    identity_list_former(identity, root, name, prefer_former, folder);
}

void setup_folder_find(const struct identity *identity, const char *name, bool starts,
                       char folder[STORE_PATH_SIZE])
{
    // Whoever can read the system service's, as with sudo, means that one.
    if (store_system_root()) {
        find_under(store_system_root(), identity, name, folder);
        if (access(folder, R_OK) == 0) {
            return;
        }
    }
    char root[STORE_PATH_SIZE];
    store_find_root(root);
    folder[0] = '\0';
    if (root[0] && starts) {
        snprintf(folder, STORE_PATH_SIZE, "%.3900s/%.64s", root, name);
        identity_visit_former(identity, name, move_setup, folder);
    }
    if (root[0]) {
        find_under(root, identity, name, folder);
    }
}
