#include "report/window.h"

#include <math.h>

bool window_init(struct window *window, const struct schema *schema, double interval,
                 struct arena *arena)
{
    const size_t count = schema->value_count;
    *window = (struct window){
        .schema = schema,
        .interval = interval,
        .counts = arena_alloc(arena, count * sizeof(uint64_t)),
        .mean = arena_alloc(arena, count * sizeof(double)),
        .min = arena_alloc(arena, count * sizeof(double)),
        .max = arena_alloc(arena, count * sizeof(double)),
        .last = arena_alloc(arena, count * sizeof(double)),
    };
    return !arena->failed;
}

void window_restart(struct window *window, double now)
{
    window->start = now;
    window->due = now + window->interval;
}

// Steps by whole intervals, so that lateness never adds up.
static void schedule_after(struct window *window, double now)
{
    window->due += (floor((now - window->due) / window->interval) + 1) * window->interval;
}

static void take_first_frame(struct window *window, double now)
{
    if (now >= window->due) {
        schedule_after(window, now);
        window->start = window->due - window->interval;
    }
    for (int i = 0; i < window->schema->value_count; i++) {
        window->counts[i] = 0;
        window->mean[i] = window->min[i] = window->max[i] = NAN;
    }
}

void window_add(struct window *window, const struct report *report, double now)
{
    if (window->frames++ == 0) {
        take_first_frame(window, now);
    }
    for (int i = 0; i < window->schema->value_count; i++) {
        const double value = report->values[i];
        window->last[i] = value;
        if (!report->fresh[i] || !isfinite(value)) {
            continue;
        }
        // A running mean stays exact for a constant, and between the extremes for any value.
        const double count = (double)++window->counts[i];
        if (count == 1) {
            window->mean[i] = value;
        } else {
            window->mean[i] += (value - window->mean[i]) / count;
        }
        window->min[i] = fmin(window->min[i], value);
        window->max[i] = fmax(window->max[i], value);
    }
}

double window_deadline(const struct window *window)
{
    return window->frames > 0 ? window->due : INFINITY;
}

bool window_close(struct window *window, double now, struct summary *summary)
{
    if (window->frames == 0) {
        return false;
    }
    *summary = (struct summary){
        .schema = window->schema,
        .window = now - window->start,
        .frames = window->frames,
        .dropped = window->dropped,
        .mean = window->mean,
        .min = window->min,
        .max = window->max,
        .last = window->last,
    };
    window->frames = window->dropped = 0;
    window->start = now;
    schedule_after(window, now);
    return true;
}
