// The latest numbers and the last minutes, which the frame loop writes and a server reads.
// The frame loop never waits for a reader: it skips the update instead.
#pragma once

#include "base/arena.h"
#include "base/option.h"
#include "report/sink.h"

#include <pthread.h>

enum { LATEST_HISTORY_SECONDS = 300 };

struct latest {
    const struct sink_context *context;
    atomic_bool camera_online;
    atomic_bool current; // the values and states are of the camera that is online now

    pthread_mutex_t lock; // over the rest
    char format[OPTION_NAME_SIZE], device[OPTION_TEXT_SIZE];
    int width, height;
    double fps; // 0 if unknown
    size_t plan_bytes;
    double *values;
    enum state states[MAX_STATES];

    // A ring of one frame's values from each second. Row n of all time is at n % its length.
    float *history;
    double history_times[LATEST_HISTORY_SECONDS]; // monotonic
    uint64_t history_rows;
};

// Takes its memory from `arena`, and sets arena->failed if there is too little.
void latest_init(struct latest *latest, const struct sink_context *context, struct arena *arena);

// From the frame loop. Only latest_layout() may wait.
void latest_layout(struct latest *latest, const struct sink_layout *layout);
void latest_camera(struct latest *latest, bool online);
void latest_frame(struct latest *latest, const struct report *report);

// The rest need the lock. Whether frames have stopped with the camera online, as on a hung device.
bool latest_stalled(const struct latest *latest);
// Both are unknown while there is no camera.
double latest_value(const struct latest *latest, int index);
enum state latest_state(const struct latest *latest, int index);
