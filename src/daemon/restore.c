#include "daemon/restore.h"

#include "base/file.h"
#include "base/log.h"
#include "base/owner.h"
#include "daemon/backup.h"
#include "store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// No camera's name has a dot, so a folder with this ending is not taken for one.
#define UNPACKED_ENDING ".restoring-XXXXXX"

enum { MAX_OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    remove(path);
    return 0;
}

static void remove_folder(const char *path)
{
    nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static bool check_stopped(const char *folder, struct error *error)
{
    if (!store_is_free(folder, error)) {
        return error_set(error, EX_TEMPFAIL,
                         "the daemon named %s is running; stop it first, or restore on its page",
                         strrchr(folder, '/') + 1);
    }
    return true;
}

static bool unpack(struct backup *backup, const struct camera_folder *folder,
                   char unpacked[STORE_PATH_SIZE], struct error *error)
{
    char root[STORE_PATH_SIZE];
    memcpy(root, folder->path, sizeof root);
    errno = ENAMETOOLONG;
    if (snprintf(unpacked, STORE_PATH_SIZE, "%s" UNPACKED_ENDING, folder->path) >=
            STORE_PATH_SIZE ||
        !file_make_folders(dirname(root)) || !mkdtemp(unpacked)) {
        unpacked[0] = '\0';
        return error_set(error, EX_CANTCREAT,
                         "cannot make a folder beside %s: %s; for a system service, use sudo",
                         folder->path, strerror(errno));
    }
    if (!backup_unpack(backup, unpacked, folder->path, error)) {
        return false;
    }
    // Otherwise a camera with no name would not find the folder.
    struct identity other;
    if (!identity_read(unpacked, &other)) {
        identity_write(&folder->identity, unpacked);
    }
    const int fd = open(unpacked, O_RDONLY | O_CLOEXEC);
    syncfs(fd);
    close(fd);
    return true;
}

// Refuses a restore if the configuration, or a file that it names, is inside the camera's folder.
// The backup could replace that file with one of its own, which could name a command.
static bool check_private_files(const struct config *config, const struct config_origin *origin,
                                const char *folder, struct error *error)
{
    json_t *paths = backup_private_files(config, origin);
    bool outside = true;
    for (size_t i = 0; outside && i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        if (backup_folder_holds(folder, path)) {
            outside = error_set(error, EX_CONFIG,
                                "%s is in the camera's folder, which a restore replaces; move it "
                                "out of there first",
                                path);
        }
    }
    json_decref(paths);
    return outside;
}

static void warn_of_outside_examples(const struct config *config, const char *folder)
{
    json_t *folders = backup_outside_folders(config);
    const char *name;
    const json_t *path;
    json_object_foreach (folders, name, path) {
        log_warning("%s is outside the camera's folder, and stays as it is; any examples that the "
                    "backup has for it go to %s/%s",
                    json_string_value(path), folder, name);
    }
    json_decref(folders);
}

// Frees the draft. The backup's edits.conf passes the checks of a save from the page, which can set
// no command, path or password.
static bool check_setup(struct config_draft *draft, const struct config_origin *origin,
                        const struct camera_folder *folder, const char *unpacked,
                        struct error *error)
{
    struct camera_folder trial = *folder;
    memcpy(trial.path, unpacked, sizeof trial.path);
    trial.by_source = false;
    struct config *config = config_finish(draft, &trial, error);
    if (!config) {
        error->code = EX_DATAERR;
        return error_prefix(error, "what the backup has set up does not suit this configuration");
    }
    bool valid = check_private_files(config, origin, folder->path, error);
    if (valid && config->edits.loss[0]) {
        valid = error_set(error, EX_DATAERR,
                          "the backup's " EDITS_FILE " is damaged, or has what the page cannot "
                          "set; use another backup");
    }
    if (valid) {
        warn_of_outside_examples(config, folder->path);
    }
    config_free(config);
    return valid;
}

static bool find_folder(const struct config_draft *draft, struct camera_folder *folder,
                        struct error *error)
{
    const struct folder_query query = config_query(draft);
    folder_find(&query, folder);
    return folder_check(folder, error) && check_stopped(folder->path, error);
}

bool restore_prepare(const struct config_origin *origin, const struct camera_folder *running,
                     const char *backup_path, char unpacked[STORE_PATH_SIZE], struct error *error)
{
    struct config_draft *draft = config_begin(origin, error);
    if (!draft) {
        return false;
    }
    struct camera_folder folder;
    if (running) {
        folder = *running;
    }
    struct backup *backup = NULL;
    if (running || find_folder(draft, &folder, error)) {
        backup = backup_open(backup_path, error);
    }
    bool prepared = false;
    unpacked[0] = '\0';
    if (backup) {
        owner_adopt(folder.path);
        prepared = unpack(backup, &folder, unpacked, error);
        owner_restore();
        backup_close(backup);
    }
    if (prepared) {
        prepared = check_setup(draft, origin, &folder, unpacked, error);
    } else {
        config_abandon(draft);
    }
    if (!prepared && unpacked[0]) {
        remove_folder(unpacked);
    }
    return prepared;
}

// Returns the old folder's new path.
static const char *set_aside(const char *old, const char *folder, char aside[PATH_MAX])
{
    for (int number = 1;; number++) {
        snprintf(aside, PATH_MAX, "%s.replaced-%d", folder, number);
        if (access(aside, F_OK) != 0) {
            if (rename(old, aside) != 0) {
                return old;
            }
            return aside;
        }
    }
}

bool restore_commit(const char *unpacked, struct error *error)
{
    char folder[STORE_PATH_SIZE], aside[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strlen(unpacked) - strlen(UNPACKED_ENDING)),
             unpacked);
    if (!check_stopped(folder, error)) {
        remove_folder(unpacked);
        return false;
    }
    const bool replaces = access(folder, F_OK) == 0;
    if (renameat2(AT_FDCWD, unpacked, AT_FDCWD, folder, replaces ? RENAME_EXCHANGE : 0) != 0) {
        error_set(error, EX_CANTCREAT, "cannot replace %s, so nothing was restored: %s", folder,
                  strerror(errno));
        remove_folder(unpacked);
        return false;
    }
    if (replaces) {
        log_info("restored %s; what it held before is in %s, which you may delete", folder,
                 set_aside(unpacked, folder, aside));
    } else {
        log_info("restored %s", folder);
    }
    file_sync(dirname(folder));
    return true;
}
