// Cuts a file, a pipe or a command's output into packets, one for each frame.
#pragma once

#include "source/format/container.h"
#include "source/frame_clock.h"
#include "source/stream/reader.h"

#include <stdatomic.h>

// A zeroed stream is closed.
struct stream {
    struct reader reader;
    const struct container *container; // NULL until the first bytes have come
    struct scanner scanner;
    struct packet packet;
    bool pending; // the packet has not been taken yet
    size_t body_left, tail_left;
    size_t refused_left; // bytes of a packet that is being passed over
    bool finished;
    atomic_bool repeats; // a command that prints one picture, and is run again for each
    uint64_t whole;      // packets taken since the start
};

// The request must outlive the stream.
bool stream_open(struct stream *stream, const struct source_request *request, struct error *error);
void stream_close(struct stream *stream);
// Starts a file or a command again, with what it now gives.
bool stream_restart(struct stream *stream, struct error *error);

// Returns SOURCE_FRAME once a packet is pending, after SOURCE_LAYOUT if its layout is new.
// An encoded body is then at reader_data(). A stream that ends with no whole frame fails.
enum source_status stream_next(struct stream *stream, double deadline, struct error *error);
// Moves the pending packet's body to `to`, or past it if that is NULL. Returns SOURCE_FRAME if it
// was whole. After SOURCE_WAITING, call again with the same `to`.
enum source_status stream_take(struct stream *stream, uint8_t *to, double deadline,
                               struct error *error);

// What the stream knows of when the pending packet's frame was taken.
struct frame_timing stream_timing(const struct stream *stream, uint64_t number);
// Says what is known at SOURCE_LAYOUT.
void stream_describe(const struct stream *stream, struct source_info *info);
// The room that any body of the present layout needs.
size_t stream_largest_body(const struct stream *stream);
