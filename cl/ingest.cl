// Makes a plane from a frame. Every format is the same weighted sum of up to three samples, with
// its steps and weights baked in; a sample that is not used has a step of 0.
#include "lib/frame_lanes.cl"

#pragma OPENCL FP_CONTRACT OFF

#if DEEP
typedef float number;
#else
typedef int number; // 16.16 fixed point, on the scale 0..255
#endif

constant number weights[] = {WEIGHTS};

INLINE number term(global const sample *row, int part, int x)
{
    return steps[part] ? weights[part] * sample_of(row, part, x) : 0;
}

INLINE uchar convert(ROWS_PARAMS, int x, global float *deep_row)
{
    number value = term(first, 0, x) + term(second, 1, x) + term(third, 2, x) + BIAS;
#if DEEP
    const float unit = value > 0 ? (value < 1 ? value : 1) : 0; // NaN becomes 0
    deep_row[x] = SAMPLE_BYTES == 4 ? value : unit;
    return (int)(unit * 255 + 0.5f);
#else
    value >>= 16;
    return value < 0 ? 0 : value > 255 ? 255 : value;
#endif
}

INLINE uchar4 convert_quad(ROWS_PARAMS, int x, int width, global float *deep_row)
{
    return (uchar4)(convert(first, second, third, x, deep_row),
                    convert(first, second, third, min(x + 1, width - 1), deep_row),
                    convert(first, second, third, min(x + 2, width - 1), deep_row),
                    convert(first, second, third, min(x + 3, width - 1), deep_row));
}

#if defined(FRAME_LANES) && !DEEP
typedef VECTOR(int, LANES) wide_lanes;

INLINE lanes lanes_of(global const sample *row, int part, int x)
{
    return read_lanes(sample_at(row, part, x), steps[part], shifts_x[part]);
}

INLINE wide_lanes terms(global const sample *row, int part, int x)
{
    return weights[part] * __builtin_convertvector(lanes_of(row, part, x), wide_lanes);
}

INLINE lanes convert_lanes(ROWS_PARAMS, int x)
{
    const wide_lanes sum = terms(first, 0, x) + terms(second, 1, x) + terms(third, 2, x) + BIAS;
    return lanes_min(lanes_max(__builtin_convertvector(sum >> 16, lanes), 0), 255);
}

// What most cameras give, 8-bit luma alone or between chroma, needs only 16 bits.
INLINE lanes convert_luma(global const sample *row, int x)
{
    lanes luma = lanes_of(row, 0, x);
    if (LIMITED) {
        // 255 / 219 is 1 + 5387 / 2^15, near enough to round every value alike.
        luma = lanes_min(lanes_max(luma - (short)16, 0), 219);
        luma += multiply_fixed(luma, 5387);
    }
    return luma;
}
#endif

KERNEL ingest(FRAME_PARAMS, int frame_bytes, PLANE_OUT_PARAMS, global float *deep)
{
    const int rows = TILE ? 1 : STRIP_ROWS;
    const int top = get_global_id(1) * rows;
    for (int y = top; y < min(top + rows, out_height); y++) {
        global const sample *first = row_of(frame, offset0, stride0, 0, y);
        global const sample *second = row_of(frame, offset1, stride1, 1, y);
        global const sample *third = row_of(frame, offset2, stride2, 2, y);
        global float *deep_row = DEEP ? deep + y * out_stride : deep;
#if TILE || PLANE_IMAGE
        const int left = 4 * get_global_id(0);
        for (int x = left; x < (TILE ? min(left + 1, out_width) : out_width); x += 4) {
            plane_write4(PLANE_OUT, x, y,
                         convert_quad(first, second, third, x, out_width, deep_row));
        }
#else
        global uchar *row = out + y * out_stride;
#if defined(FRAME_LANES) && !DEEP
        if (can_read_lanes(frame, frame_bytes, sample_at(first, 0, out_width)) &&
            can_read_lanes(frame, frame_bytes, sample_at(second, 1, out_width)) &&
            can_read_lanes(frame, frame_bytes, sample_at(third, 2, out_width))) {
            for (int x = 0; x < out_width; x += LANES) {
                write_lanes(LUMA ? convert_luma(first, x) : convert_lanes(first, second, third, x),
                            row + x);
            }
            continue;
        }
#endif
        for (int x = 0; x < out_width; x++) {
            row[x] = convert(first, second, third, x, deep_row);
        }
#endif
    }
}
