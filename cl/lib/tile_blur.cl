// Blurs for tile kernels. The pass down goes from global to local memory, and a work-item takes RUN
// rows of a quad, four pixels side by side. In the pass across it takes a piece of one row.
#include "lib/blur_shapes.h"
#include "lib/fixed.cl"
#include "lib/plane.cl"

#define MARGIN TILE_MARGIN(RADIUS)
#define TILE_VECTORS (BAND * TILE_PITCH(TILE_COLUMNS, RADIUS) / 8)

// Columns are those that the blur reads, and rows are those that it makes.
struct blur_tile {
    int left, top, columns, rows;
};

INLINE struct blur_tile tile_at(int top)
{
    const struct blur_tile tile = {get_group_id(0) * TILE_COLUMNS, top, TILE_COLUMNS, BAND};
    return tile;
}

// A sum is an int that starts as the bits of the float 1.5 * 2^23, and ends with its value in the
// low 16. So a product can be added to it as either type.
#define EMPTY_SUM 0x4b400000

#if FUSES_PRODUCTS
typedef float factor;
#else
typedef int factor;
#endif

INLINE int add_product(int sum, factor pair, int tap)
{
    if (FUSES_PRODUCTS && (tap & 1)) {
        return as_int(fma((float)pair, tap * 0x1p-15f, as_float(sum)));
    }
    return sum + (((int)pair * tap + 0x4000) >> 15);
}

// A Mali has too few registers for a column of wide samples. A discrete GPU, known by its larger
// groups, would spend more on widening each pair than each sample.
#if GROUP_SIZE >= 256
#define PAIR(a, b, lane) ((factor)(a).lane + (factor)(b).lane)
#else
#define PAIR(a, b, lane) ((factor)((a) + (b)).lane)
#endif

// Shifts are slow on a Mali, so these shift two samples at once, or halve by a mean with 0.
INLINE short4 quad_to_fixed(uchar4 quad)
{
    return as_short4(as_uint2(convert_short4(quad)) << FIXED_SHIFT) - FIXED_WHITE;
}

INLINE short8 to_coarse(short8 fine)
{
    return rhadd(fine, (short8)0);
}

INLINE short4 blur_quad_down(const short4 *centre)
{
    int4 sums = EMPTY_SUM;
    FOR_TAPS (int k = RADIUS; k >= 0; k--) {
        const short4 over = centre[-k], under = centre[k];
        sums = (int4)(add_product(sums.x, PAIR(over, under, x), taps[k]),
                      add_product(sums.y, PAIR(over, under, y), taps[k]),
                      add_product(sums.z, PAIR(over, under, z), taps[k]),
                      add_product(sums.w, PAIR(over, under, w), taps[k]));
    }
    return hadd(as_short4(convert_ushort4(as_uint4(sums))), (short4)0);
}

// Writes ROWS_AT_ONCE rows of a quad, whose centres are `step` apart.
INLINE void blur_rows_down(const short4 *centre, int step, local short4 *out, int pitch)
{
    FOR_UNROLLED (int j = 0; j < ROWS_AT_ONCE; j++) {
        out[j * pitch] = blur_quad_down(centre + j * step);
    }
}

// Where the quad at column x crosses a border. To replicate results costs less than to replicate
// every sample.
INLINE void replicate_run(local short4 *out, int pitch, int x, int width)
{
#pragma unroll 1
    for (local short4 *row = out; (x < 0 || x + 4 > width) && row < out + RUN * pitch;
         row += pitch) {
        short4 quad = *row;
        REPLICATE_QUAD(quad, x, width);
        *row = quad;
    }
}

// A tile's pass down, at every `step`-th (1 or 2) row of an input of that width and height. `quad`
// is an expression for the input's samples at `at`, an int2 that is inside it. The work-group must
// then pass a barrier. A job is unrolled whole: Mesa needs twice the registers for samples that a
// loop carries from turn to turn.
#define BLUR_TILE_DOWN(down, tile, step, width, height, at, quad)                                  \
    FOR_EACH_JOB (job, (tile.columns + 2 * MARGIN) / 4 * ((tile.rows + RUN - 1) / RUN)) {          \
        const uint quads = (tile.columns + 2 * MARGIN) / 4;                                        \
        const int pitch = TILE_PITCH(tile.columns, RADIUS) / 4;                                    \
        const int first = job / quads * RUN, x = tile.left - MARGIN + job % quads * 4;             \
        if (x >= width + MARGIN || step * (tile.top + first) >= height) {                          \
            continue;                                                                              \
        }                                                                                          \
        local short4 *out = (local short4 *)down + first * pitch + job % quads;                    \
        int2 at = (int2)(clamp(x, 0, width - 1) & ~3, 0);                                          \
        const int y = step * (tile.top + first) - RADIUS, lead = 2 * RADIUS + 1 - step;            \
        short4 column[2 * RADIUS + step * RUN];                                                    \
        FOR_TAPS (int j = 0; j < lead; j++) {                                                      \
            at.y = clamp(y + j, 0, height - 1);                                                    \
            column[j] = quad;                                                                      \
        }                                                                                          \
        FOR_TAPS (int row = 0; row < RUN; row += ROWS_AT_ONCE) {                                   \
            FOR_UNROLLED (int j = 0; j < step * ROWS_AT_ONCE; j++) {                               \
                at.y = min(y + lead + step * row + j, height - 1);                                 \
                column[lead + step * row + j] = quad;                                              \
            }                                                                                      \
            blur_rows_down(column + RADIUS + step * row, step, out + row * pitch, pitch);          \
        }                                                                                          \
        replicate_run(out, pitch, x, width);                                                       \
    }

INLINE void blur_plane_down(local short8 *down, struct blur_tile tile, PLANE_PARAMS){
    BLUR_TILE_DOWN(down, tile, PLANE_STEP, width, height, at,
                   quad_to_fixed(plane_read_quad_inside(PLANE, at.x, at.y)))}

INLINE void blur_samples_down(local short8 *down, struct blur_tile tile,
                              global const short *samples, int width, int height, int stride){
    BLUR_TILE_DOWN(down, tile, 1, width, height, at,
                   *(global const short4 *)(samples + (at.y * stride + at.x)))}

// Shares out the pieces of a tile that start within a width and a height, as `at` in the plane.
#define FOR_EACH_PIECE(at, tile, width, height)                                                    \
    FOR_EACH_JOB (job, tile.columns / TILE_PIECE * tile.rows)                                      \
        for (int2 at = (int2)(tile.left + (uint)job / tile.rows * TILE_PIECE,                      \
                              tile.top + (uint)job % tile.rows);                                   \
             at.x < (width) && at.y < (height); at.y = (height))

INLINE short blur_one_across(const factor *centre)
{
    int sum = EMPTY_SUM;
    FOR_TAPS (int k = 0; k <= RADIUS; k++) {
        sum = add_product(sum, centre[-k] + centre[k], taps[k]);
    }
    return as_short((ushort)sum);
}

// Eight fine samples, `step` apart.
INLINE short8 blur_eight_across(const factor *first, int step)
{
    return (short8)(blur_one_across(first), blur_one_across(first + step),
                    blur_one_across(first + 2 * step), blur_one_across(first + 3 * step),
                    blur_one_across(first + 4 * step), blur_one_across(first + 5 * step),
                    blur_one_across(first + 6 * step), blur_one_across(first + 7 * step));
}

// The fine samples of a piece. With a `step` of 2 they are its even ones, and fill only `.lo`.
INLINE short16 blur_piece_across(local const short8 *down, struct blur_tile tile, int2 at, int step)
{
    local const short8 *row =
        down + (((at.y - tile.top) * TILE_PITCH(tile.columns, RADIUS) + at.x - tile.left) >> 3);
    factor samples[TILE_PIECE + 2 * MARGIN];
    FOR_TAPS (int i = 0; i < TILE_PIECE + 2 * MARGIN; i += 8) {
        const short8 eight = row[i / 8];
        samples[i] = eight.s0;
        samples[i + 1] = eight.s1;
        samples[i + 2] = eight.s2;
        samples[i + 3] = eight.s3;
        samples[i + 4] = eight.s4;
        samples[i + 5] = eight.s5;
        samples[i + 6] = eight.s6;
        samples[i + 7] = eight.s7;
    }
    short16 fine = 0;
    fine.lo = blur_eight_across(samples + MARGIN, step);
    if (step == 1) {
        fine.hi = blur_eight_across(samples + MARGIN + 8, step);
    }
    return fine;
}
