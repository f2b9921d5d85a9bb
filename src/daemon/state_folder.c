#include "daemon/state_folder.h"

#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Where systemd keeps the state of camstat.service and of each camstat@.service.
#define SYSTEM_LOCKS "/var/lib/camstat/*/lock"

enum { ROOT_SIZE = PATH_MAX - 2 * OPTION_NAME_SIZE };

struct state_folder {
    char path[PATH_MAX];
    int lock; // -1 if the folder cannot be written
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool find_root(char root[ROOT_SIZE])
{
    const char *given = variable("STATE_DIRECTORY");
    int length = ROOT_SIZE;
    if (given) {
        length = snprintf(root, ROOT_SIZE, "%.*s", (int)strcspn(given, ":"), given);
    } else if (variable("XDG_STATE_HOME")) {
        length = snprintf(root, ROOT_SIZE, "%s/camstat", variable("XDG_STATE_HOME"));
    } else if (variable("HOME")) {
        length = snprintf(root, ROOT_SIZE, "%s/.local/state/camstat", variable("HOME"));
    }
    return length < ROOT_SIZE;
}

// The process that holds the lock, or 0. One in another PID namespace cannot be named.
static pid_t holder(int fd)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? MAX(lock.l_pid, 0) : 0;
}

struct state_folder *state_folder_open(const struct config *config, struct error *error)
{
    struct state_folder *folder = malloc(sizeof *folder);
    if (!folder) {
        error_set(error, EX_OSERR, "memory is short");
        return NULL;
    }
    char root[ROOT_SIZE] = "";
    char path[PATH_MAX];
    const bool rooted = find_root(root);
    snprintf(folder->path, sizeof folder->path, "%s/%s", root, config->name);
    snprintf(path, sizeof path, "%s/%s/lock", root, config->name);
    folder->lock = rooted && file_make_folders(folder->path)
                       ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                       : -1;
    if (folder->lock < 0) {
        log_warning("cannot keep state in %s: %s; the learned scene and undelivered messages will "
                    "not outlive this run. Set STATE_DIRECTORY to a writable folder",
                    rooted ? folder->path : "a home folder", strerror(rooted ? errno : ENOENT));
        return folder;
    }
    if (fcntl(folder->lock, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
        (errno == EAGAIN || errno == EACCES)) {
        error_set(error, EX_CONFIG,
                  "a daemon named %s is already running (process %d holds %s); stop it, or give "
                  "this one another name",
                  config->name, (int)holder(folder->lock), path);
        state_folder_close(folder);
        return NULL;
    }
    // On a full disk this is lost, and with it only a way for `relearn` to find us.
    if (ftruncate(folder->lock, 0) == 0) {
        dprintf(folder->lock, "%s", config->alias);
    }
    return folder;
}

void state_folder_close(struct state_folder *folder)
{
    if (folder && folder->lock >= 0) {
        close(folder->lock);
    }
    free(folder);
}

const char *state_folder_path(const struct state_folder *folder)
{
    return folder->lock >= 0 ? folder->path : NULL;
}

struct search {
    const char *name;
    pid_t named;   // the daemon with that name
    pid_t aliased; // one that has another name only for the SOURCE that it was given
    int aliased_count;
};

static void examine(struct search *search, char *lock_path)
{
    const int fd = open(lock_path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return;
    }
    const pid_t daemon = holder(fd);
    char alias[OPTION_NAME_SIZE] = "";
    if (daemon && strcmp(basename(dirname(lock_path)), search->name) == 0) {
        search->named = search->named ? search->named : daemon;
    } else if (daemon && read(fd, alias, sizeof alias - 1) > 0 &&
               strcmp(alias, search->name) == 0) {
        search->aliased = daemon;
        search->aliased_count++;
    }
    close(fd);
}

static void examine_all(struct search *search, const char *pattern)
{
    glob_t locks = {0};
    glob(pattern, 0, NULL, &locks);
    for (size_t i = 0; i < locks.gl_pathc; i++) {
        examine(search, locks.gl_pathv[i]);
    }
    globfree(&locks);
}

bool state_folder_find_daemon(const struct config *config, pid_t *daemon, struct error *error)
{
    struct search search = {.name = config->name};
    char root[ROOT_SIZE] = "";
    // Entered, since its name is no pattern.
    if (find_root(root) && chdir(root) == 0) {
        examine_all(&search, "*/lock");
    }
    if (!search.named && !search.aliased && !variable("STATE_DIRECTORY")) {
        examine_all(&search, SYSTEM_LOCKS);
    }
    if (!search.named && search.aliased_count > 1) {
        return error_set(
            error, EX_USAGE,
            "%d daemons run on this configuration; give the SOURCE of the one you mean",
            search.aliased_count);
    }
    *daemon = search.named ? search.named : search.aliased;
    return *daemon || error_set(error, EX_UNAVAILABLE,
                                "no daemon named %s is running; give the same -c and --set as the "
                                "daemon has, and use sudo for a system service",
                                config->name);
}
