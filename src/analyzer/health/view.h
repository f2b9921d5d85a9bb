// A scene in the forms that survive a change of light, for comparing it with another.
#pragma once

#include "analyzer/health/tuning.h"
#include "model/scene.h"

// A block is 2 x 2 cells.
enum {
    BLOCK_COLUMNS = SCENE_COLUMNS / 2,
    BLOCK_ROWS = SCENE_ROWS / 2,
    BLOCK_COUNT = BLOCK_COLUMNS * BLOCK_ROWS,
};

// Each scale has half the columns and rows of the one before.
enum view_scale { VIEW_CELLS, VIEW_BLOCKS, VIEW_COARSE, VIEW_SCALES };

// The direction of the outline at a place. The angle is doubled, so it does not matter which side
// is the brighter, and the length is about OUTLINE_UNIT for any clear outline, however strong.
enum { OUTLINE_UNIT = 127 };
struct orientation {
    int16_t cos, sin;
};

// Gradients, in grey levels per block.
struct slopes {
    float x[BLOCK_COUNT], y[BLOCK_COUNT];
};

struct scene_view {
    struct scene scene;
    float aspect;              // a cell's width over its height
    float levels[SCENE_TILES]; // each tile's mean
    bool masked[SCENE_TILES];  // the tile has hidden cells, whose edge distorts its fine detail
    struct slopes slopes;
    struct orientation outlines[SCENE_CELLS + BLOCK_COUNT + BLOCK_COUNT / 4]; // see view_outlines()
};

// One scale's grid, row by row.
static inline const struct orientation *view_outlines(const struct scene_view *view,
                                                      enum view_scale scale)
{
    return view->outlines + (SCENE_CELLS - (SCENE_CELLS >> 2 * scale)) * 4 / 3;
}

// The index of a tile's top left place in a scale's grid.
static inline int view_tile_corner(int tile, enum view_scale scale)
{
    return (tile / SCENE_TILE_COLUMNS * (SCENE_COLUMNS >> scale) + tile % SCENE_TILE_COLUMNS) *
           (SCENE_TILE_SIDE >> scale);
}

// Makes the rest of a view from its scene. It has no slope or outline at the cells of `hidden`.
void view_make(struct scene_view *view, const bool hidden[SCENE_CELLS]);

// Replaces each value of a grid by the mean of 5 x 5, with zeros above and below the grid.
void view_smooth(float *grid, enum view_scale scale);
// Sorts `values` in place.
float median_of(float *values, int count);
