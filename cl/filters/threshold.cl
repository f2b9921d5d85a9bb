// A threshold at a given level, or at Otsu's (IEEE Trans. SMC 9, 1979).
#include "filters/bytes.cl"

// Neighbours take turns among copies, so that a flat area does not queue on one counter.
#define COPIES 8
#define HISTOGRAM_ROWS (TILE ? HISTOGRAM_TILE_ROWS : HISTOGRAM_STRIP_ROWS)

INLINE void count_grey(local uint *copies, int copy, int grey)
{
#if TILE
    atomic_inc(&copies[copy * GREY_LEVELS + grey]);
#else
    (copies + copy * GREY_LEVELS)[grey]++;
#endif
}

// Adds a band of rows to `counts`.
KERNEL histogram(global const uchar *bytes, int width, int height, int stride, global uint *counts)
{
    local uint copies[COPIES * GREY_LEVELS];
    clear_local(copies, COPIES * GREY_LEVELS);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int top = get_group_id(1) * HISTOGRAM_ROWS, bottom = min(top + HISTOGRAM_ROWS, height);
    for (int y = top + get_local_id(1); y < bottom; y += GROUP_Y) {
        global const uchar *row = bytes + y * stride;
        for (int x = get_local_id(0); x < width / COPIES; x += GROUP_X) {
            global const uint *words = (global const uint *)row + 2 * x;
            const uint first = words[0], second = words[1];
            FOR_UNROLLED (int i = 0; i < COPIES; i++) {
                count_grey(copies, i, (i < 4 ? first : second) >> i % 4 * 8 & 0xff);
            }
        }
        for (int x = width / COPIES * COPIES + get_local_id(0); x < width; x += GROUP_X) {
            count_grey(copies, 0, row[x]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (grey, GREY_LEVELS) {
        uint count = 0;
        FOR_UNROLLED (int i = 0; i < COPIES; i++) {
            count += copies[i * GREY_LEVELS + grey];
        }
        if (count) {
            atomic_add(counts + grey, count);
        }
    }
}

// An integer modulo 2^192, low word first. Otsu's criterion has a flat top, where floats would pick
// a neighbouring level now and then; comparing two levels exactly takes 170 bits.
#define WORDS 6

struct bigint {
    uint words[WORDS];
};

INLINE struct bigint bigint(int value)
{
    struct bigint result;
    for (int i = 0; i < WORDS; i++) {
        result.words[i] = i ? value >> 31 : value;
    }
    return result;
}

// sum + a * b. With loops that stay loops, NVIDIA's 580 driver gets it wrong.
INLINE struct bigint add_product(struct bigint sum, struct bigint a, struct bigint b)
{
    FOR_UNROLLED (int i = 0; i < WORDS; i++) {
        uint carry = 0;
        FOR_UNROLLED (int j = 0; j < WORDS - i; j++) {
            const uint low = a.words[i] * b.words[j] + carry;
            sum.words[i + j] += low;
            carry = mul_hi(a.words[i], b.words[j]) + (low < carry) + (sum.words[i + j] < low);
        }
    }
    return sum;
}

// With n pixels that sum to s, of which the n0 at or below a level sum to s0, the variance between
// the classes goes as (s n0 - n s0)^2 / (n0 (n - n0)). The lowest of the best levels wins. A flat
// plane has no two classes, and nothing is above its level.
KERNEL otsu(global const uint *counts, global int *level)
{
    if (group_place()) {
        return;
    }
    int total = 0;
    struct bigint sum = bigint(0);
    for (int grey = 0; grey < GREY_LEVELS; grey++) {
        total += counts[grey];
        sum = add_product(sum, bigint(grey), bigint(counts[grey]));
    }
    int below = 0, best = GREY_LEVELS - 1;
    struct bigint gap = bigint(0), best_square = bigint(0), best_weight = bigint(1);
    for (int grey = 0; grey < GREY_LEVELS; grey++) {
        below += counts[grey];
        gap =
            add_product(gap, bigint(counts[grey]), add_product(sum, bigint(grey), bigint(-total)));
        const struct bigint square = add_product(bigint(0), gap, gap);
        const struct bigint weight = add_product(bigint(0), bigint(below), bigint(total - below));
        const struct bigint lead = add_product(add_product(bigint(0), weight, best_square), square,
                                               add_product(bigint(0), best_weight, bigint(-1)));
        if (lead.words[WORDS - 1] >> 31) {
            best = grey;
            best_square = square;
            best_weight = weight;
        }
    }
    *level = best;
}

KERNEL threshold_bytes(global const uchar *bytes, int width, int height, int stride,
                       global uchar *out, global const int *level)
{
    const uchar grey = *level;
    EACH_STEP (x, y, BYTE_LANES, width, height) {
        const wide_bytes greys = *(global const wide_bytes *)(bytes + y * stride + x);
        *(global wide_bytes *)(out + y * stride + x) =
            greys > grey ? (wide_bytes)UCHAR_MAX : (wide_bytes)0;
    }
}

KERNEL threshold_floats(global const float *floats, int width, int height, int stride,
                        global uchar *out, float level)
{
    EACH_VECTOR (x, y) {
        const floatn values = *(global const floatn *)(floats + y * stride + x);
        *(global ucharn *)(out + y * stride + x) = to_bytes(values > level ? (intn)UCHAR_MAX : 0);
    }
}
