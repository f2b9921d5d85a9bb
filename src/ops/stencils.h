// The stencils that, one after another, make a convolution, an erosion or a dilation.
#pragma once

#include "ops/filter.h"

enum { ELEMENT_SIDE = 3 }; // cells on each side of a ready-made kernel

struct stencil {
    int width, height;
    int frames;            // 1, or 3 for the last three inputs
    int spacing[2];        // of the cells, in pixels
    const double *weights; // row by row, the oldest frame first; not all 0
};

// Its stencils point into it, and into the filter.
struct stencil_list {
    int count;
    struct stencil items[FILTER_MAX_ITERATIONS];
    double element[ELEMENT_SIDE * ELEMENT_SIDE * ELEMENT_SIDE];
};

// With all the iterations; for `open` and `close`, those of either half.
void stencils_find(const struct filter_settings *filter, struct stencil_list *list);
