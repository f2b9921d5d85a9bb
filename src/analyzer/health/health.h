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

extern const struct field fault_fields[FAULT_COUNT];
extern const struct analyzer health_analyzer;
