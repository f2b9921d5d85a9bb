// A frame reduced to what the camera's health is judged on. The grid is the same for every frame
// size, so its cells need not be square.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    SCENE_COLUMNS = 128,
    SCENE_ROWS = 96,
    SCENE_CELLS = SCENE_COLUMNS * SCENE_ROWS,
    SCENE_LEVEL = 256, // one grey level, in a cell's units

    SCENE_TILE_SIDE = 16, // in cells
    SCENE_TILE_COLUMNS = SCENE_COLUMNS / SCENE_TILE_SIDE,
    SCENE_TILE_ROWS = SCENE_ROWS / SCENE_TILE_SIDE,
    SCENE_TILES = SCENE_TILE_COLUMNS * SCENE_TILE_ROWS,
    SCENE_DETAIL_ROWS = SCENE_ROWS / 2, // pairs of rows on which the detail is sampled
};

struct scene {
    int width, height;           // of the frame
    bool deep;                   // its samples have more than 8 bits, and the cells keep them
    uint16_t cells[SCENE_CELLS]; // mean luma, row by row

    // Fine detail, in grey levels squared: the mean product of the horizontal differences in two
    // neighbouring rows. An edge shows in both rows and noise in one, so noise averages out.
    float detail[SCENE_TILES];
    float noise; // what is left of the noise in a tile's detail; 0 until the analyzer knows

    // The brightest and the darkest level that four neighbouring pixels all reach. A small object
    // moves them; a hot or dead pixel does not.
    int highlight, shadow;
};

static inline bool scene_same_size(const struct scene *a, const struct scene *b)
{
    return a->width == b->width && a->height == b->height;
}

// The lag: the distance in pixels between the neighbours that `detail` compares, and between the
// rows that are sampled for a cell. It grows with the frame, since a lens blurs a share of the
// picture and not a fixed number of pixels.
int scene_lag(int width, int height);

// The mean difference between two scenes' cells, in grey levels.
float scene_difference(const struct scene *a, const struct scene *b);
// The cells' mean, and their mean distance from it, in grey levels.
float scene_mean(const struct scene *scene);
float scene_spread(const struct scene *scene);
// The width of two cells, in lags.
double scene_lags_in_block(const struct scene *scene);
// How much steeper the picture is from pixel to pixel than across two cells: about 1 when it has
// no fine detail, whatever its contrast. NAN for a flat scene.
double scene_sharpness(const struct scene *scene);
