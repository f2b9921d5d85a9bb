#include "report/latest.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OVERDUE_SECONDS = 30 };

void latest_init(struct latest *latest, const struct sink_context *context, struct arena *arena)
{
    const size_t count = context->schema->value_count;
    *latest = (struct latest){.context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    latest->values = arena_alloc(arena, count * sizeof(double));
    latest->history = arena_alloc(arena, count * LATEST_HISTORY_SECONDS * sizeof(float));
}

void latest_layout(struct latest *latest, const struct sink_layout *layout)
{
    pthread_mutex_lock(&latest->lock);
    snprintf(latest->format, sizeof latest->format, "%s", layout->format);
    snprintf(latest->device, sizeof latest->device, "%s", layout->device);
    latest->width = layout->width;
    latest->height = layout->height;
    latest->fps = layout->fps;
    latest->plan_bytes = layout->plan_bytes;
    pthread_mutex_unlock(&latest->lock);
}

void latest_camera(struct latest *latest, bool online)
{
    latest->camera_online = online;
    if (!online) {
        latest->current = false;
    }
}

static double last_recorded(const struct latest *latest)
{
    const uint64_t rows = latest->history_rows;
    return rows > 0 ? latest->history_times[(rows - 1) % LATEST_HISTORY_SECONDS] : -INFINITY;
}

static void record(struct latest *latest, size_t count)
{
    const double now = clock_monotonic();
    if (floor(now) == floor(last_recorded(latest))) {
        return;
    }
    const size_t row = latest->history_rows++ % LATEST_HISTORY_SECONDS;
    latest->history_times[row] = now;
    for (size_t i = 0; i < count; i++) {
        latest->history[row * count + i] = (float)latest->values[i];
    }
}

void latest_frame(struct latest *latest, const struct report *report)
{
    if (pthread_mutex_trylock(&latest->lock) == 0) {
        const size_t count = report->schema->value_count;
        memcpy(latest->values, report->values, count * sizeof(double));
        memcpy(latest->states, report->states, sizeof latest->states);
        record(latest, count);
        latest->current = true;
        pthread_mutex_unlock(&latest->lock);
    }
}

bool latest_stalled(const struct latest *latest)
{
    const double period = latest->fps > 0 ? 1 / latest->fps : 0;
    return latest->current && clock_monotonic() > last_recorded(latest) + period + OVERDUE_SECONDS;
}

double latest_value(const struct latest *latest, int index)
{
    return latest->current ? latest->values[index] : NAN;
}

enum state latest_state(const struct latest *latest, int index)
{
    return latest->current ? latest->states[index] : STATE_UNKNOWN;
}
