// What a classifier sees of a patch: its edges, its texture and its colours, as small integers.
#pragma once

#include "model/patch.h"

enum { FEATURE_COUNT = 344 }; // the last few are 0, so that vectors fit

enum { GRADIENT_SCALES = 2 };

enum { CELLS_ACROSS = 4, CELLS = CELLS_ACROSS * CELLS_ACROSS, CELL_PLANES = 3 };

// The mean of each cell of a patch: its light in 256ths of a stop, and its blue and red chroma in
// quarters of a grey level.
struct cell_means {
    int16_t planes[CELL_PLANES][CELLS];
};

struct features {
    int16_t values[FEATURE_COUNT];
    struct cell_means cells;
    // Means over the patch, to tell whether it can be judged at all.
    float luma; // in grey levels
    // Of the luma's logarithm: from pixel to pixel, and from cell to cell, where noise averages
    // out.
    float gradients[GRADIENT_SCALES];
    float saturation; // in grey levels
};

// `contrast` scales the patch about its mean colour first: 1 takes it as it is.
void features_find(struct features *features, const struct zone_patch *patch, float contrast);
