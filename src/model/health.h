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

// Whether there is enough to see for measurements to be trusted.
enum visibility {
    VISIBILITY_CLEAR,
    VISIBILITY_DOUBTFUL, // perhaps dark or covered, but not yet for long
    VISIBILITY_LOST,     // dark, dim or covered, for as long as health's delay
};

// What the health analyzer tells the analyzers after it about the camera's view. It is all zero,
// which means clear and in place, while health is not enabled.
struct view_status {
    enum visibility visibility;
    bool blocked;    // this very frame is dark or covered, with no delay
    bool misaligned; // the camera has moved by more than a plain shift, as when it was turned
    // From the scene as learned, to the right and down, as shares of the frame. NAN if unknown.
    float shift[2];
    // What is wrong, as a reason for report_explain(). NULL if the view is clear and in place.
    const char *reason;
};
