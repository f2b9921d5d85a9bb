// A block of n pixels holds n log n - sum(c log c) bits, over its histogram's counts c. With f(c)
// = c log c in fixed point, `table` has f(c + 1) - f(c) for every count, and then f(c): adding the
// difference as each pixel is counted gives the sum with no pass over the histogram.
#include "entropy/shared.h"
#include "lib/results.cl"
#include "lib/zones.cl"

#define BLOCK_PIXELS (BLOCK * BLOCK)

struct block {
    uint pixels, bits;
    uint zones; // those that hold its centre
};

// `sum` is of the differences. (left, top) must be in the plane.
INLINE struct block finish_block(ZONE_PARAMS, global const uint *table, int left, int top,
                                 int width, int height, uint sum)
{
    const int columns = min(BLOCK, width - left);
    const int rows = min(BLOCK, height - top);
    const struct block block = {columns * rows, table[BLOCK_PIXELS + columns * rows] - sum,
                                zones_at(ZONE_MAP, left + columns / 2, top + rows / 2)};
    return block;
}
