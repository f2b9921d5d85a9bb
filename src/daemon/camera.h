// All that the daemon builds from a configuration, and that a reload may replace.
#pragma once

#include "daemon/input.h"
#include "daemon/planning.h"
#include "daemon/state_folder.h"

struct camera {
    const struct config *config;
    struct config *owned_config; // the same, unless it is the one that the daemon started with
    struct state_folder *folder;
    struct gpu *gpu;
    struct input *input;
    struct analyzers *analyzers;
    struct pipeline *pipeline; // NULL until it is first planned
};

// Fills a camera that has its configuration, but not its pipeline. Each part is shared with
// `previous` if it suits; for the first camera, pass a zeroed one.
bool camera_open(struct camera *camera, const struct camera *previous, int wake_fd,
                 struct error *error);
// Frees the parts that `kept` does not share. Safe on a half-open camera.
void camera_close(struct camera *camera, const struct camera *kept);
