#include "ops/zone_map.h"

#include "model/frame.h"

#include <stdlib.h>
#include <string.h>

// Works through the frame one row of cells at a time.
struct band {
    const struct zone_shape *const *shapes;
    int zone_count;
    int width, height;
    int pixels[MAX_ZONES];
    bool row[FRAME_MAX_SIDE];
    uint16_t columns[MAX_ZONES][FRAME_MAX_SIDE]; // a bit for each row of the band
};

static void draw_band(struct band *band, int top)
{
    for (int z = 0; z < band->zone_count; z++) {
        memset(band->columns[z], 0, round_up(band->width, CELL_WIDTH) * sizeof(uint16_t));
        for (int y = top; y < MIN(top + CELL_HEIGHT, band->height); y++) {
            zone_fill_row(band->shapes[z], band->width, band->height, y, band->row);
            for (int x = 0; x < band->width; x++) {
                band->columns[z][x] |= band->row[x] << (y - top);
                band->pixels[z] += band->row[x];
            }
        }
    }
}

// Appends the cell's masks to `masks`, unless that is NULL, and counts them.
static struct zone_cell classify(const struct band *band, int left, int top, uint16_t *masks,
                                 int *mask_count)
{
    const unsigned all_rows = (1U << MIN(CELL_HEIGHT, band->height - top)) - 1;
    struct zone_cell cell = {.masks = *mask_count * CELL_WIDTH};
    for (int z = 0; z < band->zone_count; z++) {
        const uint16_t *columns = band->columns[z] + left;
        unsigned any = 0;
        unsigned all = all_rows;
        for (int x = 0; x < MIN(CELL_WIDTH, band->width - left); x++) {
            any |= columns[x];
            all &= columns[x];
        }
        if (all == all_rows) {
            cell.inside |= 1U << z;
        } else if (any) {
            cell.partly |= 1U << z;
            if (masks) {
                memcpy(masks + *mask_count * CELL_WIDTH, columns, CELL_WIDTH * sizeof *masks);
            }
            ++*mask_count;
        }
    }
    return cell;
}

static int classify_all(struct band *band, struct zone_cell *cells, uint16_t *masks)
{
    int mask_count = 0;
    for (int top = 0; top < band->height; top += CELL_HEIGHT) {
        draw_band(band, top);
        for (int left = 0; left < band->width; left += CELL_WIDTH) {
            *cells++ = classify(band, left, top, masks, &mask_count);
        }
    }
    return mask_count;
}

struct zone_map zone_map_plan(struct gpu_plan *plan, const struct zone_shape *const *shapes,
                              int count, int width, int height)
{
    struct zone_map map = {
        .count = count, .cell_columns = divide_up(width, CELL_WIDTH), .pixels = {width * height}};
    if (count == 0) {
        return map;
    }
    const size_t cell_bytes =
        sizeof(struct zone_cell) * map.cell_columns * divide_up(height, CELL_HEIGHT);
    struct zone_cell *cells = gpu_host(plan, cell_bytes);
    struct band *band = calloc(1, sizeof *band);
    uint16_t *masks = NULL;
    if (cells && band) {
        band->shapes = shapes;
        band->zone_count = count;
        band->width = width;
        band->height = height;
        map.mask_count = classify_all(band, cells, NULL);
        memcpy(map.pixels + 1, band->pixels, sizeof band->pixels);
        masks = calloc(map.mask_count + 1, CELL_WIDTH * sizeof *masks);
    }
    if (masks) {
        classify_all(band, cells, masks);
        map.host_cells = cells;
        map.cells = gpu_constant(plan, "zones", cells, cell_bytes);
        map.masks = gpu_constant(plan, "zones", masks, sizeof *masks * CELL_WIDTH * map.mask_count);
    } else {
        gpu_fail(plan, EX_OSERR, "out of memory");
    }
    free(masks);
    free(band);
    return map;
}

void zone_map_define(const struct zone_map *map, struct gpu_defines *defines)
{
    gpu_define(defines, "ZONES", map->count);
}
