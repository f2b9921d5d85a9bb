// Spots are judged LANES at a time, each in its own lane, so no test needs a branch and no sum
// crosses lanes. Only a strip kernel on a CPU has more than one lane.
#define ONE_LANE (TILE || !ON_CPU)

#include "arch/neon.cl"
#include "lib/float_plane.cl"

#define ALL_LANES ((1u << LANES) - 1)

// One lane of a variable.
#define FLOAT_LANE(vector, lane) ((float *)&(vector))[lane]
#define INT_LANE(vector, lane) ((int *)&(vector))[lane]

struct xy {
    floatn x, y;
};

INLINE floatn within(floatn values, float low, float high)
{
    return larger(smaller(values, high), low);
}

// From 0 to `last`.
INLINE intn clamped(intn values, int last)
{
    const intn low = values < last ? values : last;
    return low > 0 ? low : 0;
}

// Of positive numbers, to within 0.03%, by Newton's method from a guess that negates the exponent.
INLINE floatn inverses(floatn values)
{
    floatn guess = OF_LANES(as_float)(0x7ef311c7 - OF_LANES(as_int)(values));
    guess *= 2.0f - values * guess;
    return guess * (2.0f - values * guess);
}

INLINE floatn count_if(intn truth, floatn counts)
{
    return truth ? counts + 1.0f : counts;
}

INLINE int count_true(intn truth)
{
#if LANES > 1
    const int4 four = (truth.lo.lo + truth.lo.hi) + (truth.hi.lo + truth.hi.hi);
    return -(four.x + four.y + four.z + four.w);
#else
    return truth;
#endif
}

INLINE struct xy moved(struct xy place, struct xy heading, floatn distance)
{
    return (struct xy){place.x + distance * heading.x, place.y + distance * heading.y};
}

INLINE struct xy scaled(struct xy vector, floatn factor)
{
    return (struct xy){factor * vector.x, factor * vector.y};
}

INLINE struct xy either(intn truth, struct xy a, struct xy b)
{
    return (struct xy){truth ? a.x : b.x, truth ? a.y : b.y};
}

INLINE floatn dot_product(struct xy a, struct xy b)
{
    return a.x * b.x + a.y * b.y;
}

INLINE struct xy unit_vector(struct xy vector)
{
    return scaled(vector, inverse_roots(dot_product(vector, vector) + 1e-30f));
}

// Whether a place is at least `margin` inside the outermost pixels' centres.
INLINE intn lies_within(struct xy place, int width, int height, floatn margin)
{
    return smaller(place.x, place.y) >= margin && place.x <= (float)(width - 1) - margin &&
           place.y <= (float)(height - 1) - margin;
}

// --- Each lane reads its own place.

// Sets each lane of `count` vectors of words to `value`, an expression in that lane's index. A CPU
// goes from memory to memory, eight lanes at a time. That costs less than to move each lane between
// registers, and the reads' misses overlap. Without `volatile`, Clang would move them after all, or
// use x86's gathering instructions, which are slower still.
#if LANES > 1
#define READ_EACH_LANE(words, indexes, count, index, value)                                        \
    _Pragma("unroll 1") for (int first = 0; first < (count)*LANES; first += 8)                     \
    {                                                                                              \
        int eight[8];                                                                              \
        FOR_UNROLLED (int lane = 0; lane < 8; lane++) {                                            \
            const uint index = ((const int *)(indexes) + first)[lane];                             \
            eight[lane] = (value);                                                                 \
        }                                                                                          \
        FOR_UNROLLED (int lane = 0; lane < 8; lane++) {                                            \
            ((volatile int *)(words) + first)[lane] = eight[lane];                                 \
        }                                                                                          \
    }
#else
#define READ_EACH_LANE(words, indexes, count, index, value)                                        \
    FOR_UNROLLED (int vector = 0; vector < (count); vector++) {                                    \
        const uint index = (indexes)[vector];                                                      \
        (words)[vector] = (value);                                                                 \
    }
#endif

// Two neighbours in one number, the first in the low half. A CPU reads them at once. Indexes count
// bytes, since Arm cannot scale one by less than the size that it reads.
#if ON_CPU
typedef ushort __attribute__((aligned(1))) unaligned_ushort;
typedef int __attribute__((aligned(2))) unaligned_int;
#define TWO_BYTES(bytes, index) (*(global const unaligned_ushort *)((bytes) + (index)))
#define TWO_SHORTS(shorts, index)                                                                  \
    (*(global const unaligned_int *)((global const uchar *)(shorts) + (index)))
#else
#define TWO_BYTES(bytes, index) ((bytes)[index] | (bytes)[(index) + 1] << 8)
#define TWO_SHORTS(shorts, index) ((ushort)(shorts)[(index) / 2] | (shorts)[(index) / 2 + 1] << 16)
#endif

// Two neighbours in a row.
struct pair {
    shortn left, right;
};

INLINE struct pair halves_of(intn words)
{
#if LANES > 1
    const short16 low = as_short16(words.lo), high = as_short16(words.hi);
    return (struct pair){(short16)(low.even, high.even), (short16)(low.odd, high.odd)};
#else
    return (struct pair){words, words >> 16};
#endif
}

// Values between pixels are found in whole numbers, since a register holds twice as many shorts as
// floats. A place, or a step from one to another, then has so many bits below the point.
#define PLACE_BITS 15

struct fixed_xy {
    intn x, y;
};

INLINE struct fixed_xy to_fixed_xy(struct xy vector, floatn factor)
{
    const floatn scale = factor * (1 << PLACE_BITS);
    return (struct fixed_xy){to_ints(vector.x * scale), to_ints(vector.y * scale)};
}

INLINE struct fixed_xy stepped(struct fixed_xy place, struct fixed_xy step, int steps)
{
    return (struct fixed_xy){place.x + steps * step.x, place.y + steps * step.y};
}

// The most places that are read at once.
#define MOST_PLACES 6

// A CPU has too few registers to work on them all together.
#if LANES > 1
#define EACH_PLACE(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)
#else
#define EACH_PLACE(i, count) FOR_UNROLLED (int i = 0; i < (count); i++)
#endif

// The four pixels around each of some places, and where it lies among them.
struct squares {
    intn indexes[MOST_PLACES]; // of the first, in bytes
    shortn right[MOST_PLACES], down[MOST_PLACES];
};

// Stops short of the last pixel, so that there is a next one.
INLINE struct fixed_xy nearest_inside(struct fixed_xy place, int width, int height)
{
    return (struct fixed_xy){clamped(place.x, ((width - 1) << PLACE_BITS) - 1),
                             clamped(place.y, ((height - 1) << PLACE_BITS) - 1)};
}

// The place must be inside. `stride` is in bytes.
INLINE void find_square(struct squares *squares, int i, struct fixed_xy place, int stride,
                        int sample_bytes)
{
    squares->indexes[i] = (place.y >> PLACE_BITS) * stride + (place.x >> PLACE_BITS) * sample_bytes;
    squares->right[i] = halves_of(place.x).left & (short)SHRT_MAX;
    squares->down[i] = halves_of(place.y).left & (short)SHRT_MAX;
}

// The difference must fit a short. Its product is rounded, in one instruction on x86 and Arm.
INLINE shortn between(shortn from, shortn to, shortn share)
{
    const shortn rise = to - from;
#if LANES == 16 && defined(NEON_LANES)
    return from + (short16)(multiply_lanes(rise.lo, share.lo), multiply_lanes(rise.hi, share.hi));
#elif LANES == 16 && defined(__AVX2__)
    return from + __builtin_ia32_pmulhrsw256(rise, share);
#else
    return from + to_shorts((to_ints(rise) * to_ints(share) + 0x4000) >> PLACE_BITS);
#endif
}

INLINE shortn within_square(const struct squares *squares, int i, struct pair upper,
                            struct pair lower)
{
    return between(between(upper.left, upper.right, squares->right[i]),
                   between(lower.left, lower.right, squares->right[i]), squares->down[i]);
}

#define GREY_PARAMS global const uchar *grey, int grey_width, int grey_height, int grey_stride
#define GREY grey, grey_width, grey_height, grey_stride

// The parts of a grey level in which a value between pixels is given.
#define GREY_BITS 7
#define GREY_PARTS (1 << GREY_BITS)

INLINE struct pair grey_pair(shortn bytes)
{
    const short mask = UCHAR_MAX << GREY_BITS;
    return (struct pair){bytes << GREY_BITS & mask, bytes >> (8 - GREY_BITS) & mask};
}

INLINE void greys_between(GREY_PARAMS, const struct squares *squares, int count, shortn *values)
{
    global const uchar *below = grey + grey_stride;
    intn fours[MOST_PLACES];
    READ_EACH_LANE(fours, squares->indexes, count, index,
                   TWO_BYTES(grey, index) | TWO_BYTES(below, index) << 16)
    FOR_UNROLLED (int i = 0; i < count; i++) {
        const struct pair rows = halves_of(fours[i]);
        values[i] = within_square(squares, i, grey_pair(rows.left), grey_pair(rows.right));
    }
}

INLINE intn nearest_index(GREY_PARAMS, struct xy place)
{
    return clamped(to_ints(place.y + 0.5f), grey_height - 1) * grey_stride +
           clamped(to_ints(place.x + 0.5f), grey_width - 1);
}
