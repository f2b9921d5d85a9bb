#include "support/measure.h"

#include <stdlib.h>
#include <string.h>

struct measure *measure_create(void)
{
    struct measure *measure = calloc(1, sizeof *measure);
    if (!measure) {
        abort();
    }
    option_table_reset(&pipeline_options, &measure->settings);
    for (int m = 0; m < METRIC_COUNT; m++) {
        ((struct metric_common *)metric_settings_at(&measure->settings.metrics, m))->enabled =
            false;
    }
    return measure;
}

void measure_free(struct measure *measure)
{
    pipeline_free(measure->pipeline);
    gpu_close(measure->gpu);
    arena_free(&measure->schema.arena);
    free(measure);
}

struct zone_settings *measure_add_zone(struct measure *measure, const char *name,
                                       const double *corners, int corner_count)
{
    struct zone_settings *zone = &measure->settings.zones.items[measure->settings.zones.count++];
    memset(zone, 0, sizeof *zone);
    snprintf(zone->name, sizeof zone->name, "%s", name);
    zone->metrics.count = -1;
    zone->plane.channel = -1;
    zone->plane.filters.count = -1;
    zone->shape.polygon.count = corner_count;
    for (int i = 0; i < corner_count; i++) {
        zone->shape.polygon.items[i] = (struct vertex){2, {corners[2 * i], corners[2 * i + 1]}};
    }
    return zone;
}

static bool same_device_settings(const struct gpu_settings *a, const struct gpu_settings *b)
{
    return strcmp(a->device, b->device) == 0 && a->storage == b->storage &&
           a->kernels == b->kernels && a->strip_width == b->strip_width &&
           a->zero_copy == b->zero_copy;
}

bool measure_try_plan(struct measure *measure, struct layout layout, struct error *error)
{
    pipeline_free(measure->pipeline);
    measure->pipeline = NULL;
    arena_free(&measure->schema.arena);
    if (!measure->gpu || !same_device_settings(&measure->opened_with, &measure->settings.opencl)) {
        // Opened before the last is closed, so that the driver stays loaded.
        struct gpu *previous = measure->gpu;
        measure->opened_with = measure->settings.opencl;
        measure->gpu = gpu_open(&measure->opened_with, error);
        gpu_close(previous);
    }
    if (!measure->gpu) {
        return false;
    }
    arena_free(&measure->schema.arena);
    measure->schema = (struct schema){0};
    pipeline_describe(&measure->settings, &measure->schema);
    measure->layout = layout;
    const struct pipeline_request request = {.settings = &measure->settings,
                                             .schema = &measure->schema,
                                             .layout = layout,
                                             .inspectable = true};
    measure->pipeline = pipeline_plan(measure->gpu, &request, error);
    return measure->pipeline != NULL;
}

void measure_plan(struct measure *measure, struct layout layout)
{
    struct error error;
    if (!measure_try_plan(measure, layout, &error)) {
        fail_msg("%s", error.message);
    }
}

struct report *measure_frame(struct measure *measure, const void *data)
{
    struct error error;
    const struct frame frame = {.data = data, .buffer = -1};
    const bool started = pipeline_upload(measure->pipeline, &frame, &error) &&
                         pipeline_start(measure->pipeline, true, &error);
    measure->report = started ? pipeline_finish(measure->pipeline, &error) : NULL;
    if (!measure->report) {
        fail_msg("%s", error.message);
    }
    return measure->report;
}

double measure_value(const struct measure *measure, const char *path)
{
    const int index = schema_find(&measure->schema, path);
    if (index < 0) {
        fail_msg("the report has no %s", path);
    }
    return measure->report->values[index];
}

// Marsaglia's xorshift32.
uint32_t random_next(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

int random_between(uint32_t *state, int low, int high)
{
    return low + (int)(random_next(state) % (uint32_t)(high - low + 1));
}
