// Whether the background still is that of the picture, as a whole.
#pragma once

#include "model/motion.h"

enum background_fit {
    FIT_GOOD,
    FIT_BLANK,     // the picture has lost its edges, as under a cover or in the dark
    FIT_DIFFERENT, // it shows something else, as when the camera turns
};

// `marked` is how many pixels the mask has set.
enum background_fit fit_judge(const struct motion *motion, int marked);
