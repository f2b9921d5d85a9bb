// The blob pyramid's memory, and the test of one candidate. Level 0 is the plane. Levels 1 and up
// lie one after another in `levels`, and their Laplacians at the same places in `layers`, as fine
// samples.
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
#define IS_PEAK(values, highest_before, highest_after, lowest_before, lowest_after, threshold)     \
    ((((values) > (threshold)) & ((values) > (highest_before)) & ((values) >= (highest_after))) |  \
     (((values) < (short)-(threshold)) & ((values) < (lowest_before)) &                            \
      ((values) <= (lowest_after))))

// Where a search's results go. Each region has a bright and a dark count for each scale. An
// inspected frame also marks each blob with two bits at its place in the pyramid.
#define SEARCH_PARAMS                                                                              \
    PLANE_PARAMS, PYRAMID_PARAMS, ZONE_PARAMS, RESULTS_PARAMS, int scales, int threshold,          \
        int inspecting, global uint *marks
#define SEARCH                                                                                     \
    PLANE, PYRAMID, ZONE_MAP, all_results, results_offset, scales, threshold, inspecting, marks

// The part of the plane outside which blobs need not be found. `to` is the first pixel past it.
#define AREA_PARAMS int from_x, int from_y, int to_x, int to_y

// The level of one scale, and those on either side.
struct scale_levels {
    int number;
    struct level finer, own, coarser;
};

INLINE void next_scale(struct scale_levels *scale)
{
    scale->number++;
    scale->finer = scale->own;
    scale->own = scale->coarser;
    scale->coarser = next_level(scale->own);
}

INLINE void first_scale(struct scale_levels *scale, int width, int height)
{
    scale->number = 0;
    scale->own = level_at(0, width, height);
    scale->coarser = next_level(scale->own);
    next_scale(scale);
}

// The highest sample near (x, y) in the layers on either side, once `flip` has inverted each or
// none. With no early exit, the reads go out together and nothing is mispredicted.
INLINE int highest_rival(PLANE_PARAMS, PYRAMID_PARAMS, const struct scale_levels *scale, int x,
                         int y, int flip)
{
    // The nine neighbours fall on only four coarser samples.
    global const short *coarse = layers + place_in(scale->coarser, (x - 1) >> 1, (y - 1) >> 1);
    int highest = SHRT_MIN;
    FOR_UNROLLED (int k = 0; k < 4; k++) {
        highest = max(highest, (coarse + k / 2 * scale->coarser.stride)[k % 2] ^ flip);
    }
    if (scale->number > 1) {
        global const short *fine = layers + place_in(scale->finer, 2 * x - 2, 2 * y - 2);
        FOR_UNROLLED (int k = 0; k < 9; k++) {
            highest = max(highest, (fine + k / 3 * 2 * scale->finer.stride)[k % 3 * 2] ^ flip);
        }
        return highest;
    }
    // Layer 0 is never stored: at even pixels it is level 1 less the plane.
    global const short *blurred = levels + place_in(scale->own, x - 1, y - 1);
    FOR_UNROLLED (int k = 0; k < 9; k++) {
        const int sharp = plane_read_inside(PLANE, 2 * (x - 1 + k % 3), 2 * (y - 1 + k / 3));
        const int coarse_sample = (blurred + k / 3 * scale->own.stride)[k % 3] - TO_FIXED(sharp);
        highest = max(highest, (2 * coarse_sample) ^ flip);
    }
    return highest;
}

// Whether (x, y), which beats its eight neighbours, also beats the layers on either side. A border
// pixel is its own neighbour and so no blob: nothing needs clamping.
INLINE bool is_blob(PLANE_PARAMS, PYRAMID_PARAMS, const struct scale_levels *scale, int x, int y)
{
    const int value = layers[place_in(scale->own, x, y)];
    const int flip = value >> 31;
    return highest_rival(PLANE, PYRAMID, scale, x, y, flip) < (value ^ flip);
}

INLINE void count_blob(SEARCH_PARAMS, const struct scale_levels *scale, int x, int y)
{
    const int place = place_in(scale->own, x, y);
    const int dark = layers[place] > 0;
    // The sum comes first: Mesa cannot widen a truth value to a pointer's size for a Mali T860.
    count_at(ZONE_MAP, x << scale->number, y << scale->number,
             RESULTS + (2 * (scale->number - 1) + dark), 2 * scales);
    if (inspecting && marks) {
        atomic_or(marks + place / MARKS_PER_WORD, 1u << (place % MARKS_PER_WORD * 2 + dark));
    }
}
