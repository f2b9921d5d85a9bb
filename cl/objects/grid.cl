// The grid that holds the spots of all levels, at most one in each cell.
#include "lib/plane.cl"
#include "objects/cell.h"
#include "objects/shared.h"
#include "objects/tuning.h"

// `taken` has a bit for each cell that holds a spot.
#define GRID_PARAMS                                                                                \
    global uint *taken, global struct spot_cell *spots, int cell_shift, int columns, int rows,     \
        int grid_stride
#define GRID taken, spots, cell_shift, columns, rows, grid_stride

struct spot {
    float x, y, diameter;
    int strength;
    int contrast; // the mean fall on its sides, in grey levels
    int traits;
    int level; // the number of the one that found it
};

// In CELL_PARTS, from the plane's corner.
INLINE uint in_parts(float place, int cell_shift)
{
    return (int)((place + 0.5f) * CELL_PARTS) >> cell_shift;
}

INLINE uint cell_of(GRID_PARAMS, float x, float y)
{
    return in_parts(y, cell_shift) / CELL_PARTS * grid_stride +
           in_parts(x, cell_shift) / CELL_PARTS;
}

// Whether a spot that is put there would be turned away.
INLINE bool holds_stronger(GRID_PARAMS, uint cell, int strength)
{
    return (taken[cell / GRID_WORD] >> cell % GRID_WORD & 1) &&
           (int)cell_unpack(spots[cell]).strength > strength;
}

INLINE void put_spot(GRID_PARAMS, struct spot spot)
{
    const uint cell = cell_of(GRID, spot.x, spot.y);
    const struct spot_cell packed = cell_pack((struct cell_fields){
        .strength = clamp(spot.strength, 1, (1 << CELL_STRENGTH_BITS) - 1),
        .level = spot.level,
        .x = in_parts(spot.x, cell_shift) % CELL_PARTS,
        .y = in_parts(spot.y, cell_shift) % CELL_PARTS,
        .contrast = clamp(spot.contrast, 1, (1 << CELL_CONTRAST_BITS) - 1),
        .size = min((int)(spot.diameter * SUBPIXELS + 0.5f), (1 << CELL_SIZE_BITS) - 1),
        .traits = spot.traits,
    });
    if (atomic_max(spots[cell].words, packed.words[0]) > packed.words[0]) {
        return; // a spot of a higher rank is there
    }
    FOR_UNROLLED (int i = 1; i < CELL_WORDS; i++) {
        atomic_max(spots[cell].words + i, packed.words[i]);
    }
    atomic_or(taken + cell / GRID_WORD, 1u << cell % GRID_WORD);
}

INLINE struct spot read_spot(GRID_PARAMS, int cell, int row)
{
    global const uint *words = spots[cell].words;
    const struct cell_fields fields =
        cell_unpack((struct spot_cell){.words = {words[0], words[1], words[2], words[3]}});
    const int column = cell - row * grid_stride;
    const float part = (1 << cell_shift) * (1.0f / CELL_PARTS);
    return (struct spot){
        .x = (column * CELL_PARTS + (int)fields.x) * part - 0.5f,
        .y = (row * CELL_PARTS + (int)fields.y) * part - 0.5f,
        .diameter = fields.size * (1.0f / SUBPIXELS),
        .strength = fields.strength,
        .contrast = fields.contrast,
        .traits = fields.traits,
        .level = fields.level,
    };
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
