// Where the pixels of a patch come from.
#pragma once

#include "model/patch.h"
#include "model/zone.h"

enum { PATCH_PIXEL_PARTS = 16 };

// Matches cl/patches.cl.
struct patch_map {
    // The quadrilateral that the patch spans, clockwise from its top left, in parts of a pixel.
    int32_t corners[4][2];
    // For each of the patch's pixels: itself or, if the zone does not hold it, the nearest that it
    // does. So nothing outside a zone shows in its patch.
    uint16_t sources[];
};

// `map` must have room for the patch's pixels. `zone` is the shape that the spec refers to, or
// NULL.
void patch_map_make(struct patch_map *map, const struct patch_spec *spec,
                    const struct zone_shape *zone, int frame_width, int frame_height);
