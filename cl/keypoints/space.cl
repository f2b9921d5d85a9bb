// What all the keypoint kernels share: the scale space's layout, and a way to write each kernel
// once for both families. A work-group divides its work into jobs of LANES neighbouring samples:
// a tile kernel spreads scalar jobs over its work-items, and a strip kernel's only work-item does
// them all, with vectors. Every sample sees the same operations in the same order either way.
#define ONE_LANE TILE

#include "keypoints/shared.h"
#include "lib/floats.cl"

// Local memory is shared, but a strip kernel has nobody to share it with.
#if TILE
#define add_local atomic_add
#else
#define add_local(sum, value) (*(sum) += (value))
#endif

// The scale space is far larger than a CPU's caches, so it is kept out of the nearest one.
#define fetch_samples_soon(pointer) (TILE ? (void)0 : fetch_to_cache(pointer, 2))

#define SPACE_PARAMS                                                                               \
    global float *gaussians, global const struct octave *octaves, int layers, float sigma
#define SPACE gaussians, octaves, layers, sigma

INLINE uint position_in(struct octave octave, int x, int y, int layer)
{
    return octave.start + (uint)(layer * octave.height + y) * octave.stride + x;
}

#ifdef BLOCK_ROWS
// One launch serves several octaves, from `*index` on, whose blocks lie one below the other. Moves
// `*index` to this work-group's octave, and returns its top row there.
INLINE int find_block(global const struct octave *octaves, int *index)
{
    int top = get_group_id(1) * BLOCK_ROWS;
    for (; top >= octaves[*index].height; ++*index) {
        top -= (octaves[*index].height + BLOCK_ROWS - 1) / BLOCK_ROWS * BLOCK_ROWS;
    }
    return top;
}
#endif
