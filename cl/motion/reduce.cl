// Makes the picture: the mean of each FACTOR_X x FACTOR_Y pixels of the plane, rounded half up.
#include "motion/planes.cl"

#define BLOCK (FACTOR_X * FACTOR_Y)

#if ON_CPU && !PLANE_IMAGE && BLOCK <= 256 // so that a block's sum fits 16 bits

// Where a block has an even width, each two of its columns are added as they are read.
#if FACTOR_X % 2 == 0
#define SUMS_ACROSS (FACTOR_X / 2)
typedef ushort8 column_sums;

INLINE column_sums sums_of(uchar16 bytes)
{
#ifdef NEON_LANES
    return as_ushort8(add_byte_pairs(bytes));
#else
    return (as_ushort8(bytes) & (ushort)UCHAR_MAX) + (as_ushort8(bytes) >> 8);
#endif
}
#else
#define SUMS_ACROSS FACTOR_X
typedef ushort16 column_sums;
#define sums_of(bytes) CONVERT(ushort16, bytes)
#endif

INLINE void reduce_vector(PLANE_PARAMS, MODEL_PARAMS, int x, int y)
{
    union {
        column_sums vectors[FACTOR_X];
        ushort each[SUMS_ACROSS * MOTION_VECTOR];
    } down;
    FOR_UNROLLED (int i = 0; i < FACTOR_X; i++) {
        const int left = min(FACTOR_X * x + MOTION_VECTOR * i, stride - MOTION_VECTOR);
        column_sums sum = 0;
        FOR_UNROLLED (int j = 0; j < FACTOR_Y; j++) {
            sum += sums_of(*(global const uchar16 *)(pixels + (FACTOR_Y * y + j) * stride + left));
            if (MOTION_VECTOR * i % CACHE_LINE == 0) {
                plane_fetch_soon(PLANE, left, FACTOR_Y * (y + 1) + j);
            }
        }
        down.vectors[i] = sum;
    }
    ushort16 sum = BLOCK / 2;
    FOR_UNROLLED (int i = 0; i < SUMS_ACROSS; i++) {
#define SUM_OF(lane) down.each[i + SUMS_ACROSS * (lane)]
#define FOUR(lane) SUM_OF(lane), SUM_OF(lane + 1), SUM_OF(lane + 2), SUM_OF(lane + 3)
        sum += (ushort16)(FOUR(0), FOUR(4), FOUR(8), FOUR(12));
    }
    VECTOR_AT(PLANE_PICTURE, x, y) = trimmed(CONVERT(uchar16, sum / (ushort)BLOCK), x, columns);
}

#else

// Four means at a time, since a GPU has too few registers for more.
INLINE void reduce_vector(PLANE_PARAMS, MODEL_PARAMS, int x, int y)
{
#pragma unroll 1
    for (int left = x; left < min(x + MOTION_VECTOR, columns); left += 4) {
        uint sums[4] = {BLOCK / 2, BLOCK / 2, BLOCK / 2, BLOCK / 2};
#pragma unroll 1
        for (int row = FACTOR_Y * y; row < FACTOR_Y * (y + 1); row++) {
            FOR_UNROLLED (int i = 0; i < 4 * FACTOR_X; i += 4) {
                const uchar4 quad =
                    plane_read_quad_inside(PLANE, min(FACTOR_X * left + i, width - 1), row);
                sums[i / FACTOR_X] += quad.x;
                sums[(i + 1) / FACTOR_X] += quad.y;
                sums[(i + 2) / FACTOR_X] += quad.z;
                sums[(i + 3) / FACTOR_X] += quad.w;
            }
        }
        const uint4 means = (uint4)(sums[0], sums[1], sums[2], sums[3]) / BLOCK;
        *(global uchar4 *)AT(PLANE_PICTURE, left, y) =
            CONVERT(uchar4, left + (int4)(0, 1, 2, 3) < columns ? means : 0);
    }
}

#endif

KERNEL reduce(PLANE_PARAMS, MODEL_PARAMS)
{
    EACH_VECTOR_OF_BAND (x, y) {
        reduce_vector(PLANE, MODEL, x, y);
    }
}
