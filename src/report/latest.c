#include "report/latest.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OVERDUE_SECONDS = 30 };

void live_init(struct live *live, const struct sink_context *context, struct arena *arena)
{
    const size_t count = context->schema->value_count;
    *live = (struct live){.context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    live->values = arena_alloc(arena, count * sizeof(double));
    live->history = arena_alloc(arena, count * LIVE_HISTORY_SECONDS * sizeof(float));
}

void live_layout(struct live *live, const struct sink_layout *layout)
{
    pthread_mutex_lock(&live->lock);
    snprintf(live->format, sizeof live->format, "%s", layout->format);
    snprintf(live->device, sizeof live->device, "%s", layout->device);
    live->width = layout->width;
    live->height = layout->height;
    live->fps = layout->fps;
    live->plan_bytes = layout->plan_bytes;
    pthread_mutex_unlock(&live->lock);
}

void live_camera(struct live *live, bool online)
{
    live->camera_online = online;
    if (!online) {
        live->current = false;
    }
}

static double last_recorded(const struct live *live)
{
    const uint64_t rows = live->history_rows;
    return rows > 0 ? live->history_times[(rows - 1) % LIVE_HISTORY_SECONDS] : -INFINITY;
}

static void record(struct live *live, size_t count)
{
    const double now = clock_monotonic();
    if (floor(now) == floor(last_recorded(live))) {
        return;
    }
    const size_t row = live->history_rows++ % LIVE_HISTORY_SECONDS;
    live->history_times[row] = now;
    for (size_t i = 0; i < count; i++) {
        live->history[row * count + i] = (float)live->values[i];
    }
}

void live_frame(struct live *live, const struct report *report)
{
    if (pthread_mutex_trylock(&live->lock) == 0) {
        const size_t count = report->schema->value_count;
        memcpy(live->values, report->values, count * sizeof(double));
        memcpy(live->states, report->states, sizeof live->states);
        record(live, count);
        live->current = true;
        pthread_mutex_unlock(&live->lock);
    }
}

bool live_stalled(const struct live *live)
{
    const double period = live->fps > 0 ? 1 / live->fps : 0;
    return live->current && clock_monotonic() > last_recorded(live) + period + OVERDUE_SECONDS;
}

double live_value(const struct live *live, int index)
{
    return live->current ? live->values[index] : NAN;
}

enum state live_state(const struct live *live, int index)
{
    return live->current ? live->states[index] : STATE_UNKNOWN;
}
