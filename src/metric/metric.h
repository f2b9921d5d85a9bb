// A metric is one descriptor. Configuration, JSON, summaries, rules and dashboards derive from it.
#pragma once

#include "model/frame.h"
#include "model/learner.h"
#include "model/report.h"
#include "ops/plane.h"
#include "ops/zone_map.h"

// The first member, named `common`, of every metric's settings.
struct metric_common {
    bool enabled;
    int every;
    int work_group[2];
};

// The first rows of every metric's option table.
// clang-format off
#define METRIC_COMMON_OPTIONS(on)                                                                  \
    {OPTION(struct metric_common, enabled, BOOL), .initial = (on),                                 \
     .help = "Whether to measure it."},                                                            \
    {OPTION(struct metric_common, every, INT), .initial = 1, .min = 1, .max = 100000,              \
     .help = "Measure each Nth frame; the values are null on the others."},                        \
    {OPTION(struct metric_common, work_group, PAIR), .min = 1, .max = 4096,                        \
     .help = "The work-group size of its tile kernels; setting it makes \"auto\" choose them."}
// clang-format on

// What a metric is planned on. It is planned once for each plane that some zone needs, which may
// be a crop of the frame.
struct metric_input {
    struct gpu_plan *plan;
    const struct plane *plane;
    const struct zone_map *zones;
    bool whole_frame; // false on a plane of zones alone, where region 0 and attach() go unused
    bool inspectable; // some frames will be inspected, so plan the memory for that
    // The frame's layout, if `plane` is its luma and a metric may take another channel; else NULL.
    const struct layout *colour_frame;
};

// What a pixel's result depends on.
struct metric_reach {
    int pixels; // on each side of it
    int grid;   // a crop gives the same result if its corner is at a multiple of this
};

struct metric {
    const char *name;
    const struct field *fields;
    int field_count;
    // Measured once, on the unfiltered luma, and not for each zone.
    bool judges_camera;
    // It measures a deep plane's floats and not its bytes, so filters must keep them.
    bool full_depth;
    const struct learner *learner; // if it can be taught

    // May be NULL, and then a zone's numbers need the whole plane.
    struct metric_reach (*reach)(const void *settings);
    // The length of the last field, if that is a list.
    int (*list_length)(const void *settings);
    // Plans memory and launches. Returns the state for the other calls, from gpu_host().
    // `settings` outlives it.
    void *(*plan)(const struct metric_input *input, const void *settings);
    // After a frame: one region's values, in the order of the fields.
    void (*collect)(void *state, int region, double *values);
    // After collect(): adds points, pictures or the scene to the report. May be NULL.
    void (*attach)(void *state, bool inspected, struct report *report);
    // Before the first frame: takes over what it had learned before a reload. May be NULL.
    void (*inherit)(void *state, const void *previous);
};

#define METRIC_FIELDS(array) .fields = (array), .field_count = COUNT_OF(array)
