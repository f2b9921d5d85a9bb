// Vectors of 16-bit lanes, as wide as the CPU's registers, for the strip kernels. The portable
// forms are the definition; a target's builtin must give the same bits. A kernel that serves both
// families defines NARROW_TILES, and then has four lanes as a tile kernel.
#include "lib/plane.cl"

#if TILE && defined(NARROW_TILES)
#define LANES 4
#define PORTABLE(name) name##4
#define PORTABLE_PAIRS(name) name##2
#elif defined(__AVX512BW__)
#define LANES 32
#elif defined(__AVX2__)
#define LANES 16
#elif defined(__SSSE3__) || ON_NEON
#define LANES 8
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
#if LANES == 32
    return __builtin_ia32_cvtw2mask512(values != (short)0);
#else
    const lane_array bits = {(values != (short)0) & (lanes)1 << lane_numbers()};
    uint set = 0;
    for (int i = 0; i < LANES; i++) {
        set |= (ushort)bits.each[i];
    }
    return set;
#endif
}

// Adds each two neighbouring lanes, as unsigned numbers.
INLINE lane_pairs add_neighbours(lanes values)
{
    const lane_pairs pairs = AS(lane_pairs, values);
    return (pairs & 0xffff) + (pairs >> 16);
}

// The number of bits set in each lane.
INLINE lanes count_bits(lanes words)
{
    ulanes bits = AS(ulanes, words);
    bits -= bits >> 1 & (ushort)0x5555;
    bits = (bits & (ushort)0x3333) + (bits >> 2 & (ushort)0x3333);
    bits = (bits + (bits >> 4)) & (ushort)0x0f0f;
    return AS(lanes, bits * (ushort)0x0101 >> 8);
}

// By LLVM's own names, since clang's builtins need NEON to be announced.
#if defined(__aarch64__)
lanes neon_multiply_fixed(lanes a, lanes b) __asm("llvm.aarch64.neon.sqrdmulh.v8i16");
#elif ON_NEON
lanes neon_multiply_fixed(lanes a, lanes b) __asm("llvm.arm.neon.vqrdmulh.v8i16");
#endif

// (a * b + 2^14) >> 15: one instruction on both x86 and Arm.
INLINE lanes multiply_fixed(lanes a, short b)
{
#if defined(PORTABLE_LANES)
    return PORTABLE(convert_short)((PORTABLE(convert_int)(a) * b + 0x4000) >> 15);
#elif defined(__AVX512BW__)
    return __builtin_ia32_pmulhrsw512(a, (lanes)b);
#elif defined(__AVX2__)
    return __builtin_ia32_pmulhrsw256(a, (lanes)b);
#elif defined(__SSSE3__)
    return __builtin_ia32_pmulhrsw128(a, (lanes)b);
#else
    return neon_multiply_fixed(a, (lanes)b);
#endif
}

// Pixels from a row of the plane. x is a multiple of LANES; lanes past the width hold anything.
INLINE lanes plane_read_lanes(PLANE_PARAMS, int x, int y)
{
#if PLANE_IMAGE
    union {
        lane_bytes all;
        uchar4 quads[LANES / 4];
    } bytes;
    for (int i = 0; i < LANES / 4; i++) {
        bytes.quads[i] = convert_uchar4(read_imageui(pixels, nearest, (int2)(x / 4 + i, y)));
    }
    return WIDEN(bytes.all);
#else
    return WIDEN(*(global const lane_bytes *)(pixels + y * stride + x));
#endif
}
