#include "metric/keypoints/keypoints.h"

#include "metric/keypoints/list.h"
#include "metric/keypoints/space.h"
#include "model/taps.h"

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(false),
    {OPTION(struct keypoints_settings, layers, INT), .initial = 3, .min = 1, .max = MAX_LAYERS,
     .help = "The scales searched in each octave."},
    {OPTION(struct keypoints_settings, sigma, REAL), .initial = 1.6, .min = 0.8, .max = 5,
     .help = "The blur at the start of each octave; at most 2.4 with one layer."},
    {OPTION(struct keypoints_settings, contrast, REAL), .initial = 0.04, .min = 0, .max = 1,
     .help = "Reject responses weaker than this, divided by layers."},
    {OPTION(struct keypoints_settings, edge_ratio, REAL), .initial = 10, .min = 1, .max = 1000,
     .help = "Reject edges: points whose two curvatures differ by this factor."},
    {OPTION(struct keypoints_settings, upscale, BOOL),
     .help = "Double the picture first, to find the smallest keypoints too. It takes four times "
             "the memory and work."},
    {OPTION(struct keypoints_settings, descriptors, BOOL),
     .help = "Describe each keypoint with 128 numbers, for matching."},
    {OPTION(struct keypoints_settings, capacity, INT), .initial = 16384, .min = 1, .max = 1 << 20,
     .help = "The most keypoints in a frame; past it the strongest are kept."},
};

static bool check(const void *group, struct option_problem *problem)
{
    const struct keypoints_settings *settings = group;
    const int radius = taps_radius(scale_space_blur(settings, settings->layers + 2), 0);
    if (radius > TAPS_MAX_RADIUS) {
        return option_refuse(problem, "sigma",
                             "%g with layers = %d needs a blur of radius %d, and the limit is %d; "
                             "lower sigma or raise layers",
                             settings->sigma, settings->layers, radius, TAPS_MAX_RADIUS);
    }
    return true;
}

const struct option_table keypoints_options = {OPTION_TABLE(options), .check = check};

static const struct field fields[] = {
    [KEYPOINTS_COUNT] = {"count", "Keypoints", .prometheus = "keypoints", .whole = true,
                         .headline = true},
    [KEYPOINTS_OVERFLOW] = {"overflow", "Keypoint overflow", .prometheus = "keypoints_overflow",
                            .whole = true},
};

static void *plan(const struct metric_input *input, const void *settings)
{
    struct scale_space space;
    scale_space_plan(&space, input->plan, input->plane, settings);
    return keypoint_list_plan(input, &space, settings);
}

static void collect(void *state, int region, double *values)
{
    const struct keypoint_list *list = state;
    for (int field = 0; field < KEYPOINTS_WORDS; field++) {
        values[field] = list->results->words[region * KEYPOINTS_WORDS + field];
    }
}

static bool next_point(const void *owner, size_t *cursor, struct point *point)
{
    const struct keypoint_list *list = owner;
    if (*cursor >= list->results->words[KEYPOINTS_COUNT]) {
        return false;
    }
    const size_t index = (*cursor)++;
    const struct keypoint *keypoint = &list->keypoints[index];
    *point = (struct point){
        .x = keypoint->x,
        .y = keypoint->y,
        .size = keypoint->size,
        .angle = keypoint->angle,
    };
    if (list->descriptors) {
        point->descriptor = list->descriptors + index * DESCRIPTOR_LENGTH;
    }
    return true;
}

static void attach(void *state, bool inspected, struct report *report)
{
    const struct keypoint_list *list = state;
    if (!inspected && !list->descriptors) {
        return;
    }
    struct point_list points = {
        .metric = keypoints_metric.name,
        .keys = POINT_SIZE | POINT_ANGLE,
        .owner = list,
        .next = next_point,
    };
    if (list->descriptors) {
        points.keys |= POINT_DESCRIPTOR;
    }
    report_add_points(report, points);
}

const struct metric keypoints_metric = {
    .name = "keypoints",
    METRIC_FIELDS(fields),
    .plan = plan,
    .collect = collect,
    .attach = attach,
};
