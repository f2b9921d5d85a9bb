// The blob pyramid's memory, and the test of one candidate. Level 0 is the plane. Levels 1 and up
// lie one after another in `levels`, and their Laplacians at the same places in `layers`.
#include "blobs/shared.h"
#include "lib/fixed.cl"
#include "lib/results.cl"
#include "lib/zones.cl"

#define PYRAMID_PARAMS global short *levels, global short *layers
#define PYRAMID levels, layers

INLINE int place_in(struct level level, int x, int y)
{
    return level.offset + y * level.stride + x;
}

// Whether values pass the threshold and beat their eight neighbours, given the extremes of the four
// before and the four after. Rounding makes ties where a photograph has none, so the first of two
// equals wins. The threshold stays out of the minimum: NVIDIA's 580 driver loses its sign there.
#define IS_PEAK(values, highest, lowest, threshold)                                                \
    ((((values) > (threshold)) & ((values) > (highest)[0]) & ((values) >= (highest)[1])) |         \
     (((values) < (short)-(threshold)) & ((values) < (lowest)[0]) & ((values) <= (lowest)[1])))

// Where a search's results go. Each region has a bright and a dark count for each scale. An
// inspected frame also marks each blob with two bits at its place in the pyramid.
#define SEARCH_PARAMS                                                                              \
    PLANE_PARAMS, PYRAMID_PARAMS, ZONE_PARAMS, RESULTS_PARAMS, int scales, int threshold,          \
        int inspecting, global uint *marks
#define SEARCH                                                                                     \
    PLANE, PYRAMID, ZONE_MAP, all_results, results_offset, scales, threshold, inspecting, marks

// Counts (x, y), which beats its eight neighbours, if it also beats the layers on either side. A
// border pixel is its own neighbour and so no blob: nothing needs clamping. y is not a border.
INLINE void confirm_blob(SEARCH_PARAMS, int scale, int x, int y)
{
    const struct level finer = level_at(scale - 1, width, height);
    const struct level level = next_level(finer);
    const struct level coarser = next_level(level);
    if (x == 0 || x >= level.width - 1) {
        return;
    }
    const int place = place_in(level, x, y);
    const int sign = layers[place] > 0 ? 1 : -1;
    const int value = sign * layers[place];
    // With no early exit, the reads go out together and nothing is mispredicted.
    bool beats = true;
    FOR_UNROLLED (int k = 0; k < 9; k++) {
        const int u = x + k % 3 - 1;
        const int v = y + k / 3 - 1;
        // Layer 0 is never stored: at even pixels it is level 1 less the plane.
        const int fine = scale > 1 ? layers[place_in(finer, 2 * u, 2 * v)]
                                   : levels[place_in(level, u, v)] -
                                         TO_FIXED((int)plane_read_inside(PLANE, 2 * u, 2 * v));
        beats &= sign * fine < value;
        // The nine fall on only four coarser samples, which are the corners'.
        if (k % 2 == 0 && k != 4) {
            beats &= sign * layers[place_in(coarser, u >> 1, v >> 1)] < value;
        }
    }
    if (!beats) {
        return;
    }
    const int dark = sign > 0;
    // The sum comes first: Mesa cannot widen a truth value to a pointer's size for a Mali T860.
    count_at(ZONE_MAP, x << scale, y << scale, RESULTS + (2 * (scale - 1) + dark), 2 * scales);
    if (inspecting && marks) {
        atomic_or(marks + place / MARKS_PER_WORD, 1u << (place % MARKS_PER_WORD * 2 + dark));
    }
}
