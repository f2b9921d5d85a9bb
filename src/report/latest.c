#include "report/latest.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

enum { OVERDUE_SECONDS = 30 };

void latest_init(struct latest *latest, const struct service_context *context, struct arena *arena)
{
    const size_t count = context->schema->value_count;
    *latest = (struct latest){.context = context, .lock = PTHREAD_MUTEX_INITIALIZER};
    latest->values = arena_alloc(arena, count * sizeof(double));
    latest->reasons = arena_alloc(arena, count * sizeof(const char *));
    latest->history = arena_alloc(arena, count * LATEST_HISTORY_SECONDS * sizeof(float));
}

void latest_inherit(struct latest *latest, const struct latest *previous)
{
    const struct schema *schema = latest->context->schema, *old = previous->context->schema;
    for (int i = 0; i < schema->value_count; i++) {
        const int from = schema_find(old, schema->values[i].path);
        if (from < 0) {
            latest->values[i] = NAN;
            for (size_t row = 0; row < LATEST_HISTORY_SECONDS; row++) {
                latest->history[row * schema->value_count + i] = NAN;
            }
            continue;
        }
        latest->values[i] = previous->values[from];
        latest->reasons[i] = previous->reasons[from];
        for (size_t row = 0; row < LATEST_HISTORY_SECONDS; row++) {
            latest->history[row * schema->value_count + i] =
                previous->history[row * old->value_count + from];
        }
    }
    memcpy(latest->history_times, previous->history_times, sizeof latest->history_times);
    latest->history_rows = previous->history_rows;
    latest->camera_online = previous->camera_online;
    latest->current = previous->current;
}

void latest_layout(struct latest *latest, const struct camera_info *info)
{
    pthread_mutex_lock(&latest->lock);
    latest->camera = *info;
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
    if (rows == 0) {
        return -INFINITY;
    }
    return latest->history_times[(rows - 1) % LATEST_HISTORY_SECONDS];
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
        memcpy(latest->reasons, report->reasons, count * sizeof(const char *));
        record(latest, count);
        latest->current = true;
        pthread_mutex_unlock(&latest->lock);
    }
}

bool latest_stalled(const struct latest *latest)
{
    double period = 0;
    if (latest->camera.fps > 0) {
        period = 1 / latest->camera.fps;
    }
    return latest->current && clock_monotonic() > last_recorded(latest) + period + OVERDUE_SECONDS;
}

double latest_value(const struct latest *latest, int index)
{
    return latest->current ? latest->values[index] : NAN;
}

const char *latest_reason(const struct latest *latest, int index)
{
    return latest->current ? latest->reasons[index] : NULL;
}
