// Blurs for strip kernels, which move down a strip of columns, BAND rows at a time.
#include "lib/fixed.cl"
#include "lib/strip.cl"

#define BAND 16
#define VECTORS(pixels) (((pixels) + LANES - 1) / LANES)

// A row of the strip has REACH more pixels on each side, which the kernel defines, and room for a
// pass across to read beyond those.
#define MARGIN (VECTORS(REACH) + VECTORS(RADIUS))
#define ROW_VECTORS (STRIP_WIDTH / LANES + 2 * MARGIN)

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

// Rows that are blurred together share most of their loads, and all their sums fit in registers.
#define ROWS_AT_ONCE 4

// Vector v of BAND rows, from a column of vectors that starts RADIUS above the first.
INLINE void blur_down(const lanes *column, int row_step, lanes rows[BAND][ROW_VECTORS], int v)
{
#pragma unroll 1
    for (int first = 0; first < BAND; first += ROWS_AT_ONCE) {
        const lanes *centre = column + RADIUS + row_step * first;
        lanes sums[ROWS_AT_ONCE];
        FOR_UNROLLED (int j = 0; j < ROWS_AT_ONCE; j++) {
            sums[j] = multiply_fixed(centre[row_step * j], taps[0]);
        }
        FOR_TAPS (int k = 1; k <= RADIUS; k++) {
            FOR_UNROLLED (int j = 0; j < ROWS_AT_ONCE; j++) {
                sums[j] +=
                    multiply_fixed(centre[row_step * j - k] + centre[row_step * j + k], taps[k]);
            }
        }
        FOR_UNROLLED (int j = 0; j < ROWS_AT_ONCE; j++) {
            rows[first + j][v] = sums[j] >> EXTRA_BITS;
        }
    }
}

// The plane's pass down, for BAND rows from `top`. They are ROW_STEP apart, which the kernel
// defines.
INLINE void blur_plane_down(PLANE_PARAMS, struct strip strip, int top,
                            lanes rows[BAND][ROW_VECTORS])
{
    for (int v = first_vector(strip, REACH); v < end_vector(strip, REACH); v++) {
        lanes column[ROW_STEP * (BAND - 1) + 2 * RADIUS + 1];
        FOR_TAPS (int j = 0; j < ROW_STEP * (BAND - 1) + 2 * RADIUS + 1; j++) {
            const int y = clamp(top - RADIUS + j, 0, height - 1);
            column[j] = TO_FIXED(plane_read_lanes(PLANE, strip.left + v * LANES, y));
        }
        blur_down(column, ROW_STEP, rows, v);
    }
    for (int j = 0; j < BAND; j++) {
        replicate_sides(strip, rows[j]);
    }
}

// Wide loads often span two cache lines, which is slow. With AVX2, a vector is instead shifted out
// of two that are eight lanes apart. With AVX-512, one at an odd offset is a blend of those at the
// even offsets, in which each two lanes are swapped.
#define SWAPS_ODD (LANES == 32)

INLINE lanes samples_at(const short *samples, int offset)
{
#if defined(__AVX2__) && LANES == 16 && UNROLLS_TAPS
    const lanes low = LOAD_UNALIGNED(private, samples + (offset & -8));
    const lanes high = LOAD_UNALIGNED(private, samples + (offset & -8) + 8);
    lanes shifted;
    FOR_UNROLLED (int i = 0; i < LANES; i++) {
        const int from = i + (offset & 7);
        shifted[i] = from / 8 == i / 8 ? low[from] : high[from - 8];
    }
    return shifted;
#else
    if (!SWAPS_ODD || offset % 2 == 0) {
        return LOAD_UNALIGNED(private, samples + offset);
    }
    return (lane_numbers() & (short)1) != (short)0 ? LOAD_UNALIGNED(private, samples + offset - 1)
                                                   : LOAD_UNALIGNED(private, samples + offset + 1);
#endif
}

// What every other tap from `first` adds.
INLINE lanes sum_taps(const short *samples, int first)
{
    lanes sum = 0;
    FOR_TAPS (int k = first; k <= RADIUS; k += 2) {
        sum += multiply_fixed(samples_at(samples, -k) + samples_at(samples, k), taps[k]);
    }
    return sum;
}

// `centre` points into a row.
INLINE lanes blur_across(const lanes *centre)
{
    const short *samples = (const short *)centre;
    const lane_pairs odd = AS(lane_pairs, sum_taps(samples, 1));
    lanes sum = multiply_fixed(*centre, taps[0]) + sum_taps(samples, 2) +
                AS(lanes, SWAPS_ODD ? odd << 16 | odd >> 16 : odd);
    sum = EXTRA_BITS ? multiply_fixed(sum, 0x4000) : sum;
    return lanes_max(lanes_min(sum, FIXED_LIMIT), -FIXED_LIMIT);
}
