// Gathers reports into a summary for each interval. All times are on the monotonic clock.
#pragma once

#include "base/arena.h"
#include "model/report.h"

struct window {
    const struct schema *schema;
    double interval;
    double start, due;
    uint64_t frames, dropped;
    // One of each for every value of the schema.
    uint64_t *counts;
    double *mean, *min, *max, *last;
};

// The memory comes from `arena`. False if that is short.
bool window_init(struct window *window, const struct schema *schema, double interval,
                 struct arena *arena);
// Counts intervals from `now`. The window must hold no frame.
void window_restart(struct window *window, double now);

void window_add(struct window *window, const struct report *report, double now);
// When to call window_close(): never, while there is nothing to summarise.
double window_deadline(const struct window *window);
// Ends the window and starts the next. The summary's arrays
// last until the next window_add(). With no frames there is no summary, and what was dropped
// counts towards the next one.
bool window_close(struct window *window, double now, struct summary *summary);
