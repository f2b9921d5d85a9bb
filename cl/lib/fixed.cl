// The arithmetic of the core blurs, which both kernel families share bit for bit.
//
// A pixel p is held as the sample 64 p - 8160. A pass adds each two samples that share a tap (the
// centre is paired with itself), multiplies, and rounds off 15 bits, half up. The taps sum to 2^15,
// so the pass gives a fine sample, which has one more bit. A blur goes down, then across. Its first
// pass halves downwards and its second upwards, so that no bias is left.
//
// A CPU has one instruction for that product. So has a GPU, in floats: a fused multiply-add into a
// number between 2^23 and 2^24 rounds the product to a whole number. It would break a tie
// differently, but a pair lies strictly within 2^14 of zero, and so an odd tap never makes one.
#include "lib/target.cl"

#define FIXED_SHIFT 6
#define FIXED_WHITE (short)8160
#define TO_FIXED(pixels) (((pixels) << FIXED_SHIFT) - FIXED_WHITE)

constant short taps[RADIUS + 1] = {TAPS};

// Unrolled, a wide kernel would take minutes to compile, as would a strip kernel on a GPU.
#define UNROLLS_TAPS (RADIUS <= 12 && (TILE || ON_CPU))
#if UNROLLS_TAPS
#define FOR_TAPS FOR_UNROLLED
#else
#define FOR_TAPS for
#endif
