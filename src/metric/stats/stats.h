// Count, sum, extremes, mean and variance of the plane.
#pragma once

#include "metric/metric.h"

struct stats_settings {
    struct metric_common common;
};

extern const struct option_table stats_options;
extern const struct metric stats_metric;
