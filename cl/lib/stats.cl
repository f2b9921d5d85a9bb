// One region's exact statistics of 8-bit pixels, as words of the results.
#include "lib/results.cl"
#include "stats/shared.h"

INLINE void publish_stats(global uint *words, uint count, uint sum, uint squares, uint depth,
                          uint greatest)
{
    atomic_add(words + WORD_COUNT, count);
    add_wide(words + WORD_SUM, sum);
    add_wide(words + WORD_SQUARES, squares);
    atomic_max(words + WORD_DEPTH, depth);
    atomic_max(words + WORD_GREATEST, greatest);
}
