// Writes to a descriptor from a thread of its own, so that a stalled reader blocks no other thread.
// Any thread may use a writer. It lasts as long as the process, since a blocked write cannot be
// cancelled.
#pragma once

#include "base/thread.h"

#include <stdatomic.h>

struct writer {
    int fd;
    atomic_int failure; // the errno of the last write, or 0
    atomic_size_t used; // bytes that wait
    pthread_mutex_t lock;
    pthread_cond_t added;
    char *bytes; // a ring
    size_t capacity, start;
};

bool writer_start(struct writer *writer, int fd, size_t capacity, struct error *error);
// Queues a line and its newline. False if there is no room for all of it.
bool writer_add_line(struct writer *writer, const char *line, size_t length);
// Waits until all is written, or for `seconds`. A zeroed writer has nothing to wait for.
void writer_flush(struct writer *writer, double seconds);
