// The mean Shannon entropy of the plane's square blocks.
#pragma once

#include "metric/metric.h"

struct entropy_settings {
    struct metric_common common;
    int block;
};

extern const struct option_table entropy_options;
extern const struct metric entropy_metric;
