// One line on stderr that is redrawn in place. Silent unless that is a terminal.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool enabled;
    bool visible;
    int input, input_count; // the first is 1
    double started, next_draw;
};

struct progress progress_make(int input_count);
void progress_next_input(struct progress *progress);
// `total` is 0 if it is not known.
void progress_update(struct progress *progress, uint64_t frames, uint64_t total);
// Call it before anything else is written to stderr.
void progress_clear(struct progress *progress);
