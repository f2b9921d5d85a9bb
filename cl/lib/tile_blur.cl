// Blurs for tile kernels. A work-item takes a quad, four pixels side by side, at a time.
#include "lib/fixed.cl"
#include "lib/plane.cl"

#define QUADS(pixels) (((pixels) + 3) / 4)
// How many rows a work-item blurs down at once, reading the samples that they share only once.
#define RUN 4

#define MULTIPLY_FIXED(values, tap) (((values) * (tap) + 0x4000) >> 15)

// A Mali has too few registers for a column of wide samples. A discrete GPU, known by its larger
// groups, would spend an instruction on widening each sum.
#if GROUP_SIZE >= 256
#define ADD_QUADS(a, b) (convert_int4(a) + convert_int4(b))
#else
#define ADD_QUADS(a, b) convert_int4((a) + (b))
#endif

// Sets `blurred[j]` for every `step`-th (1 or 2) of RUN rows. `quad` is an expression for the quad
// in row `row`, counted from the first of those. Each is read when a tap first needs it, from the
// middle outwards, so that few are held at once.
#define BLUR_DOWN(blurred, step, row, quad)                                                        \
    {                                                                                              \
        short4 column[RUN + 2 * RADIUS];                                                           \
        int4 sums[RUN];                                                                            \
        FOR_TAPS (int row = 0; row <= RUN - step; row++) {                                         \
            column[RADIUS + row] = quad;                                                           \
            sums[row] = MULTIPLY_FIXED(convert_int4(column[RADIUS + row]), taps[0]);               \
        }                                                                                          \
        FOR_TAPS (int k = 1; k <= RADIUS; k++) {                                                   \
            FOR_TAPS (int side = 0; side < 2; side++) {                                            \
                const int row = side ? RUN - step + k : -k;                                        \
                column[RADIUS + row] = quad;                                                       \
            }                                                                                      \
            FOR_TAPS (int j = 0; j < RUN; j += step) {                                             \
                sums[j] += MULTIPLY_FIXED(                                                         \
                    ADD_QUADS(column[RADIUS + j - k], column[RADIUS + j + k]), taps[k]);           \
            }                                                                                      \
        }                                                                                          \
        FOR_TAPS (int j = 0; j < RUN; j += step) {                                                 \
            blurred[j] = convert_short4(sums[j] >> EXTRA_BITS);                                    \
        }                                                                                          \
    }

// The plane's pass down, for every `step`-th (1 or 2) of `rows` rows from `corner`. A row of `down`
// has `quads`, which include QUADS(RADIUS) on each side for the pass across.
INLINE void blur_plane_down(PLANE_PARAMS, int2 corner, int quads, int rows, int step,
                            local short4 *down)
{
    FOR_EACH_JOB (job, quads * rows / RUN) {
        const int q = job % quads;
        const int x = corner.x + 4 * (q - QUADS(RADIUS));
        const int top = job / quads * RUN;
        short4 blurred[RUN];
        BLUR_DOWN(blurred, step, row,
                  TO_FIXED(convert_short4(plane_read_quad(PLANE, x, corner.y + top + row))));
        FOR_TAPS (int j = 0; j < RUN; j += step) {
            // Replicating one result costs less than replicating every sample.
            REPLICATE_QUAD(blurred[j], x, width);
            down[(top + j) / step * quads + q] = blurred[j];
        }
    }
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
