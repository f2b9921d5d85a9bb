// Zero crossings of a difference of Gaussians.
#pragma once

#include "metric/metric.h"

struct edges_settings {
    struct metric_common common;
    double sigma;
    int kernel_size; // 0: what sigma needs
    double threshold;
};

extern const struct option_table edges_options;
extern const struct metric edges_metric;
