// What the health metric and the health analyzer share.
#pragma once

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
