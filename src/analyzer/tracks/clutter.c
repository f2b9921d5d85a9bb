#include "analyzer/tracks/clutter.h"

#include "analyzer/tracks/tuning.h"

// Less is taken for none, so that a cell does not fade on into slow, subnormal numbers.
static const float FAINTEST_MARK = 0.01F;

static int cell_at(float place)
{
    return (int)CLAMP(place / CLUTTER_CELL, 0, CLUTTER_CELLS_ACROSS - 1);
}

void clutter_add(struct clutter_map *map, const struct target *target)
{
    const struct box box = box_grown(target->box, CLUTTER_REACH);
    for (int y = cell_at(box.top); y <= cell_at(box.bottom); y++) {
        for (int x = cell_at(box.left); x <= cell_at(box.right); x++) {
            map->cells[y][x].marks++;
            map->cells[y][x].area += target->area;
        }
    }
}

void clutter_fade(struct clutter_map *map, float seconds)
{
    const float kept = CLUTTER_MEMORY / (CLUTTER_MEMORY + MAX(seconds, 0));
    for (int y = 0; y < CLUTTER_CELLS_ACROSS; y++) {
        for (int x = 0; x < CLUTTER_CELLS_ACROSS; x++) {
            struct clutter_cell *cell = &map->cells[y][x];
            cell->marks *= kept;
            cell->area *= kept;
            if (cell->marks < FAINTEST_MARK) {
                *cell = (struct clutter_cell){0};
            }
        }
    }
}

float clutter_doubt(const struct clutter_map *map, const struct target *target)
{
    const struct vector centre = box_centre(target->box);
    const struct clutter_cell *cell = &map->cells[cell_at(centre.y)][cell_at(centre.x)];
    if (cell->marks == 0) {
        return 0;
    }
    const float density = MIN(cell->marks / DENSE_CLUTTER, 1);
    const float likeness = MIN(CLUTTER_AREA * cell->area / (cell->marks * target->area), 1);
    return density * likeness;
}
