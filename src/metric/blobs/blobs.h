// Extrema of a Laplacian pyramid.
#pragma once

#include "metric/metric.h"

struct blobs_settings {
    struct metric_common common;
    double sigma;
    int kernel_size; // 0: what sigma needs
    double threshold;
    int scales;
};

extern const struct option_table blobs_options;
extern const struct metric blobs_metric;
