#include "analyzer/readings/row_box.h"

#include <math.h>

// `across` and `down` run from 0 to 1 within the box, and may go beyond it.
static void locate(const struct zone_shape *zone, double across, double down, double point[2])
{
    const struct vertex *corners = zone->polygon.items;
    if (zone->polygon.count == 0) {
        point[0] = across;
        point[1] = down;
        return;
    }
    for (int axis = 0; axis < 2; axis++) {
        const double top = (1 - across) * corners[0].items[axis] + across * corners[1].items[axis];
        const double bottom =
            (1 - across) * corners[3].items[axis] + across * corners[2].items[axis];
        point[axis] = (1 - down) * top + down * bottom;
    }
}

const char *row_box_fault(const struct zone_shape *zone)
{
    const struct polygon *polygon = &zone->polygon;
    if (polygon->count != 0 && polygon->count != 4) {
        return "does not have four corners";
    }
    for (int i = 0; i < polygon->count; i++) {
        const double *a = polygon->items[i].items;
        const double *b = polygon->items[(i + 1) % 4].items;
        const double *c = polygon->items[(i + 2) % 4].items;
        if ((b[0] - a[0]) * (c[1] - b[1]) <= (b[1] - a[1]) * (c[0] - b[0])) {
            return "has its corners out of order";
        }
    }
    return NULL;
}

static double pixels_between(const double a[2], const double b[2], int width, int height)
{
    return hypot((a[0] - b[0]) * width, (a[1] - b[1]) * height);
}

void row_box_cell_size(const struct zone_shape *zone, int digits, int width, int height,
                       double size[2])
{
    double start[2];
    double end[2];
    locate(zone, 0, 0.5, start);
    locate(zone, 1, 0.5, end);
    size[0] = pixels_between(start, end, width, height) / digits;
    locate(zone, 0.5, 0, start);
    locate(zone, 0.5, 1, end);
    size[1] = pixels_between(start, end, width, height);
}

void row_box_list_tiles(const struct zone_shape *zone, int digits, struct patch_list *patches)
{
    const int count = row_tile_count(digits);
    const double tile_width = (double)TILE_SIDE / (TILED_CELL_WIDTH * digits);
    const double tile_height = (double)TILE_SIDE / TILED_CELL_HEIGHT;
    const double top = 0.5 - tile_height / 2;
    for (int tile = 0; tile < count; tile++) {
        const double left = 0.5 + (tile - count / 2.0) * tile_width;
        struct patch_spec spec = {TILE_SIDE, TILE_SIDE, .zone = PATCH_NO_ZONE, .coarse = true};
        locate(zone, left, top, spec.corners[0]);
        locate(zone, left + tile_width, top, spec.corners[1]);
        locate(zone, left + tile_width, top + tile_height, spec.corners[2]);
        locate(zone, left, top + tile_height, spec.corners[3]);
        patch_list_add(patches, spec);
    }
}
