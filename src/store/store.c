#include "store/store_private.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

// Seconds between looks at whether the folder and the database are still there, or are back.
static const double CHECK_PERIOD = 1;
// Seconds for which a start, and a stop, wait for a disk that stalls.
static const double OPEN_WAIT = 5;
static const double CLOSE_WAIT = 3;

// These two calls change only the calling thread.
static void act_as(uid_t user, gid_t group)
{
    if (geteuid() == 0) {
        setfsgid(group);
        setfsuid(user);
    }
}

static bool refuse_locked(int lock_fd, const char *folder, struct error *error)
{
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(lock_fd, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) {
        return true;
    }
    return error_set(error, EX_CONFIG,
                     "a daemon named %s is already running (process %d holds %s/lock); stop it, "
                     "or give this one another name",
                     strrchr(folder, '/') + 1, (int)lock.l_pid, folder);
}

static int open_lock(const char *folder, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lock", folder);
    return open(path, flags | O_CLOEXEC, 0600);
}

bool store_is_free(const char *folder, struct error *error)
{
    const int fd = open_lock(folder, O_RDONLY);
    if (fd < 0) {
        return true;
    }
    const bool is_free = refuse_locked(fd, folder, error);
    close(fd);
    return is_free;
}

// Makes the folder and locks it. The error is EX_CONFIG if another daemon has it.
static bool claim_folder(struct store *store, struct error *error)
{
    store->claim = 0;
    if (store->lock_fd >= 0) {
        close(store->lock_fd);
        store->lock_fd = -1;
    }
    errno = ENOENT;
    if (store->path[0] && file_make_folders(store->path)) {
        store->lock_fd = open_lock(store->path, O_RDWR | O_CREAT);
    }
    if (store->lock_fd < 0) {
        return error_set(
            error, EX_CANTCREAT,
            "cannot keep state in %s: %s; the learned scene, totals and undelivered messages will "
            "not survive a restart. Set STATE_DIRECTORY to a writable folder",
            store->path[0] ? store->path : "a home folder", strerror(errno));
    }
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(store->lock_fd, F_SETLK, &lock) != 0 &&
        !refuse_locked(store->lock_fd, store->path, error)) {
        return false;
    }
    store->claim = ++store->claims;
    return true;
}

static void keep_folder(struct store *store)
{
    struct stat status;
    if (store->claim && (fstat(store->lock_fd, &status) != 0 || status.st_nlink > 0)) {
        return;
    }
    struct error error;
    if (!claim_folder(store, &error)) {
        log_warning_once(&store->warning, "%s", error.message);
        return;
    }
    store->warning = (struct log_repeat){0};
    log_warning("%s was gone or could not be written; state is kept there again", store->path);
    store_files_rewrite(store, false);
}

// SQLite knows its files by their paths, so it is closed for the move.
static void move_folder(struct store *store)
{
    char path[STORE_PATH_SIZE];
    pthread_mutex_lock(&store->lock);
    memcpy(path, store->new_path, sizeof path);
    store->new_path[0] = '\0';
    pthread_mutex_unlock(&store->lock);
    if (!path[0]) {
        return;
    }
    database_close(&store->database);
    store->check_time = 0;
    if (renameat2(AT_FDCWD, store->path, AT_FDCWD, path, RENAME_EXCHANGE) != 0) {
        log_warning("cannot rename %s to %s: %s; that stays a link to it", store->path, path,
                    strerror(errno));
        return;
    }
    unlink(store->path);
    pthread_mutex_lock(&store->lock);
    memcpy(store->path, path, sizeof store->path);
    pthread_mutex_unlock(&store->lock);
    file_sync(dirname(path));
}

static enum database_status open_database(struct store *store)
{
    const enum database_status status = database_open(&store->database, store->path, store->claim);
    store->disk.database_openings += status == DATABASE_OPEN;
    return status;
}

static void keep_database(struct store *store)
{
    struct database *database = &store->database;
    if (database->connection && database->read_only && store->claim) {
        database_close(database);
    }
    enum database_status status = database->connection ? DATABASE_OPEN : open_database(store);
    // The first turn makes no file, so that a start need not wait for its sync.
    const bool needs_file = status == DATABASE_OPEN
                                ? database->damaged || database_has_vanished(database)
                                : status == DATABASE_ABSENT && store->turns > 0;
    if (needs_file && store->claim && database_rebuild(database, store->path)) {
        status = open_database(store);
        store_files_rewrite(store, true);
    }
    const bool usable = status == DATABASE_OPEN && !database->damaged;
    store->disk.database = usable ? database : NULL;
    store->disk.unreadable = !usable && status != DATABASE_ABSENT;
}

// Returns when the next is due.
static double take_turn(struct store *store, bool closing)
{
    move_folder(store);
    if (closing || clock_monotonic() >= store->check_time) {
        keep_folder(store);
        if (store->job.turn) {
            keep_database(store);
        }
        store->check_time = store->turns > 0 ? clock_monotonic() + CHECK_PERIOD : 0;
    }
    store->disk.claim = store->claim;

    double next = store->check_time;
    if (store->job.turn) {
        const double wanted = store->job.turn(store->job.context, &store->disk, closing);
        next = MIN(next, wanted);
    }
    store_files_update(store, closing);
    store->turns++;
    return next;
}

static void *run(void *argument)
{
    struct store *store = argument;
    act_as(store->owner, store->group);
    for (bool closing = false; !closing;) {
        eventfd_read(store->wake_fd, &(eventfd_t){0});
        closing = store->closing;
        const double next = take_turn(store, closing);
        if (!closing) {
            clock_sleep(store->wake_fd, next);
        }
    }
    database_close(&store->database);
    return NULL;
}

static void destroy(struct store *store)
{
    store_files_free(store);
    if (store->lock_fd >= 0) {
        close(store->lock_fd);
    }
    if (store->wake_fd >= 0) {
        close(store->wake_fd);
    }
    free(store);
}

// Only a folder that another daemon has is a failure.
static bool claim_first(struct store *store, struct error *error)
{
    act_as(store->owner, store->group);
    const bool claimed = claim_folder(store, error);
    act_as(geteuid(), getegid());
    if (!claimed && error->code == EX_CONFIG) {
        return false;
    }
    if (!claimed) {
        log_warning_once(&store->warning, "%s", error->message);
    }
    return true;
}

struct store *store_open(const struct store_request *request, struct error *error)
{
    struct store *store = malloc(sizeof *store);
    if (!store) {
        error_no_memory(error);
        return NULL;
    }
    *store = (struct store){
        .job = request->job,
        .owner = geteuid(),
        .group = getegid(),
        .wake_fd = thread_event(error),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .lock_fd = -1,
        .disk.folder = store->path,
    };
    snprintf(store->path, sizeof store->path, "%s", request->folder);
    struct stat status;
    if (request->of_another_user && stat(store->path, &status) == 0) {
        store->owner = status.st_uid;
        store->group = status.st_gid;
    }
    store->running = store->wake_fd >= 0 && claim_first(store, error) &&
                     thread_start(&store->thread, "store", run, store, error);
    if (!store->running) {
        destroy(store);
        return NULL;
    }
    clock_await(&store->turns, 1, OPEN_WAIT);
    return store;
}

bool store_finish(struct store *store)
{
    if (!store->closing) {
        store->closing = true;
        store_wake(store);
        store->running = !thread_join_within(store->thread, CLOSE_WAIT);
        if (store->running) {
            log_warning("the disk does not answer, so the newest state is not stored");
        }
    }
    return !store->running;
}

bool store_close(struct store *store)
{
    if (store && !store_finish(store)) {
        return false;
    }
    if (store) {
        destroy(store);
    }
    return true;
}

void store_wake(struct store *store)
{
    eventfd_write(store->wake_fd, 1);
}

const char *store_path(struct store *store, char path[STORE_PATH_SIZE])
{
    pthread_mutex_lock(&store->lock);
    memcpy(path, store->path, STORE_PATH_SIZE);
    pthread_mutex_unlock(&store->lock);
    return path;
}

unsigned store_claim(const struct store *store)
{
    return store->claim;
}

void store_move(struct store *store, const char *link)
{
    pthread_mutex_lock(&store->lock);
    snprintf(store->new_path, sizeof store->new_path, "%s", link);
    pthread_mutex_unlock(&store->lock);
    store_wake(store);
}
