// One region's exact statistics of 8-bit pixels, as words of the results.
#include "lib/results.cl"

// The least value is kept as its distance below 255, so that every word starts from 0.
enum { COUNT, SUM, SUM_HIGH, SQUARES, SQUARES_HIGH, DEPTH, GREATEST, STATS_WORDS };

INLINE void publish_stats(global uint *words, uint count, uint sum, uint squares, uint depth,
                          uint greatest)
{
    atomic_add(words + COUNT, count);
    add_wide(words + SUM, sum);
    add_wide(words + SQUARES, squares);
    atomic_max(words + DEPTH, depth);
    atomic_max(words + GREATEST, greatest);
}
