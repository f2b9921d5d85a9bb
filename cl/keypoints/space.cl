// What all the keypoint kernels share: the scale space's layout, and a way to write each kernel
// once for both families. A work-group divides its work into jobs of LANES neighbouring samples:
// a tile kernel spreads scalar jobs over its work-items, and a strip kernel's only work-item does
// them all, with vectors. Every sample sees the same operations in the same order either way.
#include "keypoints/shared.h"
#include "lib/plane.cl"

// Left to itself, a compiler fuses different multiplications and additions in each family.
#pragma OPENCL FP_CONTRACT OFF

#if TILE
#define LANES 1
typedef float floats;
typedef int ints;
#define LANE_NUMBERS 0
#define load_lanes(space, from) (*(from))
#define to_floats convert_float
#define to_ints convert_int
// Local memory is shared, but a strip kernel has nobody to share it with.
#define add_local atomic_add
#else
#define LANES 16
typedef float16 floats;
typedef int16 ints;
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
// PoCL compiles vload16() to eight small loads.
struct __attribute__((packed, aligned(4))) unaligned {
    floats values;
};
#define load_lanes(space, from) (((space const struct unaligned *)(from))->values)
#define to_floats convert_float16
#define to_ints convert_int16
#define add_local(sum, value) (*(sum) += (value))
#endif

#define EACH_TASK(job, count)                                                                      \
    int job = group_place();                                                                       \
    job < (count);                                                                                 \
    job += GROUP_SIZE

// The scale space is far larger than a CPU's caches, and prefetch() does nothing on PoCL.
#if !TILE && (defined(__x86_64__) || defined(__aarch64__) || defined(__arm__))
#define read_soon(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)
#else
#define read_soon(address) (void)(address)
#endif

// A bit for each lane in which a comparison held.
INLINE uint lane_bits(ints truth)
{
#if TILE
    return truth;
#else
    const int16 bits = truth & (int16)1 << LANE_NUMBERS;
    const int8 eight = bits.lo | bits.hi;
    const int4 four = eight.lo | eight.hi;
    const int2 two = four.lo | four.hi;
    return two.x | two.y;
#endif
}

// take_bit() for the result of lane_bits(), in a way that lets a tile kernel's loop over it vanish.
INLINE int take_lane(uint *lanes)
{
#if TILE
    *lanes = 0;
    return 0;
#else
    return take_bit(lanes);
#endif
}

// Unlike fmax() and fmin(), these are one instruction, as they need not care for NaN.
INLINE floats larger(floats a, floats b)
{
    return a > b ? a : b;
}

INLINE floats smaller(floats a, floats b)
{
    return a < b ? a : b;
}

#define SPACE_PARAMS                                                                               \
    global float *gaussians, global const struct octave *octaves, int layers, float sigma
#define SPACE gaussians, octaves, layers, sigma

INLINE uint position_in(struct octave octave, int x, int y, int layer)
{
    return octave.start + (uint)(layer * octave.height + y) * octave.stride + x;
}
