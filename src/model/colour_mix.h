// How a frame's raw samples become its luma, red, green or blue.
#pragma once

#include "model/frame.h"

enum channel {
    CHANNEL_LUMA,
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    // Only a setting, never a plane's channel. It means luma, except that objects choose for
    // themselves.
    CHANNEL_AUTO,
};

// Every conversion is a weighted sum of the three raw samples, plus a bias, on the scale 0..1.
struct colour_mix {
    double weights[3];
    double bias;
};

struct colour_mix colour_mix_find(const struct layout *layout, enum channel channel);
