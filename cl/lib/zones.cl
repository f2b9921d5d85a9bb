// Which zones hold a pixel. The frame is cut into cells. Most cells are wholly inside or outside
// each zone; only those on a zone's border have a mask for it, of one word for each column with
// one bit for each row, the top row lowest.
#include "lib/plane.cl"
#include "lib/zone_cell.h"

// Region 0 is the whole plane; region 1 + z is zone z.
#define REGIONS (1 + ZONES)

#define ZONE_PARAMS                                                                                \
    global const struct zone_cell *cells, global const ushort *masks, int cell_columns
#define ZONE_MAP cells, masks, cell_columns

INLINE struct zone_cell cell_at(ZONE_PARAMS, int x, int y)
{
#if ZONES
    return cells[y / CELL_HEIGHT * cell_columns + x / CELL_WIDTH];
#else
    const struct zone_cell none = {0, 0, 0};
    return none;
#endif
}

// The set of zones that hold pixel (x, y), which must be in the frame.
INLINE uint zones_at(ZONE_PARAMS, int x, int y)
{
    struct zone_cell cell = cell_at(ZONE_MAP, x, y);
    for (uint mask = cell.masks + x % CELL_WIDTH; cell.partly; mask += CELL_WIDTH) {
        cell.inside |= (uint)(masks[mask] >> y % CELL_HEIGHT & 1) << take_bit(&cell.partly);
    }
    return cell.inside;
}

// Counts one detection for the plane and for each zone that holds it. `counter` is region 0's, and
// each region has `words` of results.
INLINE void count_at(ZONE_PARAMS, int x, int y, global uint *counter, int words)
{
    atomic_inc(counter);
    for (uint zones = zones_at(ZONE_MAP, x, y); zones;) {
        atomic_inc(counter + (1 + take_bit(&zones)) * words);
    }
}
