// The box that the user has drawn round a row of digits, and the tiles that cover it.
#pragma once

#include "analyzer/readings/settings.h"
#include "analyzer/readings/tile.h"
#include "model/patch.h"

// The box is divided into equal cells, one for each digit. The tiles stand side by side, with the
// box in their middle and a margin all round, so that a box that is a little off can be put right.
enum {
    TILED_CELL_WIDTH = TILE_SIDE / 2,
    TILED_CELL_HEIGHT = 36,
    MAX_ROW_TILES = MAX_DIGITS / 2 + 1,
};

static inline int row_tile_count(int digits)
{
    return digits / 2 + 1;
}

// NULL if a zone can be a row's box, or else what is wrong with it.
const char *row_box_fault(const struct zone_shape *zone);
// The width and the height of one cell, in the pixels of such a frame.
void row_box_cell_size(const struct zone_shape *zone, int digits, int width, int height,
                       double size[2]);
void row_box_list_tiles(const struct zone_shape *zone, int digits, struct patch_list *patches);
