#include "store/store.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SYNCS = 32, MAX_SET_ASIDE = 100 };
// All in seconds.
static const double CHECK_PERIOD = 1, RETRY_PERIOD = 30, CLOSE_WAIT = 0.4;

// Files that are overwritten in place have a thread of their own, which no sync holds up.
enum { MAIN_WORKER, IN_PLACE_WORKER, WORKER_COUNT };

struct worker {
    struct store *store;
    pthread_t thread;
    int wake_fd;
    bool started;
};

struct store_file {
    struct store_file *next;
    struct store *store;
    const char *name;
    char path[PATH_MAX];
    size_t capacity;
    struct worker *worker;

    // Under the store's lock.
    size_t size;
    bool unreadable, unsaved;
    enum store_progress progress;
    const char *damage; // why the file on the disk is still to be set aside

    // The thread's own.
    double retry_at;
    struct log_repeat warning;

    uint8_t bytes[]; // the contents, then as much again for the thread to work on
};

struct store {
    char path[STORE_PATH_SIZE];
    int lock_fd;
    atomic_uint claim;
    unsigned claims; // so far
    struct log_repeat warning;
    struct worker workers[WORKER_COUNT];
    atomic_bool closing;
    _Atomic(struct store_file *) files;

    pthread_mutex_t lock; // never held during a call to the disk
    char syncs[MAX_SYNCS][STORE_NAME_SIZE];
    int sync_count;
};

void store_find_root(char root[STORE_PATH_SIZE])
{
    static const char *const places[][2] = {
        {"STATE_DIRECTORY", ""}, {"XDG_STATE_HOME", "/camstat"}, {"HOME", "/.local/state/camstat"}};
    root[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(places) && !root[0]; i++) {
        const char *value = getenv(places[i][0]);
        // systemd may give a list.
        const int length = value ? (int)strcspn(value, i == 0 ? ":" : "") : 0;
        if (length > 0 && length < STORE_PATH_SIZE - 256) {
            snprintf(root, STORE_PATH_SIZE, "%.*s%s", length, value, places[i][1]);
        }
    }
}

const char *store_system_root(void)
{
    return getenv("STATE_DIRECTORY") ? NULL : "/var/lib/camstat";
}

// Makes the folder and locks it. The error is EX_CONFIG if another daemon has it.
static bool claim_folder(struct store *store, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lock", store->path);
    store->claim = 0;
    close(store->lock_fd);
    errno = ENOENT;
    store->lock_fd = store->path[0] && file_make_folders(store->path)
                         ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)
                         : -1;
    if (store->lock_fd < 0) {
        return error_set(error, EX_CANTCREAT,
                         "cannot keep state in %s: %s; the learned scene and undelivered messages "
                         "will not outlive this run. Set STATE_DIRECTORY to a writable folder",
                         store->path[0] ? store->path : "a home folder", strerror(errno));
    }
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(store->lock_fd, F_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES)) {
        fcntl(store->lock_fd, F_GETLK, &lock);
        return error_set(error, EX_CONFIG,
                         "a daemon named %s is already running (process %d holds %s); stop it, or "
                         "give this one another name",
                         basename(store->path), (int)lock.l_pid, path);
    }
    store->claim = ++store->claims;
    return true;
}

static void keep_folder(struct store *store)
{
    struct stat status;
    struct error error;
    if (store->claim && (fstat(store->lock_fd, &status) != 0 || status.st_nlink > 0)) {
        return;
    }
    if (!claim_folder(store, &error)) {
        log_warning_once(&store->warning, "%s", error.message);
        return;
    }
    store->warning = (struct log_repeat){0};
    log_warning("%s was gone or could not be written; state is kept there again", store->path);
    pthread_mutex_lock(&store->lock);
    for (struct store_file *file = store->files; file; file = file->next) {
        file->unsaved |= file->size > 0;
    }
    pthread_mutex_unlock(&store->lock);
}

static void load(struct store_file *file)
{
    uint8_t *copy = file->bytes + file->capacity;
    const ssize_t size = file->store->path[0] ? file_read(file->path, copy, file->capacity) : 0;
    const int cause = size < 0 ? errno : 0;
    if (cause != 0 && cause != ENOENT && cause != ENOTDIR && cause != EFBIG) {
        log_warning_once(&file->warning, "cannot read %s: %s; it is left as it is, and tried again",
                         file->path, strerror(cause));
        return;
    }
    pthread_mutex_lock(&file->store->lock);
    if (file->unreadable) { // unless it was written meanwhile
        file->unreadable = false;
        file->size = MAX(size, 0);
        memcpy(file->bytes, copy, file->size);
        const bool misfit = cause == EFBIG || (size == 0 && file->store->path[0]);
        file->damage = misfit ? "it is damaged, or from a later version of camstat" : NULL;
    }
    pthread_mutex_unlock(&file->store->lock);
}

// The folder is locked, so a name that is free stays free.
static bool set_aside(struct store_file *file, const char *damage)
{
    char aside[PATH_MAX + 32];
    for (int number = 1; number <= MAX_SET_ASIDE; number++) {
        snprintf(aside, sizeof aside, "%s.damaged-%d", file->path, number);
        if (access(aside, F_OK) != 0 && (rename(file->path, aside) == 0 || errno == ENOENT)) {
            log_warning("cannot use %s: %s; it is set aside as %s", file->path, damage, aside);
            return true;
        }
    }
    log_warning_once(&file->warning,
                     "cannot use %s: %s; nor can it be set aside, so no new one is kept until you "
                     "remove it",
                     file->path, damage);
    return false;
}

static bool save(struct store_file *file, size_t size)
{
    const bool in_place = file->worker == &file->store->workers[IN_PLACE_WORKER];
    if (size > 0 ? (in_place ? file_overwrite : file_replace)(file->path,
                                                              file->bytes + file->capacity, size)
                 : unlink(file->path) == 0 || errno == ENOENT) {
        file->warning = (struct log_repeat){0};
        return true;
    }
    log_warning_once(&file->warning,
                     "cannot write %s: %s; it will be tried again, but a restart before then "
                     "loses the change",
                     file->path, strerror(errno));
    return false;
}

static void update_file(struct store *store, struct store_file *file, bool last_chance)
{
    const bool may_write = store->claim && (last_chance || clock_monotonic() >= file->retry_at);
    pthread_mutex_lock(&store->lock);
    const bool unreadable = file->unreadable, unsaved = may_write && file->unsaved;
    const char *damage = may_write ? file->damage : NULL;
    const size_t size = file->size;
    memcpy(file->bytes + file->capacity, file->bytes, unsaved ? size : 0);
    file->unsaved &= !unsaved;
    pthread_mutex_unlock(&store->lock);

    if (unreadable) {
        load(file);
    }
    const bool cleared = !damage || set_aside(file, damage);
    const bool saved = cleared && (!unsaved || save(file, size));
    file->retry_at = saved ? file->retry_at : clock_monotonic() + RETRY_PERIOD;

    pthread_mutex_lock(&store->lock);
    file->damage = damage && cleared ? NULL : file->damage;
    if (!may_write || !saved) {
        file->progress = file->unsaved || unsaved ? STORE_FAILING : file->progress;
    } else if (!file->unsaved) {
        file->progress = STORE_WRITTEN;
    }
    file->unsaved |= unsaved && !saved;
    pthread_mutex_unlock(&store->lock);
}

static void sync_files(struct store *store)
{
    char names[MAX_SYNCS][STORE_NAME_SIZE];
    pthread_mutex_lock(&store->lock);
    const int count = store->sync_count;
    memcpy(names, store->syncs, sizeof names);
    store->sync_count = 0;
    pthread_mutex_unlock(&store->lock);

    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%.*s", store->path, STORE_NAME_SIZE, names[i]);
        file_sync(path);
    }
    if (count > 0) {
        file_sync(store->path);
    }
}

static void destroy(struct store *store)
{
    for (struct store_file *file = store->files, *next; file; file = next) {
        next = file->next;
        free(file);
    }
    close(store->lock_fd);
    for (int i = 0; i < WORKER_COUNT; i++) {
        close(store->workers[i].wake_fd);
    }
    free(store);
}

static void *run(void *argument)
{
    struct worker *worker = argument;
    struct store *store = worker->store;
    for (bool closing = false; !closing;) {
        clock_sleep(worker->wake_fd, clock_monotonic() + CHECK_PERIOD);
        eventfd_read(worker->wake_fd, &(eventfd_t){0});
        closing = store->closing;
        if (worker == &store->workers[MAIN_WORKER]) {
            keep_folder(store);
            sync_files(store);
        }
        for (struct store_file *file = store->files; file; file = file->next) {
            if (file->worker == worker) {
                update_file(store, file, closing);
            }
        }
    }
    return NULL;
}

static bool start_worker(struct store *store, struct worker *worker, struct error *error)
{
    if (!worker->started) {
        worker->store = store;
        close(worker->wake_fd);
        worker->wake_fd = thread_event(error);
        worker->started =
            worker->wake_fd >= 0 && thread_start(&worker->thread, "store", run, worker, error);
    }
    return worker->started;
}

struct store *store_open(const char *name, struct error *error)
{
    struct store *store = malloc(sizeof *store);
    if (!store) {
        error_no_memory(error);
        return NULL;
    }
    *store = (struct store){
        .lock_fd = -1,
        .workers = {{.wake_fd = -1}, {.wake_fd = -1}},
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    store_find_root(store->path);
    if (store->path[0]) {
        sprintf(strchr(store->path, '\0'), "/%.128s", name);
    }
    const bool usable = claim_folder(store, error) || error->code != EX_CONFIG;
    if (usable && !store->claim) {
        log_warning_once(&store->warning, "%s", error->message);
    }
    if (!usable || !start_worker(store, &store->workers[MAIN_WORKER], error)) {
        destroy(store);
        return NULL;
    }
    return store;
}

// False if the disk holds a thread up, which then keeps the store.
static bool end_threads(struct store *store)
{
    const double end = clock_monotonic() + CLOSE_WAIT;
    bool ended = true;
    store->closing = true;
    for (struct worker *worker = store->workers; worker < store->workers + WORKER_COUNT; worker++) {
        eventfd_write(worker->wake_fd, 1);
        ended &= !worker->started ||
                 thread_join_within(worker->thread, fmax(end - clock_monotonic(), 0.01));
    }
    return ended;
}

void store_flush(struct store *store)
{
    end_threads(store);
}

void store_close(struct store *store)
{
    if (store && end_threads(store)) {
        destroy(store);
    }
}

const char *store_path(const struct store *store)
{
    return store->path;
}

unsigned store_claim(const struct store *store)
{
    return store->claim;
}

// Past the bound, the kernel's own write-back has to do.
void store_sync(struct store *store, const char *name)
{
    pthread_mutex_lock(&store->lock);
    if (store->sync_count < MAX_SYNCS) {
        snprintf(store->syncs[store->sync_count++], STORE_NAME_SIZE, "%s", name);
    }
    pthread_mutex_unlock(&store->lock);
    eventfd_write(store->workers[MAIN_WORKER].wake_fd, 1);
}

static struct store_file *find_file(struct worker *worker, const char *name, size_t capacity)
{
    struct store *store = worker->store;
    struct store_file *file = store->files;
    while (file && strcmp(file->name, name) != 0) {
        file = file->next;
    }
    // Not from an arena: this is room for the worst case, and pages never touched cost nothing.
    if (!file && (file = malloc(sizeof *file + 2 * capacity))) {
        *file = (struct store_file){
            store->files, store, name, .capacity = capacity, .worker = worker, .unreadable = true};
        snprintf(file->path, sizeof file->path, "%s/%s", store->path, name);
        load(file);
        store->files = file;
    }
    return file;
}

struct store_file *store_file(struct store *store, const char *name, size_t capacity)
{
    return find_file(&store->workers[MAIN_WORKER], name, capacity);
}

struct store_file *store_file_in_place(struct store *store, const char *name, size_t capacity)
{
    struct worker *worker = &store->workers[IN_PLACE_WORKER];
    return start_worker(store, worker, &(struct error){0}) ? find_file(worker, name, capacity)
                                                           : NULL;
}

enum store_status
store_read(struct store_file *file,
           const char *(*decode)(void *context, const uint8_t *bytes, size_t size), void *context)
{
    pthread_mutex_lock(&file->store->lock);
    const char *damage = file->size > 0 ? decode(context, file->bytes, file->size) : NULL;
    if (damage) {
        file->damage = damage;
        file->size = 0;
        eventfd_write(file->worker->wake_fd, 1);
    }
    const enum store_status status = file->unreadable ? STORE_UNREADABLE
                                     : file->size > 0 ? STORE_FOUND
                                                      : STORE_ABSENT;
    pthread_mutex_unlock(&file->store->lock);
    return status;
}

void store_write(struct store_file *file, const void *bytes, size_t size)
{
    pthread_mutex_lock(&file->store->lock);
    size = MIN(size, file->capacity);
    if (file->unreadable || size != file->size || memcmp(file->bytes, bytes, size) != 0) {
        memcpy(file->bytes, bytes, file->size = size);
        file->unreadable = false;
        file->unsaved = true;
        file->progress = STORE_WRITING;
        eventfd_write(file->worker->wake_fd, 1);
    }
    pthread_mutex_unlock(&file->store->lock);
}

enum store_progress store_progress(struct store_file *file)
{
    pthread_mutex_lock(&file->store->lock);
    const enum store_progress progress = file->progress;
    pthread_mutex_unlock(&file->store->lock);
    return progress;
}
