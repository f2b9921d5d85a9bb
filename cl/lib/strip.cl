// Vectors of 16-bit lanes, as wide as the CPU's registers, for the strip kernels. The portable
// forms are the definition; a target's builtin must give the same bits.
#include "lib/plane.cl"

#if defined(__AVX512BW__)
#define LANES 32
#elif defined(__AVX2__)
#define LANES 16
#elif defined(__SSSE3__) || ON_NEON
#define LANES 8
#endif

#ifdef LANES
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
#define LOAD_UNALIGNED(space, pointer) (*(space const unaligned_lanes *)(pointer))
#else
#define PORTABLE_LANES
#define LANES 16
typedef short16 lanes;
typedef ushort16 ulanes;
typedef short8 half_lanes;
typedef uint8 lane_pairs;
typedef uchar16 lane_bytes;
#define as_lanes as_short16
#define as_ulanes as_ushort16
#define as_lane_pairs as_uint8
#define AS(type, value) as_##type(value)
#define WIDEN(bytes) convert_short16(bytes)
#define LOAD_UNALIGNED(space, pointer) vload16(0, pointer)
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
#ifdef __AVX512BW__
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
    return convert_short16((convert_int16(a) * b + 0x4000) >> 15);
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
