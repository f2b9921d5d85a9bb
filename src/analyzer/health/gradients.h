// A scene's cells in the forms that survive a change of light, for comparing two scenes.
#pragma once

#include "model/scene.h"

#include <stdbool.h>

// Each array has a value for every cell.
struct gradients {
    float aspect;               // a cell's width over its height
    int passes;                 // of smoothing so far
    float level[SCENE_CELLS];   // smoothed luma, in grey levels
    float slope_x[SCENE_CELLS]; // its gradient, in grey levels a cell
    float slope_y[SCENE_CELLS];
    float relief[SCENE_CELLS]; // the level less its local mean, over its local contrast: -1..1
};

// Smoothed once, against noise and aliasing.
void gradients_make(struct gradients *view, const struct scene *scene);
// Each pass adds half a cell squared to the blur's variance.
void gradients_soften(struct gradients *view, int passes);

// How the picture has moved: a point (u, v) of the reference, in cell heights from the centre, is
// now at (u + zoom u - turn v + x, v + turn u + zoom v + y). All zero is no movement.
struct pose {
    float x, y, turn, zoom;
};

// A pose in the cells' own coordinates: column x of row y is now at column xx x + xy y + x0, ...
struct warp {
    float xx, xy, x0, yx, yy, y0;
};

struct warp pose_warp(struct pose pose, float aspect);
// How far the pose takes the corner that it moves most, in cell heights.
float pose_reach(struct pose pose, float aspect);

// A place between four cells.
struct grid_position {
    int cell;
    float right, down;
};

// False if the warp takes the cell out of the picture.
static inline bool warp_cell(const struct warp *warp, int column, int row,
                             struct grid_position *spot)
{
    const float x = warp->xx * (float)column + warp->xy * (float)row + warp->x0;
    const float y = warp->yx * (float)column + warp->yy * (float)row + warp->y0;
    if (!(x >= 0 && x < SCENE_COLUMNS - 1 && y >= 0 && y < SCENE_ROWS - 1)) {
        return false;
    }
    *spot = (struct grid_position){(int)y * SCENE_COLUMNS + (int)x, x - (float)(int)x,
                                   y - (float)(int)y};
    return true;
}

static inline float spot_read(struct grid_position spot, const float *grid)
{
    const float *above = grid + spot.cell, *below = above + SCENE_COLUMNS;
    const float upper = above[0] + spot.right * (above[1] - above[0]);
    const float lower = below[0] + spot.right * (below[1] - below[0]);
    return upper + spot.down * (lower - upper);
}
