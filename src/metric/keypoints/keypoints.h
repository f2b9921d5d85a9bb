// SIFT keypoints, as in D. Lowe, "Distinctive Image Features from Scale-Invariant Keypoints", IJCV
// 60(2), 2004. space.h builds the scale space and list.h searches it.
#pragma once

#include "metric/metric.h"

struct keypoints_settings {
    struct metric_common common;
    int layers;
    double sigma;
    double contrast;
    double edge_ratio;
    bool upscale;
    bool descriptors;
    int capacity;
};

extern const struct option_table keypoints_options;
// Its point list has the strongest keypoints first.
extern const struct metric keypoints_metric;
