// Makes a plane from a frame. Every format is the same weighted sum of up to three samples, with
// its steps and weights baked in; a sample that is not used has a step of 0.
#define CALLS_NO_VECTOR_BUILTINS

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

INLINE uchar fixed_to_grey(int value)
{
    return clamp(value >> 16, 0, 255);
}

INLINE uchar convert(ROWS_PARAMS, int x, global float *deep_row)
{
    number value = term(first, 0, x) + term(second, 1, x) + term(third, 2, x) + BIAS;
#if DEEP
    const float unit = value > 0 ? (value < 1 ? value : 1) : 0; // NaN becomes 0
    deep_row[x] = SAMPLE_BYTES == 4 ? value : unit;
    return (int)(unit * 255 + 0.5f);
#else
    return fixed_to_grey(value);
#endif
}

INLINE uchar4 convert_quad(ROWS_PARAMS, int x, int width, global float *deep_row)
{
    return (uchar4)(convert(first, second, third, x, deep_row),
                    convert(first, second, third, min(x + 1, width - 1), deep_row),
                    convert(first, second, third, min(x + 2, width - 1), deep_row),
                    convert(first, second, third, min(x + 3, width - 1), deep_row));
}

#if TILE && LUMA
// Four lumas that lie alone or between chroma can be read as one or two words, if those are
// aligned.
INLINE bool read_luma_quad(global const uchar *frame, int frame_bytes, int place, uchar4 *luma)
{
    const int lane = place & (steps[0] - 1), start = place - lane;
    if (steps[0] > 2 || ((size_t)(frame + start) & (4 * steps[0] - 1)) != 0 ||
        start + 4 * steps[0] > frame_bytes) {
        return false;
    }
    if (steps[0] == 1) {
        *luma = *(global const uchar4 *)(frame + start);
    } else {
        const uchar8 both = *(global const uchar8 *)(frame + start);
        *luma = lane ? both.odd : both.even;
    }
    return true;
}

INLINE uchar4 convert_luma_quad(uchar4 luma)
{
    if (!LIMITED) {
        return luma;
    }
    const int4 values = convert_int4(luma) * weights[0] + BIAS;
    return (uchar4)(fixed_to_grey(values.x), fixed_to_grey(values.y), fixed_to_grey(values.z),
                    fixed_to_grey(values.w));
}
#endif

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
        luma = lanes_min(lanes_max(luma, 16), 235) - (short)16;
        luma += multiply_fixed(luma, 5387);
    }
    return luma;
}

// All are read before any is written, which for all the compiler knows might change the frame.
INLINE void convert_at_once(ROWS_PARAMS, int x, global uchar *row)
{
    lanes greys[VECTORS_AT_ONCE];
    FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
        const int at = x + i * LANES;
        greys[i] = LUMA ? convert_luma(first, at) : convert_lanes(first, second, third, at);
    }
    FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
        write_lanes(greys[i], row + x + i * LANES);
    }
}
#endif

KERNEL ingest(FRAME_PARAMS, int frame_bytes, PLANE_OUT_PARAMS, global float *deep)
{
#if TILE && LUMA
    const int2 at = (int2)(4 * get_global_id(0), get_global_id(1));
    uchar4 luma;
    if (at.x + 4 <= out_width && at.y < out_height &&
        read_luma_quad(frame, frame_bytes, offset0 + at.y * stride0 + at.x * steps[0], &luma)) {
        plane_write4(PLANE_OUT, at.x, at.y, convert_luma_quad(luma));
        return;
    }
#endif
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
            for (int x = 0; x < out_width; x += PIXELS_AT_ONCE) {
                convert_at_once(first, second, third, x, row);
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
