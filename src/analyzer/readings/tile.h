// Every patch of a reading is a square tile of one size, so that the device seldom needs a new
// program. A dial is one tile, and a row of digits is several.
#pragma once

#include <stdint.h>

enum { TILE_SIDE = 56 };

// A picture whose standard deviation is less than this many levels shows nothing.
static const float LEAST_DEVIATION = 1.5F;

static inline float luma_of(const uint8_t pixel[3])
{
    return 0.299F * (float)pixel[0] + 0.587F * (float)pixel[1] + 0.114F * (float)pixel[2];
}

static inline float clamp_between(float value, float low, float high)
{
    if (value < low) {
        return low;
    }
    return value > high ? high : value;
}

// Interpolates in a picture that is TILE_SIDE high. Pixels' middles are at the halves, and the
// border's pixels go on for ever.
static inline float sample_between(const float *pixels, int width, float x, float y)
{
    x = clamp_between(x - 0.5F, 0, (float)width - 1.001F);
    y = clamp_between(y - 0.5F, 0, TILE_SIDE - 1.001F);
    const int column = (int)x;
    const int row = (int)y;
    const float right = x - (float)column;
    const float down = y - (float)row;
    const float *above = &pixels[row * width + column];
    const float *below = above + width;
    return (1 - down) * (above[0] + right * (above[1] - above[0])) +
           down * (below[0] + right * (below[1] - below[0]));
}
