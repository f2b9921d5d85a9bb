// Vectors of 16-bit lanes, as wide as the CPU's registers, for the strip kernels. The portable
// forms are the definition; a target's builtin must give the same bits. A kernel that serves both
// families defines NARROW_TILES, and then has four lanes as a tile kernel.
#include "lib/plane.cl"

#if TILE && defined(NARROW_TILES)
#define LANES 4
#define PORTABLE(name) name##4
#define PORTABLE_PAIRS(name) name##2
#elif defined(__SSSE3__) || ON_NEON
#define LANES (REGISTER_BYTES / 2)
#else
#define LANES 16
#define PORTABLE(name) name##16
#define PORTABLE_PAIRS(name) name##8
#endif

#ifndef PORTABLE
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
typedef VECTOR(short, LANES) lanes;
typedef VECTOR(ushort, LANES) ulanes;
typedef VECTOR(short, LANES / 2) half_lanes;
typedef VECTOR(uint, LANES / 2) lane_pairs;
typedef VECTOR(uchar, LANES) lane_bytes;
typedef lanes __attribute__((aligned(2))) unaligned_lanes;
typedef lane_bytes __attribute__((aligned(1))) unaligned_bytes;
#define AS(type, value) __builtin_astype(value, type)
#define WIDEN(bytes) __builtin_convertvector(bytes, lanes)
#define NARROW(values) __builtin_convertvector(values, lane_bytes)
#define LOAD_UNALIGNED(space, pointer) (*(space const unaligned_lanes *)(pointer))
#else
#define PORTABLE_LANES
typedef PORTABLE(short) lanes;
typedef PORTABLE(ushort) ulanes;
typedef PORTABLE_PAIRS(short) half_lanes;
typedef PORTABLE_PAIRS(uint) lane_pairs;
typedef PORTABLE(uchar) lane_bytes;
#define as_lanes PORTABLE(as_short)
#define as_ulanes PORTABLE(as_ushort)
#define as_lane_pairs PORTABLE_PAIRS(as_uint)
#define AS(type, value) as_##type(value)
#define WIDEN(bytes) PORTABLE(convert_short)(bytes)
#define NARROW(values) PORTABLE(convert_uchar)(values)
#define LOAD_UNALIGNED(space, pointer) PORTABLE(vload)(0, pointer)
#endif

#include "arch/neon.cl"
#include "arch/x86.cl"

// A small Arm core runs its instructions in order, so a loop must offer it several independent
// vectors at a time. Wider registers need fewer.
#define PIXELS_AT_ONCE 32
#define VECTORS_AT_ONCE (TILE ? 1 : PIXELS_AT_ONCE / LANES)

// A vector whose lanes can be picked by a variable.
typedef union {
    lanes all;
    short each[LANES];
    uint pairs[LANES / 2];
} lane_array;

INLINE lanes lanes_min(lanes a, lanes b)
{
    return a < b ? a : b;
}

INLINE lanes lanes_max(lanes a, lanes b)
{
    return a > b ? a : b;
}

// Of two vectors side by side.
INLINE lanes even_lanes(lanes left, lanes right)
{
    return (lanes)(left.even, right.even);
}

INLINE lanes odd_lanes(lanes left, lanes right)
{
    return (lanes)(left.odd, right.odd);
}

// 0, 1, 2, ...
INLINE lanes lane_numbers(void)
{
    lane_array numbers;
    FOR_UNROLLED (int i = 0; i < LANES; i++) {
        numbers.each[i] = i;
    }
    return numbers.all;
}

INLINE uint sum_of_pairs(lane_pairs pairs)
{
    const lane_array values = {AS(lanes, pairs)};
    uint sum = 0;
    for (int i = 0; i < LANES / 2; i++) {
        sum += values.pairs[i];
    }
    return sum;
}

// Of lanes that are not negative.
INLINE uint highest_lane(lanes values)
{
    const lane_array array = {values};
    short highest = 0;
    for (int i = 0; i < LANES; i++) {
        highest = array.each[i] > highest ? array.each[i] : highest;
    }
    return highest;
}

// A bit for each lane that is not 0.
INLINE uint lanes_set(lanes values)
{
#ifdef sign_bits
    return sign_bits(values != (short)0);
#else
    const lane_array bits = {(values != (short)0) & (lanes)1 << lane_numbers()};
    uint set = 0;
    for (int i = 0; i < LANES; i++) {
        set |= (ushort)bits.each[i];
    }
    return set;
#endif
}

INLINE bool any_lane_set(lanes values)
{
#ifdef NEON_LANES
    const ulong2 halves = AS(ulong2, values);
    return halves.x | halves.y;
#else
    return lanes_set(values);
#endif
}

// Adds each two neighbouring lanes, as unsigned numbers.
INLINE lane_pairs add_neighbours(lanes values)
{
#ifdef NEON_LANES
    return add_pairwise(values);
#else
    const lane_pairs pairs = AS(lane_pairs, values);
    return (pairs & 0xffff) + (pairs >> 16);
#endif
}

// The number of bits set in each lane.
INLINE lanes count_bits(lanes words)
{
#ifdef NEON_LANES
    return add_byte_pairs(count_byte_bits(AS(uchar16, words)));
#else
    ulanes bits = AS(ulanes, words);
    bits -= bits >> 1 & (ushort)0x5555;
    bits = (bits & (ushort)0x3333) + (bits >> 2 & (ushort)0x3333);
    bits = (bits + (bits >> 4)) & (ushort)0x0f0f;
    return AS(lanes, bits * (ushort)0x0101 >> 8);
#endif
}

// (a * b + 2^14) >> 15: one instruction on both x86 and Arm.
INLINE lanes multiply_fixed(lanes a, short b)
{
#ifdef PORTABLE_LANES
    return PORTABLE(convert_short)((PORTABLE(convert_int)(a) * b + 0x4000) >> 15);
#else
    return multiply_lanes(a, (lanes)b);
#endif
}

// (a + b + 1) >> 1, of lanes that are not negative.
INLINE lanes lanes_mean(lanes a, lanes b)
{
#if !defined(PORTABLE_LANES)
    return mean_of_lanes(a, b);
#elif ON_CPU
    return AS(lanes, (AS(ulanes, a) + AS(ulanes, b) + (ushort)1) >> 1);
#else
    return rhadd(a, b);
#endif
}

// (a + 1) >> 1
INLINE lanes halve_up(lanes a)
{
#ifdef NEON_LANES
    return shift_rounding(a, (lanes)-1);
#else
    return multiply_fixed(a, 0x4000);
#endif
}

#ifndef PORTABLE_LANES
#define SLID_1(by, lane) ((lane) + (by) + ((lane) % 8 + (by) < 8 ? 0 : LANES - 8))
#define SLID_2(by, lane) SLID_1(by, lane), SLID_1(by, lane + 1)
#define SLID_8(by, lane)                                                                           \
    SLID_2(by, lane), SLID_2(by, lane + 2), SLID_2(by, lane + 4), SLID_2(by, lane + 6)
#if LANES == 32
#define SLID(by) SLID_8(by, 0), SLID_8(by, 8), SLID_8(by, 16), SLID_8(by, 24)
#elif LANES == 16
#define SLID(by) SLID_8(by, 0), SLID_8(by, 8)
#else
#define SLID(by) SLID_8(by, 0)
#endif
#define SLIDE_CASE(by)                                                                             \
    case by:                                                                                       \
        return __builtin_shufflevector(low, high, SLID(by))

// Moves each eight lanes down by a constant below 8, and fills them from the same eight of `high`.
// That is one instruction on both x86 and Arm.
INLINE lanes slide_lanes(lanes low, lanes high, int by)
{
    switch (by) {
        SLIDE_CASE(1);
        SLIDE_CASE(2);
        SLIDE_CASE(3);
        SLIDE_CASE(4);
        SLIDE_CASE(5);
        SLIDE_CASE(6);
        SLIDE_CASE(7);
    default:
        return low;
    }
}
#endif

// Moves all the lanes down by one, and fills the last from the first of `high`.
INLINE lanes next_lanes(lanes low, lanes high)
{
#define EIGHT_AFTER(i) i + 1, i + 2, i + 3, i + 4, i + 5, i + 6, i + 7, i + 8
#if defined(PORTABLE_LANES) && LANES == 4
    return (lanes)(low.s123, high.s0);
#elif defined(PORTABLE_LANES)
    return (lanes)(low.s123, low.s4567, low.hi, high.s0);
#elif LANES == 8
    return __builtin_shufflevector(low, high, EIGHT_AFTER(0));
#elif LANES == 16
    return __builtin_shufflevector(low, high, EIGHT_AFTER(0), EIGHT_AFTER(8));
#else
    return __builtin_shufflevector(low, high, EIGHT_AFTER(0), EIGHT_AFTER(8), EIGHT_AFTER(16),
                                   EIGHT_AFTER(24));
#endif
}

// The lanes that start a constant number of samples from an aligned one. A load that is not aligned
// is slow on a small Arm core, and so is a wide one that spans two cache lines on x86. So they are
// shifted out of two vectors that are eight lanes apart, which other offsets share.
#ifdef PORTABLE_LANES
#define LOAD_BESIDE(space, samples, offset) LOAD_UNALIGNED(space, (samples) + (offset))
#else
#define LOAD_BESIDE(space, samples, offset)                                                        \
    slide_lanes(LOAD_UNALIGNED(space, (samples) + ((offset) & -8)),                                \
                LOAD_UNALIGNED(space, (samples) + ((offset) & -8) + 8), (offset)&7)
#endif

// Pixels from a row of the plane. x is a multiple of LANES; lanes past the width hold anything.
INLINE lane_bytes plane_read_bytes(PLANE_PARAMS, int x, int y)
{
#if PLANE_IMAGE
    union {
        lane_bytes all;
        uchar4 quads[LANES / 4];
    } bytes;
    for (int i = 0; i < LANES / 4; i++) {
        bytes.quads[i] = convert_uchar4(read_imageui(pixels, nearest, (int2)(x / 4 + i, y)));
    }
    return bytes.all;
#else
    return *(global const lane_bytes *)(pixels + y * stride + x);
#endif
}

INLINE lanes plane_read_lanes(PLANE_PARAMS, int x, int y)
{
    return WIDEN(plane_read_bytes(PLANE, x, y));
}
