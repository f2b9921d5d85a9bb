// A 1-D kernel applied along or across the edges (Kang, Lee and Chui, "Flow-based image
// abstraction", 2009), with the direction taken from the structure tensor J.
//
// J's major eigenvector is at half the angle of (Jxx - Jyy, 2 Jxy), so only those two sums are
// smoothed.
#include "lib/float_plane.cl"

// Component 0 is gx^2 - gy^2, and component 1 is 2 gx gy, from Sobel's gradients in grey levels.
KERNEL tensor(INPUT_PARAMS, global float *products, int component)
{
    EACH_VECTOR (x, y) {
        floatn gx = 0.0f, gy = 0.0f;
#pragma unroll 1
        for (int i = -1; i <= 1; i++) {
            const float weight = (i ? 1.0f : 2.0f) * (floats ? 255.0f : 1.0f);
            const int row = row_start(INPUT, y + i);
            gx += weight * (read_vector_at(INPUT, row, x + 1) - read_vector_at(INPUT, row, x - 1));
            gy += weight * (read_vector_at(INPUT, row_start(INPUT, y + 1), x + i) -
                            read_vector_at(INPUT, row_start(INPUT, y - 1), x + i));
        }
        const floatn product = component ? 2.0f * gx * gy : gx * gx - gy * gy;
        // A sample that is not finite must not spread to its neighbours' directions.
        store_lanes(product - product == 0.0f ? product : 0.0f, products + y * stride + x);
    }
}

// Turns the two smoothed components into the unit vector to follow. Where no direction stands
// out, edges are taken to be vertical.
KERNEL orient(global float *field_x, global float *field_y, int width, int height, int stride,
              int across)
{
    EACH_VECTOR (x, y) {
        const int index = y * stride + x;
        const floatn a = load_floats(global, field_x + index),
                     b = load_floats(global, field_y + index);
        const floatn square = a * a + b * b;
        const intn known = square > 1e-24f && square < 1e36f;
        const floatn scale = inverse_roots(known ? square : 1.0f);
        const floatn cosine = known ? a * scale : 1.0f, sine = known ? b * scale : 0.0f;
        // Both (1 + cos, sin) and (sin, 1 - cos) are at half the angle; the longer is more exact.
        const floatn u = cosine >= 0.0f ? 1.0f + cosine : sine;
        const floatn v = cosine >= 0.0f ? sine : 1.0f - cosine;
        const floatn unit = inverse_roots(u * u + v * v);
        store_lanes((across ? u : -v) * unit, field_x + index);
        store_lanes((across ? v : u) * unit, field_y + index);
    }
}

INLINE floatn gather_floats(global const float *samples, intn indices)
{
#define SAMPLE(digit) samples[(uint)indices.s##digit]
    return (floatn)(FOR_LANES(SAMPLE));
}

INLINE floatn gather(INPUT_PARAMS, intn indices)
{
#define BYTE(digit) bytes[(uint)indices.s##digit]
    return floats ? gather_floats(floats, indices) : to_floats((intn)(FOR_LANES(BYTE)));
}

INLINE intn within(intn places, int size)
{
    return places < 0 ? 0 : places < size ? places : size - 1;
}

// For values above -128.
INLINE intn round_down(floatn values)
{
    return to_ints(values + 128.0f) - 128;
}

// The input at (x + dx, y + dy), by bilinear interpolation.
INLINE floatn interpolate(INPUT_PARAMS, intn x, int y, floatn dx, floatn dy)
{
    const intn whole_x = round_down(dx), whole_y = round_down(dy);
    const intn left = within(x + whole_x, width), right = within(x + whole_x + 1, width);
    floatn rows[2];
#pragma unroll
    for (int i = 0; i < 2; i++) {
        const intn row = within(y + whole_y + i, height) * stride;
        const floatn start = gather(INPUT, row + left);
        rows[i] = start + (dx - to_floats(whole_x)) * (gather(INPUT, row + right) - start);
    }
    return rows[0] + (dy - to_floats(whole_y)) * (rows[1] - rows[0]);
}

// Steps are one pixel long, in the direction of the nearest pixel. The taps sum to 1, or to 0 for a
// difference, so the centre's tap is implied.
KERNEL convolve_flow(INPUT_PARAMS, OUTPUT_PARAMS, global const float *field_x,
                     global const float *field_y, global const float *taps, int radius,
                     int difference)
{
    EACH_VECTOR (x, y) {
        const int index = y * stride + x;
        const intn columns = x + LANE_NUMBERS;
        const floatn centre = read_vector(INPUT, index);
        floatn sum = 0.0f;
#pragma unroll 1
        for (int way = -1; way <= 1; way += 2) {
            floatn step_x = (float)way * load_floats(global, field_x + index), dx = 0.0f;
            floatn step_y = (float)way * load_floats(global, field_y + index), dy = 0.0f;
            for (int i = 1; i <= radius; i++) {
                dx += step_x;
                dy += step_y;
                sum += taps[i] * (interpolate(INPUT, columns, y, dx, dy) - centre);
                const intn nearest = within(y + round_down(dy + 0.5f), height) * stride +
                                     within(columns + round_down(dx + 0.5f), width);
                const floatn next_x = gather_floats(field_x, nearest);
                const floatn next_y = gather_floats(field_y, nearest);
                const intn backwards = next_x * step_x + next_y * step_y < 0.0f;
                step_x = backwards ? -next_x : next_x;
                step_y = backwards ? -next_y : next_y;
            }
        }
        write_vector(OUTPUT, index,
                     difference ? to_unit(INPUT, sum) + 0.5f : to_unit(INPUT, centre + sum));
    }
}
