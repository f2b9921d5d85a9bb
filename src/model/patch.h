// A patch is a small picture that the device cuts from the frame for an analyzer: a zone or any
// quadrilateral, straightened, at the size that the analyzer asks for.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_PATCHES = 1024,
    PATCH_MAX_SIDE = 256,
    PATCH_NO_ZONE = -1,
};

// --- What is to be cut, which the configuration decides

struct patch_spec {
    int width, height;
    int zone; // an index into the zones, or PATCH_NO_ZONE; nothing outside that zone will show
    // With no zone: the places in the frame, in 0..1, of the patch's top left, top right, bottom
    // right and bottom left corners. The patch is turned or mirrored as their order says.
    double corners[4][2];
    // If `reach` is not 0, those are instead any four points of a circle round `centre`, which may
    // be seen from one side. The patch shows it as round, out to this many of its radii.
    double centre[2];
    double reach;
    // Each of its pixels is the mean of 2 x 2 samples and not of 4 x 4, for a quarter of the work.
    // A line that is much thinner than a pixel may then be missed.
    bool coarse;
};

// Plain data. It starts zeroed.
struct patch_list {
    int count;
    bool refused; // a patch was left out, since the list was full or its size is not allowed
    struct patch_spec items[MAX_PATCHES];
};

void patch_list_add(struct patch_list *list, struct patch_spec spec);

// --- What passes between the device and the analyzers in each frame

// What to do with one patch in the next frame. Matches cl/patches.cl.
struct patch_request {
    int32_t due;
    int32_t shift[2]; // how far its place has gone to the right and down, in pixels
};

// Matches cl/patches.cl. A patch is also cut without a request: in an input's first frame, and as
// soon as it loses half its contrast.
struct patch_result {
    int32_t fresh;       // the pixels are of this frame
    int32_t contrast;    // sampled at a few pixels when the patch was cut
    uint8_t pixels[][3]; // red, green and blue, row by row
};

// Where one patch is asked for, and where it arrives.
struct patch_slot {
    int width, height;
    struct patch_request *request;
    const struct patch_result *result;
};

// One for each item of the patch list, in its order.
struct patch_batch {
    int count;
    const struct patch_slot *items;
};

// --- The size that zones are classified at, which their examples have too

enum {
    PATCH_SIDE = 32,
    PATCH_PIXELS = PATCH_SIDE * PATCH_SIDE,
};

struct zone_patch {
    uint8_t pixels[PATCH_PIXELS][3]; // red, green and blue, row by row
};
