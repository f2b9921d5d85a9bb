// Reads and writes an 8-bit plane in either storage. Images are RGBA, four pixels to a texel,
// since no single-channel format is guaranteed.
#include "lib/target.cl"

// Oclgrind cannot run an inlined function with a `restrict` pointer, and gives 255 where a vector
// comparison is turned into 0 or 1. The kernels do neither.
#define INLINE static inline __attribute__((always_inline))
#define FOR_UNROLLED _Pragma("unroll") for
#define GROUP_SIZE (GROUP_X * GROUP_Y)

#include "arch/pocl.cl"

#if PLANE_IMAGE
#define PLANE_PARAMS read_only image2d_t pixels, int width, int height, int stride
#define PLANE_OUT_PARAMS write_only image2d_t out, int out_width, int out_height, int out_stride
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#else
#define PLANE_PARAMS global const uchar *pixels, int width, int height, int stride
#define PLANE_OUT_PARAMS global uchar *out, int out_width, int out_height, int out_stride
#endif

#define PLANE pixels, width, height, stride
#define PLANE_OUT out, out_width, out_height, out_stride

// This work-item's number in its group.
INLINE int group_place(void)
{
    return get_local_id(1) * GROUP_X + get_local_id(0);
}

// Its number in a launch of one row of groups.
#define launch_place() ((int)get_group_id(0) * GROUP_SIZE + group_place())

// Spreads `count` jobs over the work-group, whatever its shape.
#define FOR_EACH_JOB(job, count) for (int job = group_place(); job < (count); job += GROUP_SIZE)

// Takes a work-group through its rows of tiles, in a launch that gpu_tile_rows() has bounded. A
// barrier must part the last reads of local memory from the next tile's writes.
#if BOUNDED_ROWS
#define FOR_EACH_TILE_ROW(top, tile_height, height)                                                \
    for (int top = get_group_id(1) * (tile_height); top < (height);                                \
         top += get_num_groups(1) * (tile_height))
#else
#define FOR_EACH_TILE_ROW(top, tile_height, height)                                                \
    for (int top = get_group_id(1) * (tile_height), done = 0; !done; done = 1)
#endif

// The work-group must then pass a barrier.
INLINE void clear_local(local uint *words, int count)
{
    FOR_EACH_JOB (i, count) {
        words[i] = 0;
    }
}

INLINE uchar plane_read_inside(PLANE_PARAMS, int x, int y)
{
#if PLANE_IMAGE
    const uint4 texel = read_imageui(pixels, nearest, (int2)(x >> 2, y));
    const uint2 pair = x & 2 ? texel.hi : texel.lo;
    return x & 1 ? pair.y : pair.x;
#else
    return (pixels + (size_t)y * stride)[x];
#endif
}

// Removes the lowest bit from a set, and returns its number.
INLINE int take_bit(uint *set)
{
    const uint lowest = *set & -*set;
    *set ^= lowest;
    return 31 - clz(lowest);
}

// Any (x, y): borders replicate.
INLINE uchar plane_read(PLANE_PARAMS, int x, int y)
{
    return plane_read_inside(PLANE, clamp(x, 0, width - 1), clamp(y, 0, height - 1));
}

// The stored quad that holds (x, y).
INLINE uchar4 plane_read_quad_inside(PLANE_PARAMS, int x, int y)
{
#if PLANE_IMAGE
    return convert_uchar4(read_imageui(pixels, nearest, (int2)(x >> 2, y)));
#else
    return ((global const uchar4 *)pixels)[y * (stride >> 2) + (x >> 2)];
#endif
}

// The stored quad nearest to (x, y). x is a multiple of 4.
INLINE uchar4 plane_read_quad(PLANE_PARAMS, int x, int y)
{
    return plane_read_quad_inside(PLANE, clamp(x, 0, width - 1), clamp(y, 0, height - 1));
}

// Turns the quad nearest to column x into the four values from x on, where they cross a border.
#define REPLICATE_QUAD(quad, x, width)                                                             \
    do {                                                                                           \
        const int last = (x) < 0 ? 0 : ((width)-1) & 3;                                            \
        if ((x) < 0 || (x) + 4 > (width)) {                                                        \
            (quad).y = last < 1 ? (quad).x : (quad).y;                                             \
            (quad).z = last < 2 ? (quad).y : (quad).z;                                             \
            (quad).w = last < 3 ? (quad).z : (quad).w;                                             \
            (quad) = (x) >= (width) ? (quad).wwww : (quad);                                        \
        }                                                                                          \
    } while (0)

// Four pixels from any y and any x that is a multiple of 4.
INLINE uchar4 plane_read4(PLANE_PARAMS, int x, int y)
{
    uchar4 quad = plane_read_quad(PLANE, x, y);
    REPLICATE_QUAD(quad, x, width);
    return quad;
}

// x is a multiple of 4, below the stride.
INLINE void plane_write4(PLANE_OUT_PARAMS, int x, int y, uchar4 values)
{
#if PLANE_IMAGE
    write_imageui(out, (int2)(x >> 2, y), convert_uint4(values));
#else
    *(global uchar4 *)(out + y * out_stride + x) = values;
#endif
}

// For a kernel that reads too many rows at once for the hardware to foresee. Any (x, y) will do.
INLINE void plane_fetch_soon(PLANE_PARAMS, int x, int y)
{
#if !PLANE_IMAGE
    fetch_soon(pixels + y * stride + x);
#endif
}
