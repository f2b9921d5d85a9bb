#include "ops/zone_map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// One row of cells at a time.
struct band {
    bool row[FRAME_MAX_SIDE];
    uint16_t columns[MAP_MAX_ZONES][FRAME_MAX_SIDE]; // a bit for each row of the band
};

static void draw_band(struct band *band, struct zone_map *map,
                      const struct zone_shape *const *shapes, const struct layout *frame,
                      const struct rectangle *area, int top)
{
    const int width = area->width, height = area->height;
    const bool *inside = band->row + area->left;
    for (int z = 0; z < map->count; z++) {
        memset(band->columns[z], 0, round_up(width, CELL_WIDTH) * sizeof(uint16_t));
        for (int y = top; shapes[z] && y < MIN(top + CELL_HEIGHT, height); y++) {
            zone_fill_row(shapes[z], frame->width, frame->height, area->top + y, band->row);
            for (int x = 0; x < width; x++) {
                band->columns[z][x] |= inside[x] << (y - top);
                map->pixels[1 + z] += inside[x];
            }
        }
    }
}

// Finds the zones that hold all or part of the cell of `width` x `height` pixels that starts at
// column `left`. Appends the masks of the partial ones to `masks`.
static struct zone_cell classify(const struct band *band, struct zone_map *map, int left, int width,
                                 int height, FILE *masks)
{
    const unsigned all_rows = (1U << height) - 1;
    struct zone_cell cell = {.masks = map->mask_count * CELL_WIDTH};
    for (int z = 0; z < map->count; z++) {
        const uint16_t *columns = band->columns[z] + left;
        unsigned any = 0;
        unsigned all = all_rows;
        for (int x = 0; x < width; x++) {
            any |= columns[x];
            all &= columns[x];
        }
        if (all == all_rows) {
            cell.inside |= 1U << z;
        } else if (any) {
            cell.partly |= 1U << z;
            fwrite(columns, sizeof *columns, CELL_WIDTH, masks);
            map->mask_count++;
        }
    }
    return cell;
}

struct zone_map zone_map_plan(struct gpu_plan *plan, const struct zone_shape *const *shapes,
                              int count, const struct layout *frame, const struct rectangle *area)
{
    const int width = area->width, height = area->height;
    struct zone_map map = {
        .count = count, .cell_columns = divide_up(width, CELL_WIDTH), .pixels = {width * height}};
    if (count == 0) {
        return map;
    }
    const size_t cell_bytes =
        sizeof(struct zone_cell) * map.cell_columns * divide_up(height, CELL_HEIGHT);
    struct zone_cell *cell = gpu_host(plan, cell_bytes);
    map.host_cells = cell;
    struct band *band = calloc(1, sizeof *band);
    char *masks = NULL;
    size_t mask_bytes = 0;
    FILE *out = NULL;
    if (cell && band) {
        out = open_memstream(&masks, &mask_bytes);
    }
    int from[2] = {width, height}, to[2] = {0, 0};
    for (int top = 0; out && top < height; top += CELL_HEIGHT) {
        draw_band(band, &map, shapes, frame, area, top);
        for (int left = 0; left < width; left += CELL_WIDTH) {
            const int right = MIN(left + CELL_WIDTH, width);
            const int bottom = MIN(top + CELL_HEIGHT, height);
            *cell = classify(band, &map, left, right - left, bottom - top, out);
            if (cell->inside || cell->partly) {
                from[0] = MIN(from[0], left);
                from[1] = MIN(from[1], top);
                to[0] = MAX(to[0], right);
                to[1] = bottom;
            }
            cell++;
        }
    }
    map.bounds =
        (struct rectangle){from[0], from[1], MAX(to[0] - from[0], 0), MAX(to[1] - from[1], 0)};
    if (!out || fclose(out) != 0 || !masks ||
        mask_bytes != sizeof(uint16_t) * CELL_WIDTH * map.mask_count) {
        gpu_fail(plan, EX_OSERR, "out of memory");
    }
    map.cells = gpu_constant(plan, "zones", map.host_cells, cell_bytes);
    map.masks = gpu_constant(plan, "zones", masks, mask_bytes);
    free(masks);
    free(band);
    return map;
}

void zone_map_define(const struct zone_map *map, struct gpu_defines *defines)
{
    gpu_define(defines, "ZONES", map->count);
}
