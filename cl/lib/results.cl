// A stage's part of the block that is zeroed before each frame and read back after it.
#include "lib/plane.cl"

#define RESULTS_PARAMS global uint *all_results, int results_offset
#define RESULTS (all_results + results_offset)

// Adds to a 64-bit sum in two words, low first: `long` is optional in the embedded profile.
INLINE void add_wide(global uint *sum, uint value)
{
    if (atomic_add(sum, value) > ~value) {
        atomic_inc(sum + 1);
    }
}
