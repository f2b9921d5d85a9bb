// Makes the picture: the mean of each FACTOR_X x FACTOR_Y pixels of the plane, rounded half up.
#include "motion/planes.cl"

#define BLOCK (FACTOR_X * FACTOR_Y)

// x is a multiple of 16; lanes past the width hold anything.
INLINE ushort16 read_sixteen(PLANE_PARAMS, int x, int y)
{
#if PLANE_IMAGE
    const uchar16 bytes =
        (uchar16)(plane_read_quad(PLANE, x, y), plane_read_quad(PLANE, x + 4, y),
                  plane_read_quad(PLANE, x + 8, y), plane_read_quad(PLANE, x + 12, y));
#else
    const uchar16 bytes = LOAD(pixels + y * stride + min(x, stride - MOTION_VECTOR));
    if (x % 64 == 0) {
        plane_fetch_soon(PLANE, x, y + FACTOR_Y);
    }
#endif
    return CONVERT(ushort16, bytes);
}

KERNEL reduce(PLANE_PARAMS, MODEL_PARAMS)
{
    EACH_VECTOR_OF_BAND(x, y)
    {
        union {
            ushort16 vectors[FACTOR_X];
            ushort each[FACTOR_X * MOTION_VECTOR];
        } down;
        FOR_UNROLLED (int i = 0; i < FACTOR_X; i++) {
            ushort16 sum = 0;
            for (int j = 0; j < FACTOR_Y; j++) {
                sum += read_sixteen(PLANE, FACTOR_X * x + MOTION_VECTOR * i, FACTOR_Y * y + j);
            }
            down.vectors[i] = sum;
        }
        uint16 sum = BLOCK / 2;
        FOR_UNROLLED (int i = 0; i < FACTOR_X; i++) {
#define FOUR(lane)                                                                                 \
    down.each[i + FACTOR_X * (lane)], down.each[i + FACTOR_X * (lane + 1)],                        \
        down.each[i + FACTOR_X * (lane + 2)], down.each[i + FACTOR_X * (lane + 3)]
            sum += CONVERT(uint16, (ushort16)(FOUR(0), FOUR(4), FOUR(8), FOUR(12)));
        }
        VECTOR_AT(PLANE_PICTURE, x, y) = trimmed(CONVERT(uchar16, sum / BLOCK), x, columns);
    }
}
