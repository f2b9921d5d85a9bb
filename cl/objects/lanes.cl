// Spots are judged LANES at a time, each in its own lane, so no test needs a branch and no sum
// crosses lanes. Only a strip kernel on a CPU has more than one lane.
#define ONE_LANE (TILE || !ON_CPU)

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
INLINE intn lies_within(struct xy place, int width, int height, float margin)
{
    return smaller(place.x, place.y) >= margin && place.x <= width - 1 - margin &&
           place.y <= height - 1 - margin;
}

// --- Each lane reads its own place.

// Two neighbours in one number, the first in the low half. A CPU reads them at once.
#if ON_CPU
typedef ushort __attribute__((aligned(1))) unaligned_ushort;
typedef int __attribute__((aligned(2))) unaligned_int;
#define TWO_BYTES(first) (*(global const unaligned_ushort *)(first))
#define TWO_SHORTS(first) (*(global const unaligned_int *)(first))
#else
#define TWO_BYTES(first) ((first)[0] | (first)[1] << 8)
#define TWO_SHORTS(first) ((ushort)(first)[0] | (first)[1] << 16)
#endif

#define INDEX(digit) (uint) INT_LANE(indexes, 0x##digit)

// Two neighbours in a row.
struct pair {
    floatn left, right;
};

INLINE struct pair read_shorts(global const short *shorts, intn indexes)
{
#define SHORTS_OF_LANE(digit) TWO_SHORTS(shorts + INDEX(digit))
    const intn both = (intn)(FOR_LANES(SHORTS_OF_LANE));
    return (struct pair){to_floats(both << 16 >> 16), to_floats(both >> 16)};
}

// The four pixels around a place, and where it lies among them.
struct square {
    intn index; // of the first
    floatn right, down;
};

INLINE struct square square_around(struct xy place, int width, int height, int stride)
{
    const floatn x = within(place.x, 0.0f, width - 1.01f);
    const floatn y = within(place.y, 0.0f, height - 1.01f);
    const intn column = to_ints(x), row = to_ints(y);
    return (struct square){row * stride + column, x - to_floats(column), y - to_floats(row)};
}

INLINE floatn between(floatn from, floatn to, floatn share)
{
    return from + share * (to - from);
}

#define GREY_PARAMS global const uchar *grey, int grey_width, int grey_height, int grey_stride
#define GREY grey, grey_width, grey_height, grey_stride

INLINE int four_greys(global const uchar *upper, global const uchar *lower, uint index)
{
    return TWO_BYTES(upper + index) | TWO_BYTES(lower + index) << 16;
}

INLINE floatn grey_between(GREY_PARAMS, struct xy place)
{
    const struct square square = square_around(place, grey_width, grey_height, grey_stride);
    const intn indexes = square.index;
#define SQUARE_OF_LANE(digit) four_greys(grey, grey + grey_stride, INDEX(digit))
    const intn four = (intn)(FOR_LANES(SQUARE_OF_LANE));
    const floatn upper = between(to_floats(four & 0xff), to_floats(four >> 8 & 0xff), square.right);
    const floatn lower =
        between(to_floats(four >> 16 & 0xff), to_floats(four >> 24 & 0xff), square.right);
    return between(upper, lower, square.down);
}

INLINE floatn nearest_grey(GREY_PARAMS, struct xy place)
{
    const intn column = to_ints(within(place.x + 0.5f, 0.0f, grey_width - 1));
    const intn row = to_ints(within(place.y + 0.5f, 0.0f, grey_height - 1));
    const intn indexes = row * grey_stride + column;
#define GREY_OF_LANE(digit) grey[INDEX(digit)]
    return to_floats((intn)(FOR_LANES(GREY_OF_LANE)));
}
