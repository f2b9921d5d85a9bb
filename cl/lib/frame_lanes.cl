// Reads a vector of a frame's 8-bit samples at once, however they are spaced.
#include "lib/frame.cl"
#include "lib/strip.cl"

#if SAMPLE_BYTES == 1 && !TILE && !defined(PORTABLE_LANES)
#define FRAME_LANES
#define MAX_PITCH 4

typedef VECTOR(uchar, 2 * LANES) __attribute__((aligned(1))) unaligned_byte_pairs;

// A row's last vectors reach past its end, which only the frame's last rows do not allow.
INLINE bool can_read_lanes(global const uchar *frame, int frame_bytes, global const uchar *row_end)
{
    return row_end - frame + (MAX_PITCH + 1) * PIXELS_AT_ONCE <= frame_bytes;
}

// Samples that are `pitch` bytes apart, each for 2^shift lanes. Both must be constants.
INLINE lanes read_lanes(global const uchar *first, int pitch, int shift)
{
    if (pitch == 2 && shift == 0) {
        return AS(lanes, *(global const unaligned_byte_pairs *)first) & (short)0xff;
    }
    typedef VECTOR(uchar, MAX_PITCH * LANES) many_bytes;
    union {
        many_bytes all;
        lane_bytes parts[MAX_PITCH];
    } bytes;
    FOR_UNROLLED (int i = 0; i < MAX_PITCH; i++) {
        bytes.parts[i] =
            i << shift < pitch ? ((global const unaligned_bytes *)first)[i] : (lane_bytes)0;
    }
    lane_bytes picked;
    FOR_UNROLLED (int i = 0; i < LANES; i++) {
        picked[i] = bytes.all[(i >> shift) * pitch];
    }
    return WIDEN(picked);
}

INLINE void write_lanes(lanes greys, global uchar *out)
{
    *(global lane_bytes *)out = __builtin_convertvector(greys, lane_bytes);
}
#endif
