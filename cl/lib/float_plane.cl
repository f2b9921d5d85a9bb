// Planes in plain buffers, of bytes or floats, read as floats. One source serves both families.
// A work-item computes a span of pixels at once: 4 in a tile kernel; 64 in a strip kernel, unless
// it defines STRIP_PARTS. That also pays for reading taps and depths at run time, so that one
// program fits all settings.
//
// Only +, - and * are rounded alike on every device, and only if they are not fused. So nothing
// that includes this file divides floats or calls the maths library.
#include "filters/shared.h"
#include "lib/floats.cl"

#ifndef STRIP_PARTS
#define STRIP_PARTS 4
#endif
#define PARTS (TILE ? 1 : STRIP_PARTS)
#define SPAN (LANES * PARTS)
#define RUN (TILE ? LANES * GROUP_X : FLOAT_RUN)

struct span {
    floatn part[PARTS];
};

#define EACH_PART(p) _Pragma("unroll") for (int p = 0; p < PARTS; p++)

// Visits this work-item's share of a FLOAT_LAUNCH, `step` pixels at a time.
#define EACH_STEP(x, y, step, width, height)                                                       \
    for (int y = get_global_id(1), x = get_group_id(0) * RUN + get_local_id(0) * (step),           \
             end = y < (height) ? min(width, (int)(get_group_id(0) + 1) * RUN) : 0;                \
         x < end; x += GROUP_X * (step))
#define EACH_SPAN(x, y) EACH_STEP (x, y, SPAN, width, height)
#define EACH_VECTOR(x, y) EACH_STEP (x, y, LANES, width, height)

#define INPUT_PARAMS                                                                               \
    global const uchar *bytes, global const float *floats, int width, int height, int stride
#define INPUT bytes, floats, width, height, stride
#define OUTPUT_PARAMS global uchar *out_bytes, global float *out_floats
#define OUTPUT out_bytes, out_floats

// --- Reading gives samples as they are stored; to_unit() puts them on the scale 0..1.

INLINE int row_start(INPUT_PARAMS, int y)
{
    return clamp(y, 0, height - 1) * stride;
}

INLINE float read_sample(INPUT_PARAMS, int index)
{
    return floats ? floats[index] : bytes[index];
}

INLINE floatn read_vector(INPUT_PARAMS, int index)
{
    return floats ? load_floats(global, floats + index)
                  : to_floats(to_ints(load_bytes(bytes + index)));
}

INLINE struct span read_span(INPUT_PARAMS, int index)
{
    struct span span;
    if (floats) {
        EACH_PART (p) {
            span.part[p] = load_floats(global, floats + index + p * LANES);
        }
    } else {
        EACH_PART (p) {
            span.part[p] = to_floats(to_ints(load_bytes(bytes + index + p * LANES)));
        }
    }
    return span;
}

// Any x in the row that starts at `row`: borders replicate.
INLINE floatn read_vector_at(INPUT_PARAMS, int row, int x)
{
    if (x >= 0 && x + LANES <= width) {
        return read_vector(INPUT, row + x);
    }
    // Lanes that stray into the next row or the last are replaced.
    if (!TILE && row + x >= 0 && row + x + LANES <= height * stride) {
        const intn columns = x + LANE_NUMBERS;
        return columns < 0        ? read_sample(INPUT, row)
               : columns >= width ? read_sample(INPUT, row + width - 1)
                                  : read_vector(INPUT, row + x);
    }
    float samples[LANES];
#pragma unroll 1
    for (int i = 0; i < LANES; i++) {
        samples[i] = read_sample(INPUT, row + clamp(x + i, 0, width - 1));
    }
    return load_floats(private, samples);
}

INLINE struct span read_span_at(INPUT_PARAMS, int row, int x)
{
    if (x >= 0 && x + SPAN <= width) {
        return read_span(INPUT, row + x);
    }
    struct span span;
    EACH_PART (p) {
        span.part[p] = read_vector_at(INPUT, row, x + p * LANES);
    }
    return span;
}

// Asks for a span that will be read or written soon, while there is arithmetic to do.
INLINE void fetch_span_soon(global const uchar *bytes, global const float *floats, int index)
{
    if (bytes) {
        fetch_soon(bytes + index);
    }
    if (floats) {
        EACH_PART (p) {
            fetch_soon(floats + index + p * LANES);
        }
    }
}

// 1 / 255 in two parts, which gives each grey level the float that a division would.
INLINE floatn grey_to_unit(floatn greys)
{
    return greys * 0x1.01p-8f + greys * 0x1.010102p-24f;
}

INLINE floatn to_unit(INPUT_PARAMS, floatn samples)
{
    return floats ? samples : grey_to_unit(samples);
}

// --- Writing takes the scale 0..1.

// Clamped and rounded; NaN is 0.
INLINE intn to_grey(floatn values)
{
    return to_ints(smaller(larger(values, 0.0f), 1.0f) * 255.0f + 0.5f);
}

// `index` is a multiple of LANES.
INLINE void write_vector(OUTPUT_PARAMS, int index, floatn values)
{
    if (out_floats) {
        *(global floatn *)(out_floats + index) = values;
    }
    if (out_bytes) {
        *(global ucharn *)(out_bytes + index) = to_bytes(to_grey(values));
    }
}

// 1 / sqrt(x) for a positive normal x, by Newton's method from a guess that halves the exponent.
#define DEFINE_INVERSE_ROOT(name, type, as_type, as_bits)                                          \
    INLINE type name(type x)                                                                       \
    {                                                                                              \
        type root = as_type(0x5f375a86 - (as_bits(x) >> 1));                                       \
        for (int i = 0; i < 3; i++) {                                                              \
            root *= 1.5f - 0.5f * x * root * root;                                                 \
        }                                                                                          \
        return root;                                                                               \
    }
DEFINE_INVERSE_ROOT(inverse_root, float, as_float, as_int)
DEFINE_INVERSE_ROOT(inverse_roots, floatn, OF_LANES(as_float), OF_LANES(as_int))

// For a positive normal x.
INLINE float inverse(float x)
{
    const float root = inverse_root(x);
    return root * root;
}
