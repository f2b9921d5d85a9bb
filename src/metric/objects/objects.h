// One count for each thing in the picture.
#pragma once

#include "metric/metric.h"

enum objects_method { OBJECTS_SPOTS, OBJECTS_REGIONS };
enum objects_polarity { OBJECTS_BRIGHT, OBJECTS_DARK };
enum { OBJECTS_THRESHOLD_AUTO = -1 };

struct objects_settings {
    struct metric_common common;
    int method;   // enum objects_method
    int polarity; // enum objects_polarity
    double min_diameter, max_diameter;
    double threshold; // or OBJECTS_THRESHOLD_AUTO
    bool touching, drop_clutter;
    int capacity; // of the list of points; the count has no limit
};

extern const struct option_table objects_options;
extern const struct metric objects_metric;
