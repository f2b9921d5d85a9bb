// Marks what differs from an adaptive background, on a reduced copy of the unfiltered luma. The
// tracks analyzer makes movers of the marks, and fills the values.
#pragma once

#include "metric/metric.h"
#include "model/motion.h"

struct motion_settings {
    struct metric_common common;
    struct tracking_settings tracking;
};

extern const struct option_table motion_options;
extern const struct metric motion_metric;
