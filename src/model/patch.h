// A patch is a zone's small square picture. The device cuts the patches that the classes analyzer
// asks for, and examples are patches too.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { PATCH_SIDE = 32, PATCH_PIXELS = PATCH_SIDE * PATCH_SIDE };

struct zone_patch {
    uint8_t pixels[PATCH_PIXELS][3]; // red, green and blue, row by row
};

// What to do with one zone in the next frame. Matches cl/patches.cl.
struct patch_request {
    int32_t due;
    int32_t shift[2]; // how far the zone has gone to the right and down, in pixels
};

// Matches cl/patches.cl. A zone is also cut unasked: in an input's first frame, and as soon as it
// loses half its contrast.
struct patch_result {
    int32_t fresh;    // the patch is of this frame
    int32_t contrast; // of a few pixels, when it was cut
    struct zone_patch patch;
};

// One of each for every zone that has a classifier, in the order of the zones.
struct patch_batch {
    struct patch_request *requests;
    const struct patch_result *results;
};
