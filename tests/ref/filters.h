// The filters, straight from their definitions, in double precision.
#pragma once

#include "ops/filter.h"

struct clip {
    int width, height, frames;
    double *values; // frame by frame, row by row, on the scale 0..1
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names to declare.
#define EACH_PIXEL(clip, i, x, y, frame)                                                           \
    for (int i = 0, x = 0, y = 0, frame = 0; frame < (clip)->frames; i++, x = i % (clip)->width,   \
             y = i / (clip)->width % (clip)->height, frame = i / (clip)->width / (clip)->height)
// NOLINTEND(bugprone-macro-parentheses)

// Filters the clip in place. Flow gives NAN where rounding could send its walk another way.
void ref_filter(const struct filter_settings *filter, const struct clip *clip);
// A value's 8 bits.
int ref_grey(double value);
