// The motion metric's planes, taken 16 pixels at a time. A work-group has a band of rows, and
// shares it among however many work-items it has, so the same kernels serve both families.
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

// PoCL's own conversions and loads go a lane at a time on some processors.
#if ON_CPU
typedef uchar16 __attribute__((aligned(1))) unaligned_uchar16;
#define CONVERT(type, vector) __builtin_convertvector(vector, type)
#define LOAD(pointer) (*(global const unaligned_uchar16 *)(pointer))
#else
#define CONVERT(type, vector) convert_##type(vector)
#define LOAD(pointer) vload16(0, pointer)
#endif

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

INLINE short16 load_wide(global const uchar *pointer)
{
    return CONVERT(short16, LOAD(pointer));
}

INLINE short16 magnitude(short16 values)
{
    return GREATER(values, -values);
}

// PoCL's any() goes a lane at a time.
INLINE bool any_lane(short16 truths)
{
    const uint4 words = as_uint4(truths.lo | truths.hi);
    return words.x | words.y | words.z | words.w;
}

// Zeroes the lanes past the end of the row.
INLINE uchar16 trimmed(uchar16 values, int x, int columns)
{
    const uchar16 lanes = (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return lanes < (uchar)min(columns - x, MOTION_VECTOR) ? values : (uchar16)0;
}
