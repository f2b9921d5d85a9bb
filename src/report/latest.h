// The latest numbers and the last minutes, which the frame loop writes and a server reads.
// The frame loop never waits for a reader: it skips the update instead.
#pragma once

#include "report/service.h"

#include <pthread.h>

enum { LATEST_HISTORY_SECONDS = 300 };

struct latest {
    const struct service_context *context;
    atomic_bool camera_online;
    atomic_bool current; // the values and states are of the camera that is online now

    pthread_mutex_t lock; // over the rest
    struct camera_info camera;
    double *values;
    const char **reasons; // as in a report

    // A ring of one frame's values from each second. Row n of all time is at n % its length.
    float *history;
    double history_times[LATEST_HISTORY_SECONDS]; // monotonic
    uint64_t history_rows;
};

// Takes its memory from `arena`, and sets arena->failed if there is too little.
void latest_init(struct latest *latest, const struct service_context *context, struct arena *arena);

// From the frame loop. Only the first two may wait. History carries over by each value's path.
void latest_inherit(struct latest *latest, const struct latest *previous);
void latest_layout(struct latest *latest, const struct camera_info *info);
void latest_camera(struct latest *latest, bool online);
void latest_frame(struct latest *latest, const struct report *report);

// The rest need the lock. Whether frames have stopped with the camera online, as on a hung device.
bool latest_stalled(const struct latest *latest);
// Unknown while there is no camera.
double latest_value(const struct latest *latest, int index);
// Why it is unknown. NULL if it is known, if there is no camera, or if no reason was given.
const char *latest_reason(const struct latest *latest, int index);
