// Turns, crops and reduces one component of a frame, as struct framing describes it.
#include "lib/plane.cl"

#pragma OPENCL FP_CONTRACT OFF

#if SAMPLE_BYTES == 1
typedef uchar sample;
typedef ushort total;
#elif SAMPLE_BYTES == 2
typedef ushort sample;
typedef uint total;
#else
typedef float sample;
typedef float total;
#endif

#define AREA (REDUCE * REDUCE)

constant int across[] = {ACROSS};
constant int down[] = {DOWN};

// Of the square whose top left is at (left, top), rounded half up.
INLINE sample mean_at(global const uchar *in, int stride, int left, int top)
{
    total sum = 0;
    FOR_UNROLLED (int j = 0; j < REDUCE; j++) {
        global const sample *row = (global const sample *)(in + ((top + j) >> SHIFT_Y) * stride);
        FOR_UNROLLED (int i = 0; i < REDUCE; i++) {
            sum += row[((left + i) >> SHIFT_X) * STEP];
        }
    }
#if SAMPLE_BYTES == 4
    return sum * (1.0f / AREA);
#else
    return (total)(sum + AREA / 2) / AREA;
#endif
}

KERNEL reframe(global const uchar *restrict frame, int offset, int stride, int origin_x,
               int origin_y, global uchar *restrict out, int out_offset, int out_stride, int width,
               int height)
{
    const int top = get_global_id(1) * (TILE ? 1 : STRIP_ROWS);
    const int bottom = min(top + (TILE ? 1 : STRIP_ROWS), height);
    const int left = TILE ? get_global_id(0) : 0;
    const int right = TILE ? min(left + 1, width) : width;
    for (int y = top; y < bottom; y++) {
        global sample *row = (global sample *)(out + (out_offset + y * out_stride));
        for (int x = left; x < right; x++) {
            row[x] = mean_at(frame + offset, stride, origin_x + x * across[0] + y * down[0],
                             origin_y + x * across[1] + y * down[1]);
        }
    }
}
