// Learns how dark the scene's shadows are. Under one sun they are all about as dark, so what is
// seen where a shadow falls on a pattern holds for plain ground too.
#pragma once

#include "model/motion.h"

enum { SHADE_BINS = 32 };

// Of late, for each ratio of the picture to the background: how many of the background's edges
// were darkened so much, and how many of those still showed.
struct shade {
    float edges[SHADE_BINS], shown[SHADE_BINS];
};

// Takes in a frame that stands for `seconds`. Returns the share of the light that a shadow leaves,
// in 256ths, or 0 if no shadows are known.
int shade_learn(struct shade *shade, const struct motion *motion, float seconds);
