// What a classifier sees of a patch: its edges, its texture and its colours, as small integers.
#pragma once

#include "model/patch.h"

enum { FEATURE_COUNT = 344 }; // the last few are 0, so that vectors fit

struct features {
    int16_t values[FEATURE_COUNT];
    // Means over the patch, to tell whether it can be judged at all.
    float luma;       // in grey levels
    float gradient;   // of the luma's logarithm, in 256ths of a doubling
    float saturation; // in grey levels
};

// `contrast` scales the patch about its mean colour first: 1 takes it as it is.
void features_find(struct features *features, const struct patch *patch, float contrast);
