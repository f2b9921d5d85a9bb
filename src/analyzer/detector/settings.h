// The keys of the group `detector`.
#pragma once

#include "base/option.h"

enum { DETECTOR_MAX_WORDS = 32 };

struct detector_command {
    int count; // 0 if there is no detector
    char items[DETECTOR_MAX_WORDS][OPTION_PATH_SIZE];
};

struct detector_settings {
    struct detector_command command;
    int size; // pixels
    double fps;
};

extern const struct option_table detector_options;
