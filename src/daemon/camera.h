// All that the daemon builds from a configuration, and that a reload may replace.
#pragma once

#include "daemon/input.h"
#include "daemon/planning.h"
#include "daemon/state_folder.h"

struct setup {
    const struct config *config;
    struct config *owned_config; // the same, unless it is the one that the daemon started with
    struct state_folder *folder;
    struct gpu *gpu;
    struct feed *feed;
    struct judge *judge;
    struct pipeline *pipeline; // NULL until it is first planned
};

// Fills a setup that has its configuration, but not its pipeline. Each part is shared with
// `previous` if it suits; for the first setup, pass a zeroed one.
bool setup_open(struct setup *setup, const struct setup *previous, int wake_fd,
                struct error *error);
// Frees the parts that `kept` does not share. Safe on a half-open setup.
void setup_close(struct setup *setup, const struct setup *kept);
