// What store.c, which has the folder and the thread, shares with files.c.
#pragma once

#include "store/database_file.h"
#include "store/store.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

struct store {
    struct store_job job;
    uid_t owner; // as whom files are written
    gid_t group;
    int wake_fd;
    pthread_t thread;
    bool running;
    atomic_bool closing;
    atomic_uint claim, turns;
    _Atomic(struct store_file *) files;

    // Over these two and the files' contents. It is never held during a call to the disk.
    pthread_mutex_t lock;
    char path[STORE_PATH_SIZE];     // only the thread changes it
    char new_path[STORE_PATH_SIZE]; // where the folder is to move, or ""

    // The thread's own.
    int lock_fd;
    unsigned claims; // so far
    struct database database;
    struct store_disk disk;
    double check_time; // when to look at the folder and the database again
    struct log_repeat warning;
};

// For the thread: reads, sets aside and writes whatever is due. `closing` retries at once.
void store_files_update(struct store *store, bool closing);
// For the thread: the folder or the database is new, and lacks what was written to the old one.
void store_files_rewrite(struct store *store, bool records);
void store_files_free(struct store *store);
