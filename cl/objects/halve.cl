// Means of 2 x 2 pixels.
#define CALLS_NO_VECTOR_BUILTINS
#define NARROW_TILES

#include "lib/strip.cl"

// The plane, or a smaller one of its means.
#define BYTES_PARAMS global const uchar *bytes, int width, int height, int stride
#define BYTES bytes, width, height, stride

INLINE lanes add_pairs(BYTES_PARAMS, int x, int y)
{
    const lanes pairs = *(global const lanes *)(bytes + min(y, height - 1) * stride + x);
    const lanes left = pairs & (short)0xff, right = pairs >> 8 & (short)0xff;
    return left + (lane_numbers() < (short)((width - x) >> 1) ? right : left);
}

// Each work-item of a tile takes one vector, and a strip takes a row.
KERNEL halve(BYTES_PARAMS, global uchar *out, int out_width, int out_height, int out_stride)
{
    const int y = get_global_id(1), step = get_global_size(0) * LANES;
    for (int x = get_global_id(0) * LANES; x < out_width && y < out_height; x += step) {
        const lanes sums = add_pairs(BYTES, 2 * x, 2 * y) + add_pairs(BYTES, 2 * x, 2 * y + 1);
        *(global lane_bytes *)(out + y * out_stride + x) = NARROW((sums + (short)2) >> 2);
    }
}
