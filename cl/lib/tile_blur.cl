// Blurs for tile kernels. The pass down goes from global to local memory, and a work-item takes RUN
// rows of a quad, four pixels side by side. In the pass across it takes a piece of one row.
#include "lib/blur_shapes.h"
#include "lib/fixed.cl"
#include "lib/plane.cl"

#define MARGIN TILE_MARGIN(RADIUS)
#define TILE_VECTORS (BAND * TILE_PITCH(TILE_COLUMNS, RADIUS) / 8)

// A tile is given by its corner and its size, since Mesa 25.0 would keep a structure in memory. Its
// columns are those that the blur reads, and its rows are those that it makes.
#define TILE_SIZE (int2)(TILE_COLUMNS, BAND)
#define TILE_CORNER(top) (int2)((int)get_group_id(0) * TILE_COLUMNS, top)

// A sum is an int that starts as the bits of the float 1.5 * 2^23, and ends with its value in the
// low 16. So a product can be added to it as either type.
#define EMPTY_SUM 0x4b400000

#if FUSES_PRODUCTS
typedef float factor;
#else
typedef int factor;
#endif

// The pair is given in units of so many samples.
INLINE int add_product(int sum, factor pair, int unit, int tap)
{
    if (FUSES_PRODUCTS && (tap & 1)) {
        return as_int(fma((float)pair, unit * tap * 0x1p-15f, as_float(sum)));
    }
    return sum + (((int)pair * (unit * tap) + 0x4000) >> 15);
}

// A Mali has too few registers for a column of wide samples. A discrete GPU, known by its larger
// groups, would spend more on widening each pair than each sample.
#if GROUP_SIZE >= 256
#define PAIR(a, b, lane) ((factor)(a).lane + (factor)(b).lane)
#else
#define PAIR(a, b, lane) ((factor)((a) + (b)).lane)
#endif

// The samples of the stored quad that holds `at`, over PLANE_UNIT. Mesa 25.0 keeps two in a
// register only if they are never bytes and never shifted, so the products make up the rest.
#define PLANE_UNIT (1 << (FIXED_SHIFT - 1))

INLINE short4 read_plane_units(PLANE_PARAMS, int2 at)
{
#if PLANE_IMAGE
    const short4 quad = convert_short4(read_imageui(pixels, nearest, (int2)(at.x >> 2, at.y)));
#else
    const short4 quad = convert_short4(plane_read_quad_inside(PLANE, at.x, at.y));
#endif
    return quad + quad - (short)UCHAR_MAX;
}

// Shifts are slow on a Mali, so a sample is halved by its mean with 0.
INLINE short8 to_coarse(short8 fine)
{
    return rhadd(fine, (short8)0);
}

INLINE int4 add_products(int4 sums, short4 over, short4 under, int unit, int tap)
{
    return (int4)(add_product(sums.x, PAIR(over, under, x), unit, tap),
                  add_product(sums.y, PAIR(over, under, y), unit, tap),
                  add_product(sums.z, PAIR(over, under, z), unit, tap),
                  add_product(sums.w, PAIR(over, under, w), unit, tap));
}

// Mesa keeps an array in memory if a loop that indexes it is too long to unroll, whatever the
// pragma says, and Mesa 25.0 also if it is passed to a function. So the passes are written out in
// place: this repeats a block for each `i` below `count`, which is at most 8. The block's commas
// must be in parentheses, since NVIDIA's compiler has no variadic macros.
#define REPEAT(i, count, block) REPEAT_4(0, i, count, block) REPEAT_4(4, i, count, block)
#define REPEAT_4(n, i, count, block) REPEAT_2(n, i, count, block) REPEAT_2(n + 2, i, count, block)
#define REPEAT_2(n, i, count, block) REPEAT_1(n, i, count, block) REPEAT_1(n + 1, i, count, block)
#define REPEAT_1(n, i, count, block)                                                               \
    if (n < (count)) {                                                                             \
        const int i = n;                                                                           \
        block                                                                                      \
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
// is an expression for the input's samples, in `unit`s, at `at`, an int2 that is inside it. The
// work-group must then pass a barrier. A job is unrolled whole: Mesa needs twice the registers for
// samples that a loop carries from turn to turn.
#define BLUR_TILE_DOWN(down, corner, size, step, width, height, unit, at, quad)                    \
    FOR_EACH_JOB (job, (size.x + 2 * MARGIN) / 4 * ((size.y + RUN - 1) / RUN)) {                   \
        const uint quads = (size.x + 2 * MARGIN) / 4;                                              \
        const int pitch = TILE_PITCH(size.x, RADIUS) / 4;                                          \
        const int first = job / quads * RUN, x = corner.x - MARGIN + job % quads * 4;              \
        if (x >= width + MARGIN || step * (corner.y + first) >= height) {                          \
            continue;                                                                              \
        }                                                                                          \
        local short4 *out = (local short4 *)down + first * pitch + job % quads;                    \
        int2 at = (int2)(clamp(x, 0, width - 1) & ~3, 0);                                          \
        const int y = step * (corner.y + first) - RADIUS, lead = 2 * RADIUS + 1 - step;            \
        short4 column[2 * RADIUS + step * RUN];                                                    \
        FOR_TAPS (int j = 0; j < lead; j++) {                                                      \
            at.y = clamp(y + j, 0, height - 1);                                                    \
            column[j] = quad;                                                                      \
        }                                                                                          \
        REPEAT(row, RUN, {                                                                         \
            const int centre = RADIUS + step * row;                                                \
            FOR_UNROLLED (int j = lead + step * row; j <= centre + RADIUS; j++) {                  \
                at.y = min(y + j, height - 1);                                                     \
                column[j] = quad;                                                                  \
            }                                                                                      \
            int4 sums = EMPTY_SUM;                                                                 \
            FOR_TAPS (int k = RADIUS; k >= 0; k--) {                                               \
                sums = add_products(sums, column[centre - k], column[centre + k], unit, taps[k]);  \
            }                                                                                      \
            out[row * pitch] = hadd(as_short4(convert_ushort4(as_uint4(sums))), (short4)0);        \
        })                                                                                         \
        replicate_run(out, pitch, x, width);                                                       \
    }

INLINE void blur_plane_down(local short8 *down, int2 corner, int2 size, PLANE_PARAMS){
    BLUR_TILE_DOWN(down, corner, size, PLANE_STEP, width, height, PLANE_UNIT, at,
                   read_plane_units(PLANE, at))}

INLINE void blur_samples_down(local short8 *down, int2 corner, int2 size,
                              global const short *samples, int width, int height, int stride)
{
    BLUR_TILE_DOWN(down, corner, size, 1, width, height, 1, at,
                   *(global const short4 *)(samples + (at.y * stride + at.x)))
}

// Shares out the pieces of a tile that start within a width and a height, as `at` in the plane.
#define FOR_EACH_PIECE(at, corner, size, width, height)                                            \
    FOR_EACH_JOB (job, size.x / TILE_PIECE * size.y)                                               \
        for (int2 at = (int2)(corner.x + (uint)job / size.y * TILE_PIECE,                          \
                              corner.y + (uint)job % size.y);                                      \
             at.x < (width) && at.y < (height); at.y = (height))

// The fine samples of a piece. With a `step` of 2 they are its even ones, and fill only `.lo`.
INLINE short16 blur_piece_across(local const short8 *down, int2 corner, int2 size, int2 at,
                                 int step)
{
    local const short8 *row =
        down + (((at.y - corner.y) * TILE_PITCH(size.x, RADIUS) + at.x - corner.x) >> 3);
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
    short2 fine[TILE_PIECE / 2];
    FOR_UNROLLED (int i = 0; i < TILE_PIECE / 2; i++) {
        fine[i] = 0;
    }
    REPEAT(i, TILE_PIECE / 2 / step, {
        const int left = MARGIN + 2 * i * step;
        const int right = left + step;
        int2 sums = EMPTY_SUM;
        FOR_TAPS (int k = 0; k <= RADIUS; k++) {
            sums.x = add_product(sums.x, samples[left - k] + samples[left + k], 1, taps[k]);
            sums.y = add_product(sums.y, samples[right - k] + samples[right + k], 1, taps[k]);
        }
        fine[i] = as_short2(convert_ushort2(as_uint2(sums)));
    })
    return (short16)(fine[0], fine[1], fine[2], fine[3], fine[4], fine[5], fine[6], fine[7]);
}
