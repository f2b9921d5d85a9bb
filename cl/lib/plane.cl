// Reads and writes an 8-bit plane in either storage. Images are RGBA, four pixels to a texel,
// since no single-channel format is guaranteed.

#define INLINE static inline __attribute__((always_inline))
#define FOR_UNROLLED _Pragma("unroll") for
#define GROUP_SIZE (GROUP_X * GROUP_Y)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Y, 1))) void

#if PLANE_IMAGE
#define PLANE_PARAMS read_only image2d_t pixels, int width, int height, int stride
#define PLANE_OUT_PARAMS write_only image2d_t out, int out_width, int out_height, int out_stride
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#else
#define PLANE_PARAMS global const uchar *restrict pixels, int width, int height, int stride
#define PLANE_OUT_PARAMS global uchar *restrict out, int out_width, int out_height, int out_stride
#endif

#define PLANE pixels, width, height, stride
#define PLANE_OUT out, out_width, out_height, out_stride

// This work-item's number in its group.
INLINE int group_place(void)
{
    return get_local_id(1) * GROUP_X + get_local_id(0);
}

// Spreads `count` jobs over the work-group, whatever its shape.
#define FOR_EACH_JOB(job, count) for (int job = group_place(); job < (count); job += GROUP_SIZE)

// Any (x, y): borders replicate.
INLINE uchar plane_read(PLANE_PARAMS, int x, int y)
{
    x = clamp(x, 0, width - 1);
    y = clamp(y, 0, height - 1);
#if PLANE_IMAGE
    const uint4 texel = read_imageui(pixels, nearest, (int2)(x >> 2, y));
    const uint2 pair = x & 2 ? texel.hi : texel.lo;
    return x & 1 ? pair.y : pair.x;
#else
    return pixels[y * stride + x];
#endif
}

// Four pixels from any y and any x that is a multiple of 4.
INLINE uchar4 plane_read4(PLANE_PARAMS, int x, int y)
{
    y = clamp(y, 0, height - 1);
    if (x < 0 || x + 4 > width) {
        return (uchar4)(plane_read(PLANE, x, y), plane_read(PLANE, x + 1, y),
                        plane_read(PLANE, x + 2, y), plane_read(PLANE, x + 3, y));
    }
#if PLANE_IMAGE
    return convert_uchar4(read_imageui(pixels, nearest, (int2)(x >> 2, y)));
#else
    return *(global const uchar4 *)(pixels + y * stride + x);
#endif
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
