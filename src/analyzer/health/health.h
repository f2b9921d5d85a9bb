// The camera's health: six states, judged on each frame's scene.
#pragma once

#include "analyzer/analyzer.h"

enum fault {
    FAULT_COVERED,
    FAULT_DARK,
    FAULT_OVEREXPOSED,
    FAULT_BLURRED,
    FAULT_FROZEN,
    FAULT_MOVED,
    FAULT_COUNT,
};

// How far the middle of the picture is from its place in the reference, for the analyzers after it.
struct displacement {
    float x, y; // to the right and down, as shares of the frame; NAN if unknown
    enum state moved;
};

extern const struct field fault_fields[FAULT_COUNT];
extern const struct analyzer health_analyzer;
