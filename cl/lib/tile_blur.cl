// Blurs for tile kernels. A work-item takes a quad, four pixels side by side, at a time.
#include "lib/fixed.cl"
#include "lib/plane.cl"

#define QUADS(pixels) (((pixels) + 3) / 4)
// How many rows a work-item blurs down at once, reading the samples that they share only once.
#define RUN 4

#define MULTIPLY_FIXED(values, tap) (((values) * (tap) + 0x4000) >> 15)

INLINE int4 plane_read_fixed(PLANE_PARAMS, int x, int y)
{
    return TO_FIXED(convert_int4(plane_read_quad(PLANE, x, y)));
}

// `centre` points into a column of quads, one from each row.
INLINE short4 blur_down(const int4 *centre)
{
    int4 sum = MULTIPLY_FIXED(centre[0], taps[0]);
    FOR_TAPS (int k = 1; k <= RADIUS; k++) {
        sum += MULTIPLY_FIXED(centre[-k] + centre[k], taps[k]);
    }
    return convert_short4(sum >> EXTRA_BITS);
}

// The same for a column read from the quads nearest to x: replicating one result costs less than
// replicating every sample.
INLINE short4 blur_down_at(const int4 *centre, int x, int width)
{
    short4 quad = blur_down(centre);
    REPLICATE_QUAD(quad, x, width);
    return quad;
}

INLINE int blur_one_across(const int *centre)
{
    int sum = MULTIPLY_FIXED(centre[0], taps[0]);
    FOR_TAPS (int k = 1; k <= RADIUS; k++) {
        sum += MULTIPLY_FIXED(centre[-k] + centre[k], taps[k]);
    }
    return clamp((sum + EXTRA_BITS) >> EXTRA_BITS, -FIXED_LIMIT, FIXED_LIMIT);
}

// Four results, `step` (1 or 2) pixels apart. `row` starts QUADS(RADIUS) before the first.
INLINE short4 blur_across(local const short4 *row, int step)
{
    int samples[4 * (2 * QUADS(RADIUS) + 2)];
    FOR_TAPS (int q = 0; q < 2 * QUADS(RADIUS) + step; q++) {
        const short4 quad = row[q];
        samples[4 * q] = quad.x;
        samples[4 * q + 1] = quad.y;
        samples[4 * q + 2] = quad.z;
        samples[4 * q + 3] = quad.w;
    }
    const int *centre = samples + 4 * QUADS(RADIUS);
    return (short4)(blur_one_across(centre), blur_one_across(centre + step),
                    blur_one_across(centre + 2 * step), blur_one_across(centre + 3 * step));
}
