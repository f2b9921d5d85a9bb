#include "daemon/old_folders.h"

#include "base/file.h"
#include "base/log.h"
#include "daemon/edits.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

// Version 0.2.0 left a renamed camera's old folder behind, with some of its files. This moves them
// to the current folder.
static void move_from_former_folder(void *context, const char *former)
{
    const struct camera_folder *folder = context;
    struct identity other;
    if (strcmp(former, folder->path) == 0 || identity_read(former, &other) != 1 ||
        other.origin != folder->identity.origin || other.source != folder->identity.source ||
        !store_is_free(former, &(struct error){0})) {
        return;
    }
    DIR *files = opendir(former);
    bool moved_all = files;
    for (const struct dirent *entry; files && (entry = readdir(files));) {
        char from[PATH_MAX], to[PATH_MAX];
        if (strcmp(entry->d_name, "identity") != 0 &&
            !exists(file_path_in(folder->path, entry->d_name, to))) {
            if (rename(file_path_in(former, entry->d_name, from), to) != 0) {
                moved_all = false;
            }
        }
    }
    if (files) {
        closedir(files);
    }
    char aside[PATH_MAX];
    if (moved_all && file_set_aside(former, "renamed", aside)) {
        log_info("what this camera kept under an earlier name is now in %s; you may delete %s",
                 folder->path, aside);
    }
}

// Gives `to` the same files, as hard links. They are only ever replaced, never written in place.
static bool link_tree(const char *from, const char *to)
{
    DIR *files = opendir(from);
    if (!files) {
        return errno == ENOTDIR && (link(from, to) == 0 || errno == EEXIST);
    }
    bool linked = mkdir(to, 0755) == 0 || errno == EEXIST;
    file_give_to_owner_of(to, from);
    for (const struct dirent *entry; linked && (entry = readdir(files));) {
        char inner_from[PATH_MAX], inner_to[PATH_MAX];
        if (entry->d_name[0] != '.') {
            linked = link_tree(file_path_in(from, entry->d_name, inner_from),
                               file_path_in(to, entry->d_name, inner_to));
        }
    }
    closedir(files);
    return linked;
}

static void share_part(const char *shared, const char *folder, const char *name)
{
    char from[PATH_MAX], to[PATH_MAX], draft[PATH_MAX];
    if (!exists(file_path_in(shared, name, from)) || exists(file_path_in(folder, name, to))) {
        return;
    }
    snprintf(draft, sizeof draft, "%.4000s" FILE_DRAFT_ENDING, to);
    if (!file_make_folders(folder) || !link_tree(from, draft) || rename(draft, to) != 0) {
        log_warning("cannot bring %s into %s: %s; stop the daemon, and copy it there", from, folder,
                    strerror(errno));
    }
}

struct shared_search {
    uint64_t configuration, source;
    int best;
    char path[STORE_PATH_SIZE];
};

static void consider_shared(void *context, const char *path)
{
    struct shared_search *search = context;
    struct identity other;
    if (!identity_read(path, &other) || !other.generated) {
        return;
    }

    // The same configuration counts for more than the same source.
    int likeness = 0;
    if (other.origin == search->configuration) {
        likeness += 2;
    }
    if (other.source == search->source) {
        likeness += 1;
    }
    if (likeness > search->best) {
        search->best = likeness;
        snprintf(search->path, sizeof search->path, "%s", path);
    }
}

// In 0.2.0, a camera with no name and with its source on the command line kept its edits and
// examples in the folder that its configuration alone led to. They are linked and not moved, since
// other cameras may still need them there.
static void take_shared_setup(const struct folder_query *query, const struct camera_folder *folder,
                              const char *root, bool has_run)
{
    struct shared_search search = {
        .configuration = folder->identity.configuration,
        .source = identity_hash_source(query->configured),
    };
    folder_list(root, consider_shared, &search);
    if (search.best == 0) {
        char name[OPTION_NAME_SIZE];
        identity_generate_name(query->configured, 0, name);
        snprintf(search.path, sizeof search.path, "%.3900s/%s", root, name);
    }
    // A folder with a version 2 identity belongs to one camera only, and is not shared.
    struct identity other;
    if (has_run || identity_read(search.path, &other) < 2) {
        share_part(search.path, folder->path, EDITS_FILE);
        share_part(search.path, folder->path, FOLDER_EXAMPLES);
    }
}

void old_folders_gather(const struct folder_query *query, const struct camera_folder *folder)
{
    if (!folder->path[0]) {
        return;
    }
    struct identity stored;
    const int version = identity_read(folder->path, &stored);
    if (version == 2 || !store_is_free(folder->path, &(struct error){0})) {
        return;
    }
    char root[STORE_PATH_SIZE];
    memcpy(root, folder->path, sizeof root);
    *strrchr(root, '/') = '\0';
    folder_list(root, move_from_former_folder, (void *)folder);
    if (folder->identity.generated && query->address.source_operand) {
        take_shared_setup(query, folder, root, version == 1);
    }
}
