// Finds the three samples of a pixel in a frame of any layout. src/ops/ingest.c defines the macros.
#include "lib/plane.cl"

#define FRAME_PARAMS                                                                               \
    global const uchar *frame, int offset0, int stride0, int offset1, int stride1, int offset2,    \
        int stride2
#define FRAME frame, offset0, stride0, offset1, stride1, offset2, stride2

#if SAMPLE_BYTES == 1
typedef uchar sample;
#elif SAMPLE_BYTES == 2
typedef ushort sample;
#else
typedef float sample;
#endif

constant int steps[] = {STEPS};
constant int shifts_x[] = {SHIFTS_X};
constant int shifts_y[] = {SHIFTS_Y};

#define ROWS_PARAMS                                                                                \
    global const sample *first, global const sample *second, global const sample *third

INLINE global const sample *row_of(global const uchar *frame, int offset, int stride, int part,
                                   int y)
{
    return (global const sample *)(frame + offset + (y >> shifts_y[part]) * stride);
}

INLINE global const sample *sample_at(global const sample *row, int part, int x)
{
    return row + (x >> shifts_x[part]) * steps[part];
}

INLINE sample sample_of(global const sample *row, int part, int x)
{
    return *sample_at(row, part, x);
}
