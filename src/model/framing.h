// What is measured of a source's picture: it is turned, then cropped, then reduced.
#pragma once

#include "base/error.h"
#include "model/frame.h"

enum { FRAMING_MAX_REDUCE = 8 };

// Zeroed settings change nothing.
struct framing_settings {
    int rotate; // degrees clockwise
    struct framing_crop {
        int count;       // 0 for the whole picture
        double items[4]; // left, top, right and bottom, in 0..1
    } crop;
    int reduce;
};

// Pixel (x, y) of the frame is the mean of a square of the stored picture, `reduce` pixels wide,
// whose top left is at origin + x * across + y * down.
struct framing {
    int width, height;
    int reduce;
    int origin[2], across[2], down[2];
    bool changes; // false if the frame is just the stored picture
};

// Fails if too little is left to measure.
bool framing_find(const struct framing_settings *settings, const struct layout *layout,
                  struct framing *framing, struct error *error);
