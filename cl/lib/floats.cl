// Vectors of floats, with which a kernel is written once for both families. A strip kernel has 16
// lanes. A tile kernel has 4. Either has plain scalars if it defines ONE_LANE as true.
#include "lib/plane.cl"

// Left to itself, a compiler fuses different multiplications and additions in each family.
#pragma OPENCL FP_CONTRACT OFF

#if ONE_LANE
#define LANES 1
#define OF_LANES(name) name
#define FOR_LANES(item) item(0)
#elif !TILE
#define LANES 16
#define OF_LANES(name) name##16
#define FOR_LANES(item)                                                                            \
    item(0), item(1), item(2), item(3), item(4), item(5), item(6), item(7), item(8), item(9),      \
        item(a), item(b), item(c), item(d), item(e), item(f)
#else
#define LANES 4
#define OF_LANES(name) name##4
#define FOR_LANES(item) item(0), item(1), item(2), item(3)
#endif

typedef OF_LANES(float) floatn;
typedef OF_LANES(int) intn;
typedef OF_LANES(short) shortn;
typedef OF_LANES(uchar) ucharn;
#if LANES == 1
#define TO_LANES(type, values) ((type)(values))
#else
#define TO_LANES(type, values) CONVERT(OF_LANES(type), values)
#endif
#define to_floats(values) TO_LANES(float, values)
#define to_ints(values) TO_LANES(int, values)
#define to_shorts(values) TO_LANES(short, values)
#define to_bytes(values) TO_LANES(uchar, values)
#define store_lanes(values, pointer) OF_LANES(vstore)(values, 0, pointer)

// Unaligned loads. On a CPU, PoCL's vload16() falls apart into pieces of two floats.
#if ON_CPU || LANES == 1
typedef floatn __attribute__((aligned(4))) unaligned_floatn;
typedef ucharn __attribute__((aligned(1))) unaligned_ucharn;
#define load_floats(space, pointer) (*(space const unaligned_floatn *)(pointer))
#define load_bytes(pointer) (*(global const unaligned_ucharn *)(pointer))
#else
#define load_floats(space, pointer) OF_LANES(vload)(0, pointer)
#define load_bytes(pointer) OF_LANES(vload)(0, pointer)
#endif

#define LANE_NUMBER(digit) 0x##digit
#define LANE_NUMBERS ((intn)(FOR_LANES(LANE_NUMBER)))

// Unlike fmax() and fmin(), these are one instruction. Where either is NaN they give `b`.
INLINE floatn larger(floatn a, floatn b)
{
    return a > b ? a : b;
}

INLINE floatn smaller(floatn a, floatn b)
{
    return a < b ? a : b;
}

// A bit for each lane in which a comparison held.
INLINE uint lane_bits(intn truth)
{
#if LANES == 1
    return truth;
#elif LANES == 16 && defined(__AVX512DQ__)
    return (ushort)__builtin_ia32_cvtd2mask512(truth);
#else
    const intn bits = truth & (intn)1 << LANE_NUMBERS;
#if LANES == 16
    const int4 four = (bits.lo.lo | bits.lo.hi) | (bits.hi.lo | bits.hi.hi);
#else
    const int4 four = bits;
#endif
    const int2 two = four.lo | four.hi;
    return two.x | two.y;
#endif
}

// take_bit() for the result of lane_bits(), in a way that lets a loop over one lane vanish.
INLINE int take_lane(uint *lanes)
{
#if LANES == 1
    *lanes = 0;
    return 0;
#else
    return take_bit(lanes);
#endif
}
