// Reduces the unfiltered luma to a scene, on which the health analyzer decides whether the camera
// can see.
#pragma once

#include "metric/metric.h"
#include "model/health.h"

struct health_settings {
    struct metric_common common;
    struct health_timing timing;
};

extern const struct option_table health_options;
extern const struct metric health_metric;
