// Blurs for strip kernels, which move down a strip of columns, BAND rows at a time.
#include "lib/blur_shapes.h"
#include "lib/fixed.cl"
#include "lib/strip.cl"

#define VECTORS(pixels) (((pixels) + LANES - 1) / LANES)

// A row of the strip has room on each side for two passes across, and at its end for a last group
// of vectors that runs over. What is read there and was never written reaches only unused lanes.
#define MARGIN (2 * VECTORS(RADIUS + 1))
#define ROW_VECTORS (STRIP_WIDTH / LANES + 2 * MARGIN + VECTORS_AT_ONCE)

struct strip {
    int left;    // the column of a row's first vector
    int vectors; // how many are the strip's own, after the margin
    int width;   // of the plane
};

INLINE struct strip strip_at(int start, int strip_width, int width)
{
    const struct strip strip = {start - MARGIN * LANES, VECTORS(min(strip_width, width - start)),
                                width};
    return strip;
}

// The vectors of a row that lie in the plane and within `reach` pixels of the strip.
INLINE int first_vector(struct strip strip, int reach)
{
    return max(MARGIN - VECTORS(reach), -strip.left / LANES);
}

INLINE int end_vector(struct strip strip, int reach)
{
    return min(MARGIN + strip.vectors + VECTORS(reach), VECTORS(strip.width - strip.left));
}

#define FOR_VECTORS_AT_ONCE(v, strip, reach)                                                       \
    for (int v = first_vector(strip, reach); v < end_vector(strip, reach); v += VECTORS_AT_ONCE)

// Fills the parts of a row that lie outside the plane with the nearest value inside.
INLINE void replicate_sides(struct strip strip, lanes *row)
{
    if (strip.left < 0) {
        const lanes first = ((short *)row)[-strip.left];
        for (int v = 0; v < -strip.left / LANES; v++) {
            row[v] = first;
        }
    }
    const int inside = strip.width - strip.left;
    const int end = strip.vectors + 2 * MARGIN;
    if (inside < end * LANES) {
        const lanes last = ((short *)row)[inside - 1];
        const int cut = inside / LANES;
        row[cut] = lane_numbers() < (short)(inside % LANES) ? row[cut] : last;
        for (int v = cut + 1; v < end; v++) {
            row[v] = last;
        }
    }
}

// `k` must be a constant once loops are unrolled. On arm64 eight taps share a register, which
// leaves the others for samples.
INLINE lanes multiply_by_tap(lanes pairs, int k)
{
#if UNROLLS_TAPS && defined(MULTIPLIES_BY_LANE)
    lanes eight = 0;
    FOR_UNROLLED (int i = 0; i < LANES; i++) {
        eight[i] = taps[min(k / LANES * LANES + i, RADIUS)];
    }
    return multiply_by_lane(pairs, eight, k % LANES);
#else
    return multiply_fixed(pairs, taps[k]);
#endif
}

// Doubling the tap saves adding the centre to itself.
INLINE lanes multiply_centre(lanes centre)
{
    if (2 * taps[0] <= SHRT_MAX) {
        return multiply_fixed(centre, 2 * taps[0]);
    }
    return multiply_fixed(centre + centre, taps[0]);
}

// Vector v of ROWS_AT_ONCE rows, whose centres are `step` apart in a column.
INLINE void blur_rows_down(const lanes *centre, int step, lanes (*rows)[ROW_VECTORS], int v)
{
    lanes sums[ROWS_AT_ONCE];
    FOR_UNROLLED (int j = 0; j < ROWS_AT_ONCE; j++) {
        sums[j] = multiply_centre(centre[step * j]);
    }
    FOR_TAPS (int k = 1; k <= RADIUS; k++) {
        FOR_UNROLLED (int j = 0; j < ROWS_AT_ONCE; j++) {
            sums[j] += multiply_by_tap(centre[step * j - k] + centre[step * j + k], k);
        }
    }
    FOR_UNROLLED (int j = 0; j < ROWS_AT_ONCE; j++) {
        rows[j][v] = sums[j] >> 1;
    }
}

// The pass down, for BAND rows that are `step` (1 or 2) apart from `top`, and `reach` pixels beyond
// the strip. `samples` is an expression for the input's vector v in row y, which is inside it. Each
// is read once, when it is first needed, and so stays in a register.
#define BLUR_BAND_DOWN(rows, strip, reach, top, step, height, v, y, samples)                       \
    {                                                                                              \
        for (int v = first_vector(strip, reach); v < end_vector(strip, reach); v++) {              \
            lanes column[step * BAND + 2 * RADIUS];                                                \
            const int lead = 2 * RADIUS + 1 - step;                                                \
            FOR_TAPS (int j = 0; j < lead; j++) {                                                  \
                const int y = clamp(top - RADIUS + j, 0, height - 1);                              \
                column[j] = samples;                                                               \
            }                                                                                      \
            FOR_TAPS (int first = 0; first < BAND; first += ROWS_AT_ONCE) {                        \
                FOR_UNROLLED (int i = 0; i < step * ROWS_AT_ONCE; i++) {                           \
                    const int j = lead + step * first + i;                                         \
                    const int y = clamp(top - RADIUS + j, 0, height - 1);                          \
                    column[j] = samples;                                                           \
                }                                                                                  \
                blur_rows_down(column + RADIUS + step * first, step, rows + first, v);             \
            }                                                                                      \
        }                                                                                          \
        for (int j = 0; j < BAND; j++) {                                                           \
            replicate_sides(strip, rows[j]);                                                       \
        }                                                                                          \
    }

// The kernel defines PLANE_STEP.
INLINE void blur_plane_down(PLANE_PARAMS, struct strip strip, int reach, int top,
                            lanes (*rows)[ROW_VECTORS]){
    BLUR_BAND_DOWN(rows, strip, reach, top, PLANE_STEP, height, v, y,
                   TO_FIXED(plane_read_lanes(PLANE, strip.left + v * LANES, y)))}

INLINE lanes samples_at(const lanes *row, int offset)
{
#if UNROLLS_TAPS
    return LOAD_BESIDE(private, (const short *)row, offset);
#else
    return LOAD_UNALIGNED(private, (const short *)row + offset);
#endif
}

// Taps k and 8 - k share their shifts, so the pass across takes them from both ends in turn.
INLINE int tap_of_turn(int turn)
{
    const int paired = RADIUS < 8 ? RADIUS : 7;
    if (turn >= paired) {
        return turn + 1;
    }
    return turn % 2 ? paired - turn / 2 : 1 + turn / 2;
}

// The pass across, which gives VECTORS_AT_ONCE of fine samples. With a `step` of 2 they are the
// even ones, and the row has been parted into its even and its odd columns. Otherwise `odd` is
// unused.
INLINE void blur_across(const lanes *row, const lanes *odd, int step, lanes *fine)
{
    FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
        fine[i] = multiply_centre(row[i]);
    }
    FOR_TAPS (int turn = 0; turn < RADIUS; turn++) {
        const int k = tap_of_turn(turn);
        const lanes *from = k % step ? odd : row;
        FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
            const lanes pairs =
                samples_at(from + i, -((k + step - 1) / step)) + samples_at(from + i, k / step);
            fine[i] += multiply_by_tap(pairs, k);
        }
    }
}
