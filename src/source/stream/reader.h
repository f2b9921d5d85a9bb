// Bytes from a file, a pipe or a command, read without ever waiting past a deadline. A call that
// returns READER_WAITING has lost nothing, and can be repeated.
#pragma once

#include "source/stream/command.h"

enum reader_status { READER_OK, READER_WAITING, READER_END, READER_FAILED };

// A zeroed reader is closed.
struct reader {
    int fd;
    int wake_fd;
    struct running_command command;
    bool decoded; // the command is camstat-video
    double opened_at;
    bool seekable;
    off_t offset, size; // of a seekable file; `offset` is that of the next read
    uint8_t *buffer;
    size_t capacity;
    size_t begin, end; // what has been read but not used
    bool ended;
};

// Opens the request's path, or starts its command if it has none.
bool reader_open(struct reader *reader, const struct source_request *request, struct error *error);
// Starts again with what the path or command now gives or, if `decoded`, with what camstat-video
// makes of it.
bool reader_reopen(struct reader *reader, const struct source_request *request, bool decoded,
                   struct error *error);
// After the last byte: returns false if the program that wrote them has failed.
bool reader_finish(struct reader *reader, struct error *error);
void reader_close(struct reader *reader);

static inline const uint8_t *reader_data(const struct reader *reader)
{
    return reader->buffer + reader->begin;
}

static inline size_t reader_held(const struct reader *reader)
{
    return reader->end - reader->begin;
}

// Makes room to hold so many bytes, after which holding them allocates nothing.
bool reader_reserve(struct reader *reader, size_t bytes, struct error *error);
// Adds at least one byte, and at most `most`, to what is held.
enum reader_status reader_fill(struct reader *reader, size_t most, double deadline,
                               struct error *error);
// Lets go of bytes that are held.
void reader_drop(struct reader *reader, size_t count);
// Copies bytes to `to`, or skips them if it is NULL, until `*left` has counted down to 0. Bytes
// that are not in the buffer yet are read straight into `to`.
enum reader_status reader_take(struct reader *reader, uint8_t *to, size_t *left, double deadline,
                               struct error *error);

// For a seekable file: the bytes not yet used.
off_t reader_remaining(const struct reader *reader);
