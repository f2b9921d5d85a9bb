// The arithmetic of the core blurs, which both kernel families share bit for bit.
//
// A pixel p is held as 128 p - 16320: centred, so that the sum of two fits a signed 16-bit lane.
// A pass adds each two samples that share a tap, multiplies, and rounds off 15 bits. Taps under one
// half have EXTRA_BITS = 1 more, which the pass drops only from its sum: downwards the first time
// and upwards the second, so that no bias is left. A blur goes down, then across, and is clamped so
// that rounding cannot leave the range.
#include "lib/target.cl"

#define FIXED_LIMIT 16320
#define TO_FIXED(pixels) (((pixels) << 7) - (short)FIXED_LIMIT)

constant short taps[RADIUS + 1] = {TAPS};

// Unrolled, a wide kernel would take minutes to compile, as would a strip kernel on a GPU.
#define UNROLLS_TAPS (RADIUS <= 12 && (TILE || ON_CPU))
#if UNROLLS_TAPS
#define FOR_TAPS FOR_UNROLLED
#else
#define FOR_TAPS for
#endif
