#include "source/stream/reader.h"

#include "base/clock.h"
#include "base/url.h"
#include "source/driver.h"
#include "source/video/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 128 * KIB,
    PIPE_BYTES = MIB,
};

static int open_path(const char *path, struct error *error)
{
    // Without O_NONBLOCK, opening a named pipe would wait for its writer.
    int fd;
    if (strcmp(path, "-") == 0) {
        fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    } else {
        fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    }
    if (fd < 0 && url_is_mistyped(path)) {
        error_set(error, EX_NOINPUT,
                  "there is no such file; an address must start with rtsp://, rtsps://, http:// "
                  "or https://");
    } else if (fd < 0) {
        error_set(error, EX_NOINPUT, "%s; check %s", strerror(errno),
                  errno == EACCES ? "who may read it" : "the path");
    }
    return fd;
}

static bool open_input(struct reader *reader, const struct source_request *request, bool decoded,
                       struct error *error)
{
    *reader = (struct reader){
        .wake_fd = reader->wake_fd,
        .buffer = reader->buffer,
        .capacity = reader->capacity,
        .decoded = decoded,
        .opened_at = clock_monotonic(),
    };
    if (decoded) {
        reader->fd = decoder_start(&reader->command, request, error);
    } else if (request->path) {
        reader->fd = open_path(request->path, error);
    } else {
        reader->fd = command_start(&reader->command, &request->settings->command, error);
    }
    reader->ended = reader->fd < 0;
    if (reader->fd < 0) {
        return false;
    }
    struct stat status = {0};
    fstat(reader->fd, &status);
    if (S_ISDIR(status.st_mode)) {
        return error_set(error, EX_NOINPUT, "is a folder; name the files in it");
    }
    reader->seekable = S_ISREG(status.st_mode);
    if (reader->seekable) {
        reader->size = status.st_size;
        reader->offset = lseek(reader->fd, 0, SEEK_CUR);
    } else {
        fcntl(reader->fd, F_SETPIPE_SZ, PIPE_BYTES); // fewer wake-ups for each frame
    }
    return true;
}

static void close_input(struct reader *reader)
{
    close(reader->fd); // first, so that a program blocked in a write can end
    command_stop(&reader->command);
}

bool reader_open(struct reader *reader, const struct source_request *request, struct error *error)
{
    *reader = (struct reader){.fd = -1, .wake_fd = request->wake_fd};
    if (!reader_reserve(reader, FIRST_CAPACITY, error)) {
        return false;
    }
    return open_input(reader, request, request->path && url_is(request->path), error);
}

bool reader_reopen(struct reader *reader, const struct source_request *request, bool decoded,
                   struct error *error)
{
    close_input(reader);
    return open_input(reader, request, decoded, error);
}

bool reader_finish(struct reader *reader, struct error *error)
{
    if (reader->command.pid == 0) {
        return true;
    }
    if (reader->decoded) {
        return video_program_finish(&reader->command, error);
    }
    return command_finish(&reader->command, error);
}

void reader_close(struct reader *reader)
{
    if (reader->buffer) {
        close_input(reader);
        free(reader->buffer);
    }
    *reader = (struct reader){0};
}

bool reader_reserve(struct reader *reader, size_t bytes, struct error *error)
{
    if (bytes <= reader->capacity) {
        return true;
    }
    // Not from an arena: this is room for the worst frame, and pages never touched cost nothing.
    uint8_t *buffer = realloc(reader->buffer, bytes);
    if (!buffer) {
        return error_set(error, EX_OSERR, "out of memory; use smaller frames");
    }
    reader->buffer = buffer;
    reader->capacity = bytes;
    return true;
}

static bool await_bytes(struct reader *reader, double deadline)
{
    struct pollfd fds[] = {
        {.fd = reader->fd, .events = POLLIN},
        {.fd = reader->wake_fd, .events = POLLIN},
        {.events = POLLIN},
    };
    do {
        fds[2].fd = reader->command.pid ? reader->command.messages : -1;
        if (!source_poll(fds, COUNT_OF(fds), deadline) || fds[1].revents) {
            return false;
        }
        if (fds[2].revents) {
            command_listen(&reader->command);
        }
    } while (!fds[0].revents && clock_monotonic() < deadline);
    return fds[0].revents != 0;
}

static enum reader_status read_some(struct reader *reader, uint8_t *to, size_t most, size_t *count,
                                    double deadline, struct error *error)
{
    while (!reader->ended) {
        if (!reader->seekable && !await_bytes(reader, deadline)) {
            return READER_WAITING;
        }
        ssize_t result;
        if (reader->seekable) {
            result = pread(reader->fd, to, most, reader->offset);
        } else {
            result = read(reader->fd, to, most);
        }
        if (result > 0) {
            *count = result;
            reader->offset += result;
            return READER_OK;
        }
        if (result < 0 && errno != EINTR && errno != EAGAIN) {
            error_set(error, EX_IOERR, "cannot be read: %s", strerror(errno));
            return READER_FAILED;
        }
        reader->ended = result == 0;
    }
    return READER_END;
}

enum reader_status reader_fill(struct reader *reader, size_t most, double deadline,
                               struct error *error)
{
    if (reader->begin > 0) {
        memmove(reader->buffer, reader_data(reader), reader_held(reader));
        reader->end -= reader->begin;
        reader->begin = 0;
    }
    if (reader->end == reader->capacity &&
        !reader_reserve(reader, reader->capacity + reader->capacity / 2, error)) {
        return READER_FAILED;
    }
    size_t count = 0;
    const enum reader_status status =
        read_some(reader, reader->buffer + reader->end, MIN(most, reader->capacity - reader->end),
                  &count, deadline, error);
    reader->end += count;
    return status;
}

void reader_drop(struct reader *reader, size_t count)
{
    reader->begin += count;
}

enum reader_status reader_take(struct reader *reader, uint8_t *to, size_t *left, double deadline,
                               struct error *error)
{
    size_t done = MIN(*left, reader_held(reader));
    if (to) {
        memcpy(to, reader_data(reader), done);
    }
    reader_drop(reader, done);
    *left -= done;
    if (!to && reader->seekable && (off_t)*left <= reader->size - reader->offset) {
        reader->offset += (off_t)*left;
        *left = 0;
    }
    enum reader_status status = READER_OK;
    while (*left > 0 && status == READER_OK) {
        size_t count = 0;
        if (to) {
            status = read_some(reader, to + done, *left, &count, deadline, error);
        } else {
            status = read_some(reader, reader->buffer, MIN(*left, FIRST_CAPACITY), &count, deadline,
                               error);
        }
        done += count;
        *left -= count;
    }
    return status;
}

off_t reader_remaining(const struct reader *reader)
{
    return reader->size - reader->offset + (off_t)reader_held(reader);
}
