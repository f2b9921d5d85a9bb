#include "analyzer/health/mask.h"

#include "analyzer/health/tuning.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

// Dilation: gives `value` to each cell that has a neighbour with that value.
static void spread(bool cells[SCENE_CELLS], bool value)
{
    static const int steps[] = {1, SCENE_COLUMNS};
    uint8_t padded[SCENE_CELLS + 2 * SCENE_COLUMNS], *inner = padded + SCENE_COLUMNS;
    memset(padded, 0, sizeof padded);
    for (int i = 0; i < SCENE_CELLS; i++) {
        inner[i] = cells[i] == value;
    }
    for (size_t pass = 0; pass < COUNT_OF(steps); pass++) {
        uint8_t any[SCENE_CELLS];
        for (int i = 0; i < SCENE_CELLS; i++) {
            any[i] = inner[i - steps[pass]] | inner[i] | inner[i + steps[pass]];
        }
        memcpy(inner, any, sizeof any);
    }
    for (int i = 0; i < SCENE_CELLS; i++) {
        cells[i] = inner[i] == value;
    }
}

void mask_find(const struct scene *scene, bool blank[SCENE_CELLS])
{
    for (int i = 0; i < SCENE_CELLS; i++) {
        const int level = scene->cells[i];
        const int beside = scene->cells[i ^ 1],
                  below = scene->cells[(i + SCENE_COLUMNS) % SCENE_CELLS];
        blank[i] = level < MASK_BLACK * SCENE_LEVEL ||
                   (level < MASK_CLIPPED * SCENE_LEVEL && abs(level - beside) <= CELL_ROUNDING &&
                    abs(level - below) <= CELL_ROUNDING);
    }
    for (int pass = 0; pass < 2 * MASK_RADIUS; pass++) {
        spread(blank, pass >= MASK_RADIUS);
    }
}

void mask_hide(const struct scene *learned, const bool blank[SCENE_CELLS],
               const struct scene *scene, bool hidden[SCENE_CELLS])
{
    uint8_t found[SCENE_CELLS];
    for (int i = 0; i < SCENE_CELLS; i++) {
        // As bytes and with no branch, this vectorises.
        found[i] = ((const uint8_t *)blank)[i] &
                   (abs(scene->cells[i] - learned->cells[i]) < MASK_TOLERANCE * SCENE_LEVEL);
    }
    memcpy(hidden, found, sizeof found);
    spread(hidden, true);
}

static int count_near(const uint16_t *row, int level, int tolerance)
{
    int count = 0;
    for (int x = 0; x < SCENE_COLUMNS; x++) {
        count += abs(row[x] - level) <= tolerance;
    }
    return count;
}

// Shadows crushed to black also have one level, but no straight upper edge.
bool mask_is_cut_short(const struct scene *scene, const bool blank[SCENE_CELLS])
{
    const int level = scene->cells[SCENE_CELLS - 1];
    int row = SCENE_ROWS, lost = 0;
    while (row > 0 && count_near(scene->cells + (row - 1) * SCENE_COLUMNS, level, CELL_ROUNDING) ==
                          SCENE_COLUMNS) {
        row--;
        lost += !blank[row * SCENE_COLUMNS + SCENE_COLUMNS / 2];
    }
    return lost >= LEAST_LOST_ROWS && row >= RAGGED_ROWS && level < MASK_CLIPPED * SCENE_LEVEL &&
           count_near(scene->cells + (row - RAGGED_ROWS) * SCENE_COLUMNS, level,
                      MASK_TOLERANCE * SCENE_LEVEL) < SCENE_COLUMNS / 2;
}
