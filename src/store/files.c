// The files and records whose contents a store holds in memory, and writes whole.
#include "store/store_private.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/notice.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

// Seconds from a write that failed to the next try.
static const double RETRY_PERIOD = 5;
// Seconds for which store_record() waits for the thread to read it.
static const double RECORD_WAIT = 2;

struct store_file {
    struct store_file *next;
    struct store *store;
    const char *name;
    size_t capacity;
    bool is_record;
    atomic_uint read_tries;

    // Under the store's lock.
    size_t size;
    bool unread, unsaved;
    enum store_progress progress;
    const char *damage; // why the file on the disk is still to be set aside

    // The thread's own.
    double retry_at;
    struct log_repeat warning;

    uint8_t bytes[]; // the contents, then as much again for the thread to work on
};

static const char *path_of(const struct store_file *file, char path[PATH_MAX])
{
    pthread_mutex_lock(&file->store->lock);
    file_path_in(file->store->path, file->name, path);
    pthread_mutex_unlock(&file->store->lock);
    return path;
}

static uint8_t *working_copy(struct store_file *file)
{
    return file->bytes + file->capacity;
}

// Takes the working copy as what is stored, unless the file has been written meanwhile.
static void accept_contents(struct store_file *file, size_t size, const char *damage, bool unsaved)
{
    pthread_mutex_lock(&file->store->lock);
    if (file->unread) {
        memcpy(file->bytes, working_copy(file), size);
        file->size = size;
        file->damage = damage;
        file->unsaved = unsaved;
        file->unread = false;
    }
    pthread_mutex_unlock(&file->store->lock);
}

static void read_file(struct store_file *file)
{
    char path[PATH_MAX];
    const ssize_t size = file_read(path_of(file, path), working_copy(file), file->capacity);
    if (size > 0) {
        accept_contents(file, size, NULL, file->is_record);
    } else if (size == 0 || errno == EFBIG) {
        accept_contents(file, 0, "it is damaged, or from a later version of camstat", false);
    } else if (errno == ENOENT || errno == ENOTDIR) {
        accept_contents(file, 0, NULL, false);
    } else {
        log_warning_once(&file->warning, "cannot read %s: %s; it is left as it is, and tried again",
                         path, strerror(errno));
    }
}

static void read_record(struct store_file *file)
{
    const struct store_disk *disk = &file->store->disk;
    struct database *database = disk->database;
    size_t size = 0;
    if (database &&
        database_run(database, "SELECT value FROM records WHERE name = ?", "t", file->name, -1)) {
        const void *bytes = database_bytes(database, 0, &size);
        size = MIN(size, file->capacity);
        memcpy(working_copy(file), bytes, size);
    }
    if (disk->unreadable || (database && !database_end(database))) {
        return;
    }
    if (size > 0) {
        accept_contents(file, size, NULL, false);
    } else {
        read_file(file);
    }
}

// A file that has a replacement stays in its place until that is written. Otherwise a kill or a
// full disk would leave nothing to salvage at the next start.
static bool set_aside(struct store_file *file, const char *damage, bool has_replacement)
{
    char path[PATH_MAX], aside[PATH_MAX];
    path_of(file, path);
    const bool kept = has_replacement ? file_link_aside(path, "damaged", aside)
                                      : file_set_aside(path, "damaged", aside);
    if (kept) {
        notice_add("cannot use %s: %s; it is set aside as %s", path, damage, aside);
        return true;
    }
    if (errno == ENOENT) {
        return true;
    }
    log_warning_once(&file->warning,
                     "cannot use %s: %s; it cannot be renamed either, so no new one is stored "
                     "until you remove it",
                     path, damage);
    return false;
}

static bool write_file(struct store_file *file, size_t size)
{
    char path[PATH_MAX];
    path_of(file, path);
    const bool written = size > 0 ? file_replace_alone(path, working_copy(file), size)
                                  : unlink(path) == 0 || errno == ENOENT;
    if (!written) {
        log_warning_once(&file->warning,
                         "cannot write %s: %s; it will be tried again, but a restart before then "
                         "loses the change",
                         path, strerror(errno));
        return false;
    }
    file->warning = (struct log_repeat){0};
    return true;
}

static bool write_record(struct store_file *file, size_t size)
{
    struct database *database = file->store->disk.database;
    if (!database) {
        return false;
    }
    database_run(database, "REPLACE INTO records VALUES (?, ?)", "tb", file->name, -1,
                 working_copy(file), (int)size);
    // A file that it has taken over may go now.
    return database_end(database) && write_file(file, 0);
}

static bool save(struct store_file *file, size_t size)
{
    return file->is_record ? write_record(file, size) : write_file(file, size);
}

static void write_changes(struct store_file *file)
{
    struct store *store = file->store;
    pthread_mutex_lock(&store->lock);
    const char *damage = file->damage;
    const bool unsaved = file->unsaved;
    const size_t size = file->size;
    if (unsaved) {
        memcpy(working_copy(file), file->bytes, size);
        file->unsaved = false;
    }
    pthread_mutex_unlock(&store->lock);

    const bool cleared = !damage || set_aside(file, damage, unsaved && size > 0);
    const bool saved = cleared && (!unsaved || save(file, size));
    if (!saved) {
        file->retry_at = clock_monotonic() + RETRY_PERIOD;
    }

    pthread_mutex_lock(&store->lock);
    if (damage && cleared) {
        file->damage = NULL;
    }
    if (unsaved && !saved) {
        file->unsaved = true;
        file->progress = STORE_FAILING;
    } else if (!file->unsaved) {
        file->progress = STORE_WRITTEN;
    }
    pthread_mutex_unlock(&store->lock);
}

static void update(struct store_file *file, bool closing)
{
    struct store *store = file->store;
    pthread_mutex_lock(&store->lock);
    const bool unread = file->unread;
    // New contents are tried at once, whatever became of the last.
    const bool due =
        closing || file->progress == STORE_WRITING || clock_monotonic() >= file->retry_at;
    if (file->unsaved && !store->claim) {
        file->progress = STORE_FAILING;
    }
    pthread_mutex_unlock(&store->lock);

    if (unread && file->is_record) {
        read_record(file);
        file->read_tries++;
    } else if (unread) {
        read_file(file);
    }
    if (store->claim && due) {
        write_changes(file);
    }
}

void store_files_update(struct store *store, bool closing)
{
    for (struct store_file *file = store->files; file; file = file->next) {
        update(file, closing);
    }
}

void store_files_rewrite(struct store *store, bool records)
{
    pthread_mutex_lock(&store->lock);
    for (struct store_file *file = store->files; file; file = file->next) {
        if (file->is_record == records && file->size > 0) {
            file->unsaved = true;
            file->retry_at = 0;
        }
    }
    pthread_mutex_unlock(&store->lock);
}

void store_files_free(struct store *store)
{
    for (struct store_file *file = store->files, *next; file; file = next) {
        next = file->next;
        free(file);
    }
}

static struct store_file *find_file(struct store *store, const char *name, size_t capacity,
                                    bool is_record)
{
    for (struct store_file *file = store->files; file; file = file->next) {
        if (strcmp(file->name, name) == 0) {
            return file;
        }
    }
    // Not from an arena: this is room for the worst case, and pages never touched cost nothing.
    struct store_file *file = malloc(sizeof *file + 2 * capacity);
    if (!file) {
        return NULL;
    }
    *file = (struct store_file){
        .store = store,
        .name = name,
        .capacity = capacity,
        .is_record = is_record,
        .unread = true,
    };
    if (!is_record) {
        read_file(file);
    }
    pthread_mutex_lock(&store->lock);
    file->next = store->files;
    store->files = file;
    pthread_mutex_unlock(&store->lock);
    return file;
}

struct store_file *store_file(struct store *store, const char *name, size_t capacity)
{
    return find_file(store, name, capacity, false);
}

struct store_file *store_record(struct store *store, const char *name, size_t capacity)
{
    struct store_file *file = find_file(store, name, capacity, true);
    if (file) {
        eventfd_write(store->wake_fd, 1);
        clock_await(&file->read_tries, 1, RECORD_WAIT);
    }
    return file;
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
        eventfd_write(file->store->wake_fd, 1);
    }
    enum store_status status = file->size > 0 ? STORE_FOUND : STORE_ABSENT;
    if (file->unread) {
        status = STORE_UNREADABLE;
    }
    pthread_mutex_unlock(&file->store->lock);
    return status;
}

static void set_contents(struct store_file *file, const void *bytes, size_t size)
{
    memcpy(file->bytes, bytes, size);
    file->size = size;
    file->unread = false;
    file->unsaved = true;
    file->progress = STORE_WRITING;
    eventfd_write(file->store->wake_fd, 1);
}

void store_write(struct store_file *file, const void *bytes, size_t size)
{
    pthread_mutex_lock(&file->store->lock);
    size = MIN(size, file->capacity);
    if (file->unread || size != file->size || memcmp(file->bytes, bytes, size) != 0) {
        set_contents(file, bytes, size);
    }
    pthread_mutex_unlock(&file->store->lock);
}

void store_write_over_damage(struct store_file *file, const void *bytes, size_t size)
{
    pthread_mutex_lock(&file->store->lock);
    file->damage = "it is damaged";
    set_contents(file, bytes, MIN(size, file->capacity));
    pthread_mutex_unlock(&file->store->lock);
}

enum store_progress store_progress(struct store_file *file)
{
    pthread_mutex_lock(&file->store->lock);
    const enum store_progress progress = file->progress;
    pthread_mutex_unlock(&file->store->lock);
    return progress;
}
