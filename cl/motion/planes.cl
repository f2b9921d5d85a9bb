// The motion metric's planes, taken 16 pixels at a time. A work-group has a band of rows, and
// shares it among however many work-items it has, so the same kernels serve both families.
#define CALLS_NO_VECTOR_BUILTINS

#include "arch/neon.cl"
#include "lib/plane.cl"
#include "motion/shared.h"

#define MODEL_PARAMS global uchar *planes, int columns, int rows, int pitch
#define MODEL planes, columns, rows, pitch

// The address of a pixel, which may be in the border.
#define AT(plane, x, y)                                                                            \
    (planes + ((plane) * (rows + 2 * MOTION_BORDER) + MOTION_BORDER + (y)) * pitch + (x))

// The same for a vector; x is a multiple of 16.
#define VECTOR_AT(plane, x, y) (*(global uchar16 *)AT(plane, x, y))

#define BAND_TOP ((int)get_group_id(1) * MOTION_BAND)
#define BAND_END min(BAND_TOP + MOTION_BAND, rows)
#define EACH_COLUMN_OF_BAND(x)                                                                     \
    for (int x = MOTION_VECTOR * group_place(); x < columns; x += MOTION_VECTOR * GROUP_SIZE)
#define EACH_VECTOR_OF_BAND(x, y)                                                                  \
    for (int y = BAND_TOP + get_local_id(1); y < BAND_END; y += GROUP_Y)                           \
        for (int x = MOTION_VECTOR * get_local_id(0); x < columns; x += MOTION_VECTOR * GROUP_X)

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

INLINE short16 widened(uchar16 levels)
{
    return CONVERT(short16, levels);
}

// The vector that starts up to four pixels to either side of an aligned one. A GPU would read it a
// byte at a time, so there it is put together from aligned pieces.
INLINE uchar16 read_beside(global const uchar *aligned, int offset)
{
#if ON_CPU
    typedef uchar16 __attribute__((aligned(1))) unaligned_uchar16;
    return *(global const unaligned_uchar16 *)(aligned + offset);
#else
    const uchar16 own = *(global const uchar16 *)aligned;
    if (offset == 0) {
        return own;
    }
    const uchar4 more = ((global const uchar4 *)aligned)[offset < 0 ? -1 : 4];
    switch (offset) {
    case -4:
        return (uchar16)(more, own.lo, own.s89ab);
    case -3:
        return (uchar16)(more.s123, own.lo, own.s89ab, own.sc);
    case -2:
        return (uchar16)(more.hi, own.lo, own.s89ab, own.scd);
    case -1:
        return (uchar16)(more.s3, own.lo, own.s89ab, own.scde);
    case 1:
        return (uchar16)(own.s123, own.s4567, own.hi, more.s0);
    case 2:
        return (uchar16)(own.s23, own.s4567, own.hi, more.lo);
    case 3:
        return (uchar16)(own.s3, own.s4567, own.hi, more.s012);
    default:
        return (uchar16)(own.s4567, own.hi, more);
    }
#endif
}

// On a CPU the next four do without PoCL's library, which goes a lane at a time on some.

INLINE uchar16 difference(uchar16 a, uchar16 b)
{
#if defined(NEON_LANES)
    return byte_differences(a, b);
#elif ON_CPU
    return GREATER(a, b) - LESSER(a, b);
#else
    return abs_diff(a, b);
#endif
}

// a - b, or 0 if that is negative.
INLINE uchar16 excess(uchar16 a, uchar16 b)
{
#if ON_CPU
    return GREATER(a, b) - b;
#else
    return sub_sat(a, b);
#endif
}

INLINE uchar16 mean_down(uchar16 a, uchar16 b)
{
#if ON_CPU
    return CONVERT(uchar16, (widened(a) + widened(b)) >> 1);
#else
    return hadd(a, b);
#endif
}

INLINE uchar16 mean_up(uchar16 a, uchar16 b)
{
#if ON_CPU
    return CONVERT(uchar16, (widened(a) + widened(b) + (short)1) >> 1);
#else
    return rhadd(a, b);
#endif
}

// Few processors can shift bytes, so this shifts four at once.
INLINE uchar16 shifted_down(uchar16 levels, int bits)
{
    return as_uchar16(as_uint4(levels) >> bits & (UCHAR_MAX >> bits) * 0x01010101U);
}

// Zeroes the lanes past the end of the row.
INLINE uchar16 trimmed(uchar16 values, int x, int columns)
{
    const uchar16 lanes = (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return lanes < (uchar)min(columns - x, MOTION_VECTOR) ? values : (uchar16)0;
}
