// Which zones hold each pixel, in the compact form that cl/lib/zones.cl reads.
#pragma once

#include "cl/lib/zone_cell.h"
#include "gpu/plan.h"
#include "model/frame.h"
#include "model/zone.h"

enum { MAP_MAX_ZONES = 32 }; // a cell has a bit for each

struct zone_map {
    int count;
    int cell_columns;
    int mask_count;
    int pixels[1 + MAP_MAX_ZONES];      // in each region
    struct rectangle bounds;            // of the cells that any zone touches
    const struct zone_cell *host_cells; // NULL with no zones
    struct gpu_memory *cells;           // NULL with no zones
    struct gpu_memory *masks;
};

// Matches ZONE_PARAMS. The program must also be given ZONES, with zone_map_define().
#define GPU_ZONES(map)                                                                             \
    GPU_MEMORY((map)->cells), GPU_MEMORY((map)->masks), GPU_INT((map)->cell_columns)

// For a plane that is this area of the frame. A shape may be NULL, for a spare zone that holds no
// pixel.
struct zone_map zone_map_plan(struct gpu_plan *plan, const struct zone_shape *const *shapes,
                              int count, const struct layout *frame, const struct rectangle *area);
void zone_map_define(const struct zone_map *map, struct gpu_defines *defines);

// Results are kept by region: 0 is the whole plane, and 1 + z is zone z.
static inline int zone_map_regions(const struct zone_map *map)
{
    return 1 + map->count;
}
