// The grid of src/model/scene.h, as the health kernels fill it.
#include "lib/results.cl"

#define COLUMNS 128
#define ROWS 96
#define TILE_SIDE 16
#define TILE_COLUMNS (COLUMNS / TILE_SIDE)
#define TILE_ROWS (ROWS / TILE_SIDE)
#define DETAIL_ROWS (ROWS / 2) // each goes with two rows of cells
// Differences are limited to this, so that the product of two fits 16 bits.
#define STEEPEST 181

struct scene_results {
    ushort cells[ROWS][COLUMNS];
    int detail[TILE_ROWS][TILE_COLUMNS];
    uint detail_fraction[TILE_ROWS][TILE_COLUMNS]; // in 65536ths, from a deep plane
    uint highlight;
    uint shadow_depth; // 255 - shadow, so that it starts from 0 too
};

// The pixels of one of the `parts` of a side, from .x to before .y. In a frame smaller than the
// grid, neighbours share a pixel.
INLINE int2 span(int part, int parts, int side)
{
    const int start = part * side / parts;
    return (int2)(start, max((part + 1) * side / parts, start + 1));
}

// The pixels of a column of tiles that have a neighbour `lag` to their right.
INLINE int2 sampled_columns(int tile, int lag, int width)
{
    const int2 xs = span(tile, TILE_COLUMNS, width);
    return (int2)(xs.x, min(xs.y, width - lag));
}

// A cell's mean takes every `lag`-th of its rows: this many.
INLINE int rows_taken(int2 rows, int lag)
{
    return (rows.y - rows.x + lag - 1) / lag;
}

// One of the DETAIL_ROWS is sampled on this row of pixels and the one `lag` below.
INLINE int sampled_row(int detail_row, int lag, int height)
{
    const int2 rows = span(detail_row, DETAIL_ROWS, height);
    return clamp((rows.x + rows.y - lag) / 2, 0, height - 1 - lag);
}

// A cell's mean, times 256, from its sum and reciprocal(its area).
INLINE uint reciprocal(int area)
{
    return (1 << 24) / area;
}

#define CELL_MEAN(sum, reciprocal_area) (((sum) * (reciprocal_area) + 0x8000) >> 16)
