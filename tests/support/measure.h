// Runs frames through a real pipeline. Any failure fails the current test.
//
//     struct measure *measure = measure_create();
//     measure->settings.metrics.edges.sigma = 3;
//     measure_plan(measure, layout_grey(width, height));
//     measure_frame(measure, pixels);
//     assert_int_equal(measure_value(measure, "edges.count"), expected);
//     measure_free(measure);
#pragma once

#include "pipeline/pipeline.h"

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>
// clang-format on

struct measure {
    struct pipeline_settings settings;
    struct schema schema;
    struct gpu *gpu;
    struct gpu_settings opened_with;
    struct pipeline *pipeline;
    struct layout layout;
    struct report *report;
};

// With default settings, but every metric off: each one that is on costs a compilation.
struct measure *measure_create(void);
void measure_free(struct measure *measure);

// Adds a zone with these corners, as x and y in turn; with none, it is the whole frame.
struct zone_settings *measure_add_zone(struct measure *measure, const char *name,
                                       const double *corners, int corner_count);

// Plans, or plans again, for the settings as they now are. Kernels built before are reused.
void measure_plan(struct measure *measure, struct layout layout);
bool measure_try_plan(struct measure *measure, struct layout layout, struct error *error);
// Measures and inspects the next frame.
struct report *measure_frame(struct measure *measure, const void *data);
double measure_value(const struct measure *measure, const char *path);

// A seeded generator that is the same on every platform. The state must not be 0.
uint32_t random_next(uint32_t *state);
// In low..high, inclusive.
int random_between(uint32_t *state, int low, int high);
