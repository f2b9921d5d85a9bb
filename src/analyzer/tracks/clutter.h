// A clutter map, as in radar: where tracks have lately come and gone without getting anywhere. That
// is a tree in the wind, water, or the edges of a shaken picture.
#pragma once

#include "analyzer/tracks/target.h"

enum { CLUTTER_CELL = 16, CLUTTER_CELLS_ACROSS = MOTION_MAX_SIDE / CLUTTER_CELL };

// Sums over the false tracks near a cell. Both fade with time.
struct clutter_cell {
    float marks;
    float area; // pixels
};

struct clutter_map {
    struct clutter_cell cells[CLUTTER_CELLS_ACROSS][CLUTTER_CELLS_ACROSS];
};

// Notes a track that has turned out to be nothing.
void clutter_add(struct clutter_map *map, const struct target *target);
void clutter_fade(struct clutter_map *map, float seconds);
// From 0 to 1: how likely it is that a track of this place and size is one more false one.
float clutter_doubt(const struct clutter_map *map, const struct target *target);
