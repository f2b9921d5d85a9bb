// Zones for strip kernels, which hold a set of pixels as one word for each column of a cell, with
// a bit for each row.
#include "lib/strip.cl"
#include "lib/zones.cl"

// The pixels of the vector at (x, top) that lie in the plane.
INLINE lanes pixels_in_plane(int x, int top, int width, int height)
{
    return (lane_numbers() < (short)(width - x)) &
           (short)((1 << min(height - top, CELL_HEIGHT)) - 1);
}

// The next of a cell's masks, for the vector at column x. Use it once for each take_bit(&partly).
INLINE lanes take_mask(global const ushort *masks, struct zone_cell *cell, int x)
{
    const lanes mask = *(global const lanes *)(masks + cell->masks + x % CELL_WIDTH);
    cell->masks += CELL_WIDTH;
    return mask;
}
