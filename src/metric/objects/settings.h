#pragma once

#include "metric/metric.h"

enum objects_method { OBJECTS_SPOTS, OBJECTS_REGIONS };
enum objects_polarity { OBJECTS_BRIGHT, OBJECTS_DARK };
enum { OBJECTS_THRESHOLD_AUTO = -1 };

// What the counts that a user has told make of the settings. Zeroed, it changes nothing.
struct objects_fit {
    double threshold;      // in place of the automatic one, or 0
    double share;          // of the frame's typical contrast, which a spot must pass; or 0
    double least_contrast; // what it must then pass in any case, on the scale 0..1
    double split_diameter; // every peak of up to about this size counts; or 0
};

struct objects_settings {
    struct metric_common common;
    int method;   // enum objects_method
    int polarity; // enum objects_polarity
    double min_diameter, max_diameter;
    double threshold; // or OBJECTS_THRESHOLD_AUTO
    bool touching, drop_clutter;
    int capacity; // of the list of points; the count has no limit

    // These are not keys.
    bool must_drop_clutter; // the configuration says so itself, and no fit may change that
    struct objects_fit fit;
};
