// Every metric, in the order of the report. NAME.h declares `struct NAME_settings`,
// `NAME_options` and `NAME_metric`.
#pragma once

#include "metric/blobs/blobs.h"
#include "metric/edges/edges.h"
#include "metric/entropy/entropy.h"
#include "metric/health/health.h"
#include "metric/keypoints/keypoints.h"
#include "metric/motion/motion.h"
#include "metric/objects/objects.h"
#include "metric/stats/stats.h"

// clang-format off
#define EACH_METRIC(row)                                                                           \
    row(stats)                                                                                     \
    row(entropy)                                                                                   \
    row(edges)                                                                                     \
    row(blobs)                                                                                     \
    row(keypoints)                                                                                 \
    row(objects)                                                                                   \
    row(health)                                                                                    \
    row(motion)
// clang-format on

#define METRIC_MEMBER(name) struct name##_settings name;
struct metric_settings {
    EACH_METRIC(METRIC_MEMBER)
};

#define METRIC_INDEX(name) METRIC_##name,
enum { EACH_METRIC(METRIC_INDEX) METRIC_COUNT };

extern const struct metric *const metric_table[METRIC_COUNT];
// One group for each metric, in the same order.
extern const struct option_table metric_options;

// The settings of the metric with this index, which start with their common part.
const struct metric_common *metric_settings_at(const struct metric_settings *settings, int index);
struct metric_common *metric_settings_to_change(struct metric_settings *settings, int index);
// How many values the metric reports for one region.
int metric_value_count(const struct metric_settings *settings, int index);
