#include "base/writer.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *run(void *argument)
{
    struct writer *writer = argument;
    for (;;) {
        pthread_mutex_lock(&writer->lock);
        while (writer->used == 0) {
            // So that most of the ring's pages stay untouched if the reader keeps up.
            writer->start = 0;
            pthread_cond_wait(&writer->added, &writer->lock);
        }
        const char *bytes = writer->bytes + writer->start;
        const size_t size = MIN(writer->used, writer->capacity - writer->start);
        pthread_mutex_unlock(&writer->lock);

        poll(&(struct pollfd){writer->fd, POLLOUT, 0}, 1, -1); // it may be non-blocking
        const ssize_t written = write(writer->fd, bytes, size);
        size_t done;
        if (written < 0) {
            writer->failure = errno;
            done = size; // what cannot be written is dropped
        } else {
            writer->failure = 0;
            done = (size_t)written;
        }

        pthread_mutex_lock(&writer->lock);
        writer->start = (writer->start + done) % writer->capacity;
        writer->used -= done;
        pthread_mutex_unlock(&writer->lock);
    }
    return NULL;
}

bool writer_start(struct writer *writer, int fd, size_t capacity, struct error *error)
{
    *writer = (struct writer){
        .fd = fd,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .added = PTHREAD_COND_INITIALIZER,
        .bytes = malloc(capacity),
        .capacity = capacity,
    };
    if (!writer->bytes) {
        return error_no_memory(error);
    }
    pthread_t thread;
    return thread_start(&thread, "writer", run, writer, error);
}

bool writer_add_line(struct writer *writer, const char *line, size_t length)
{
    pthread_mutex_lock(&writer->lock);
    const bool fits = length < writer->capacity - writer->used;
    if (fits) {
        const size_t at = (writer->start + writer->used) % writer->capacity;
        const size_t head = MIN(length, writer->capacity - at);
        memcpy(writer->bytes + at, line, head);
        memcpy(writer->bytes, line + head, length - head);
        writer->bytes[(at + length) % writer->capacity] = '\n';
        writer->used += length + 1;
        pthread_cond_signal(&writer->added);
    }
    pthread_mutex_unlock(&writer->lock);
    return fits;
}

void writer_flush(struct writer *writer, double seconds)
{
    for (const double end = clock_monotonic() + seconds;
         writer->used > 0 && clock_monotonic() < end;) {
        poll(NULL, 0, 1);
    }
}
