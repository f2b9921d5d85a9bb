// What the kinds of source have in common. Private to src/source.
#pragma once

#include "source/frame_clock.h"
#include "source/source.h"

#include <poll.h>

enum {
    // The first frame may take this many timeouts, as a camera must warm up or a command connect.
    FIRST_FRAME_TIMEOUTS = 3,
    TIMEOUT_MIN_FRAMES = 3, // a timeout lasts at least this many frame intervals
};

// The first member of each driver's own struct.
struct source {
    const struct source_driver *driver;
    struct source_request request; // with the path filled in, unless the source is the command
    struct source_info info;
    bool reopenable;
    struct frame_clock clock;
    uint64_t dropped;
    double waiting_since; // when the wait for the next frame began; NAN until one is asked for
    bool silent;          // SOURCE_SILENT has been reported
    bool restarts;        // the command runs anew for each frame, which slows them all
    bool delivered;       // at least one frame has been delivered
};

// The functions are those of source.h. A driver counts its own dropped frames.
struct source_driver {
    size_t size; // of its struct, which starts zeroed
    bool (*open)(struct source *source, struct error *error);
    enum source_status (*read)(struct source *source, uint8_t *staging, double deadline,
                               struct frame *frame, struct error *error);
    void (*release)(struct source *source, int buffer); // NULL if it has no capture buffers
    void (*update)(struct source *source, const struct source_request *request); // may be NULL
    void (*close)(struct source *source); // also after a failed open
};

extern const struct source_driver capture_driver, file_driver, live_driver, pattern_driver;

// poll() until a monotonic deadline, through any signals. Returns whether any is ready.
bool source_poll(struct pollfd *fds, int count, double deadline);
// Sleeps until `due`. Returns false if the deadline or the request's wake_fd came first.
bool source_sleep(const struct source *source, double due, double deadline);

// For a source whose rate is reduced to its info.fps: when the next frame is due, given when this
// one was.
double source_next_due(const struct source *source, double due);

// source.fps or its default: for video, and for single pictures that are fetched again and again.
double source_fps(const struct source_settings *settings);
double source_picture_fps(const struct source_settings *settings);

// What is wrong with a path that is an address, or NULL.
const char *source_address_problem(const char *path);
// Refuses a frame that is too small or too large to measure.
bool source_check_size(long long width, long long height, struct error *error);
// Lets source.range and source.matrix overrule what the stream or the driver said.
void source_apply_colour(const struct source_settings *settings, struct layout *layout);
