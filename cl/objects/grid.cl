// The grid that holds the spots of all levels, at most one in each cell.
#include "lib/plane.cl"
#include "objects/shared.h"

// `taken` has a bit for each cell that holds a spot.
#define GRID_PARAMS                                                                                \
    global uint *taken, global struct spot_cell *spots, int cell_shift, int columns, int rows,     \
        int grid_stride
#define GRID taken, spots, cell_shift, columns, rows, grid_stride

#define CELL_PARTS 256

struct spot {
    float x, y, diameter;
    int strength;
    int contrast; // the mean fall on its sides, in grey levels
    int traits;
};

// In 256ths of a cell, from the plane's corner.
INLINE uint in_parts(float place, int cell_shift)
{
    return (int)((place + 0.5f) * CELL_PARTS) >> cell_shift;
}

INLINE uint cell_of(GRID_PARAMS, struct spot spot)
{
    return in_parts(spot.y, cell_shift) / CELL_PARTS * grid_stride +
           in_parts(spot.x, cell_shift) / CELL_PARTS;
}

INLINE void put_spot(GRID_PARAMS, struct spot spot)
{
    const uint cell = cell_of(GRID, spot);
    const uint x = in_parts(spot.x, cell_shift), y = in_parts(spot.y, cell_shift);
    const uint strength = (uint)clamp(spot.strength, 1, 0xffff) << 16;
    const uint size = min((int)(spot.diameter * SUBPIXELS + 0.5f), 0xffff);
    const uint look = clamp(spot.contrast, 1, 255) << 8 | spot.traits;
    if (atomic_max(&spots[cell].size, strength | size) >> 16 <= strength >> 16) {
        atomic_max(&spots[cell].place, strength | y % CELL_PARTS << 8 | x % CELL_PARTS);
        atomic_max(&spots[cell].look, strength | look);
        atomic_or(taken + cell / GRID_WORD, 1u << cell % GRID_WORD);
    }
}

INLINE struct spot read_spot(GRID_PARAMS, int cell, int row)
{
    const uint place = spots[cell].place, size = spots[cell].size, look = spots[cell].look;
    const float part = (1 << cell_shift) * (1.0f / CELL_PARTS);
    return (struct spot){((cell - row * grid_stride) * CELL_PARTS + (int)(place & 0xff)) * part -
                             0.5f,
                         (row * CELL_PARTS + (int)(place >> 8 & 0xff)) * part - 0.5f,
                         (size & 0xffff) * (1.0f / SUBPIXELS),
                         size >> 16,
                         look >> 8 & 0xff,
                         look & 0xff};
}

// The first cell with a spot from `cell` on, or `end` or more if there is none before that.
INLINE int next_spot(global const uint *taken, uint cell, uint end)
{
    for (; cell < end; cell += GRID_WORD - cell % GRID_WORD) {
        uint bits = taken[cell / GRID_WORD] >> cell % GRID_WORD;
        if (bits) {
            return cell + take_bit(&bits);
        }
    }
    return cell;
}

#define EACH_SPOT(cell, start, end)                                                                \
    for (int cell = next_spot(taken, start, end); cell < (end);                                    \
         cell = next_spot(taken, cell + 1, end))

#define GRID_WORDS (TILE ? GRID_TILE_WORDS : GRID_STRIP_WORDS)

// Spreads the grid over a launch of one row of groups.
#define EACH_SPOT_OF_ITEM(cell)                                                                    \
    EACH_SPOT (cell, launch_place() * GRID_WORDS * GRID_WORD,                                      \
               min((launch_place() + 1) * GRID_WORDS * GRID_WORD, rows * grid_stride))

// Few cells are taken, so this is much quicker than to fill the grid with zeros.
KERNEL clear_spots(GRID_PARAMS)
{
    EACH_SPOT_OF_ITEM (cell) {
        spots[cell] = (struct spot_cell){0};
        taken[cell / GRID_WORD] ^= 1u << cell % GRID_WORD;
    }
}
