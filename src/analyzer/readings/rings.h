// A dial unrolled round its pivot, as the network takes it. Turning the needle only shifts it.
#pragma once

#include "analyzer/readings/chances.h"
#include "analyzer/readings/tile.h"
#include "model/patch.h"

enum { RINGS = 16, RING_VALUES = 2 * RINGS };

// From the middle of a dial's tile to its sides. The unit is the distance to the dial's marks.
static const float DIAL_REACH = 1.2F;

struct dial_picture {
    float luma[TILE_SIDE * TILE_SIDE];
    float redness[TILE_SIDE * TILE_SIDE];
};

// For each place, clockwise from the right: the luma of every ring, and then its redness.
struct rings {
    int16_t values[PLACES][RING_VALUES];
};

void dial_picture_fill(struct dial_picture *picture, const struct patch_result *tile);
// `pivot` is from the picture's middle. Returns false if the picture is blank.
bool rings_unroll(struct rings *rings, const struct dial_picture *picture, const float pivot[2]);
