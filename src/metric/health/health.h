// Reduces the unfiltered luma to a scene, on which src/judge decides whether the camera can see.
#pragma once

#include "metric/metric.h"

struct health_settings {
    struct metric_common common;
    double learn;
    double on_delay, off_delay;
};

// The fields, in order. Those from HEALTH_CHANGE on need earlier frames: the judge fills them.
enum health_field {
    HEALTH_SHARPNESS,
    HEALTH_HIGHLIGHT,
    HEALTH_SHADOW,
    HEALTH_CHANGE,
    HEALTH_SHIFT,
    HEALTH_SIMILARITY,
    HEALTH_FOCUS,
    HEALTH_MATCHED,
    HEALTH_FIELD_COUNT,
};

extern const struct option_table health_options;
extern const struct metric health_metric;
