// One camera's state folder, with its files and its database. One thread does all the writing and
// syncing, and makes the folder again if it vanishes. So a disk that is full, read-only or stalled
// holds up only that thread, and whoever opens a store or a file. Any thread may use a store.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdint.h>

enum { STORE_NAME_SIZE = 32, STORE_PATH_SIZE = PATH_MAX - 2 * STORE_NAME_SIZE };

struct store;
struct store_file;

// The folder and its database, as the store's thread finds them at the start of a turn.
struct store_disk {
    const char *folder; // "" if there is none
    unsigned claim;     // as store_claim() gives it
    // NULL while there is none, or it cannot be read.
    struct database *database;
    unsigned database_openings; // grows each time that it is opened, perhaps as a new file
    bool unreadable;            // there is a database, but it cannot be read for now
};

// More work for the store's thread.
struct store_job {
    void *context;
    // Called at least once a second, after each store_wake(), and a last time with `closing`.
    // Returns the monotonic time at which it wants its next turn. `disk` stays where it is.
    double (*turn)(void *context, const struct store_disk *disk, bool closing);
};

struct store_request {
    const char *folder;   // "" if there is none
    bool of_another_user; // root is using it, and must leave all that it writes to that user
    struct store_job job; // a store with no job has no database
};

// Locks the folder, and waits a moment for the first turn. It fails with EX_CONFIG if another
// daemon has the folder. One that cannot be written is logged, and still read.
struct store *store_open(const struct store_request *request, struct error *error);
// Gives the thread a last turn, and ends it. Returns false if the disk holds it up for too long.
bool store_finish(struct store *store);
// Finishes it first. If that fails, it frees nothing, and the job must not either. Takes NULL.
bool store_close(struct store *store);
// Asks for a turn. It never waits.
void store_wake(struct store *store);

// Copies the folder's path, and returns the copy.
const char *store_path(struct store *store, char path[STORE_PATH_SIZE]);
// Not 0 while the folder is this daemon's to write in. It changes when the folder is made again.
unsigned store_claim(const struct store *store);
// Soon renames the folder to the path of a link that leads to it.
void store_move(struct store *store, const char *link);
// Fails as store_open() would if a daemon in another process has this folder.
bool store_is_free(const char *folder, struct error *error);

// A file that is replaced whole, and whose contents the store holds. It is read at the first call
// for its name, a literal, and lives as long as the store. NULL if memory is short.
struct store_file *store_file(struct store *store, const char *name, size_t capacity);
// The same, but kept as a small record in the database. It takes over a file of its name.
struct store_file *store_record(struct store *store, const char *name, size_t capacity);

enum store_status {
    STORE_ABSENT,
    STORE_FOUND,
    STORE_UNREADABLE, // for now: it is left as it is, and tried again
};

// `decode` returns NULL, or a literal that says what is wrong. Such a file is set aside.
enum store_status
store_read(struct store_file *file,
           const char *(*decode)(void *context, const uint8_t *bytes, size_t size), void *context);
// Copies at most the file's capacity. With no bytes, removes the file.
void store_write(struct store_file *file, const void *bytes, size_t size);
// The same, but first the file on the disk is set aside as damaged.
void store_write_over_damage(struct store_file *file, const void *bytes, size_t size);

// Of the last store_write(). What is written is safe from the end of this process.
enum store_progress { STORE_WRITTEN, STORE_WRITING, STORE_FAILING };
enum store_progress store_progress(struct store_file *file);
