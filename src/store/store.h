// One camera's state folder. A thread of its own does all the writing and syncing, and makes the
// folder again if it vanishes, so only store_open(), store_file() and store_close() ever wait for
// the disk. Any thread may use a store.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdint.h>

enum { STORE_NAME_SIZE = 32, STORE_PATH_SIZE = PATH_MAX - 2 * STORE_NAME_SIZE };

struct store;
struct store_file;

// The folder that holds each camera's, or "" if the environment gives none.
void store_find_root(char root[STORE_PATH_SIZE]);

// The system service's, where a command looks too; NULL if the environment names the only one.
const char *store_system_root(void);

// Fails if another daemon holds the folder. One that cannot be written is logged, and still read.
struct store *store_open(const char *name, struct error *error);
// Gives what is still to be written a moment, and writes no more.
void store_flush(struct store *store);
// Flushes it first. Takes NULL.
void store_close(struct store *store);
const char *store_path(const struct store *store);
// Not 0 while the folder is this daemon's to write in. It changes when the folder is made again.
unsigned store_claim(const struct store *store);
// Soon makes a file that its owner writes by itself safe from a power cut, and its name too.
void store_sync(struct store *store, const char *name);

// A file that is replaced whole, and whose contents the store holds. It is read at the first call
// for its name, a literal, and lives as long as the store. NULL if memory is short.
struct store_file *store_file(struct store *store, const char *name, size_t capacity);
// The same, but overwritten in place, promptly and with no sync, for contents that change often.
struct store_file *store_file_in_place(struct store *store, const char *name, size_t capacity);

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

// Of the last store_write(). What is written is safe from the end of this process.
enum store_progress { STORE_WRITTEN, STORE_WRITING, STORE_FAILING };
enum store_progress store_progress(struct store_file *file);
