// What the health metric and the health analyzer share.
#pragma once

#include <stdbool.h>

// In seconds.
struct health_timing {
    double learn;
    double on_delay, off_delay;
};

// The metric's fields, in order. Those from HEALTH_CHANGE on need earlier frames: the analyzer
// fills them.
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

// What health can say of this very frame, with no delay. All zero while it is not enabled.
struct sight {
    bool obscured; // dark or covered
    bool astray;   // it has moved in a way that no shift describes
    // From the scene as learned, to the right and down, as shares of the frame. NAN if unknown.
    float shift[2];
};
