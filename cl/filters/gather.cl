// Reads from another place for each lane.
#include "lib/float_plane.cl"

// A place for each pixel of the span at (x, y). None is more than `reach` from its pixel.
struct places {
    intn columns[PARTS], rows[PARTS];
    int x, y, reach;
};

#if defined(__AVX512F__) && !TILE
// Up to here, picking from whole vectors of each row within reach is faster than a gather.
#define PICKING_REACH 5

INLINE void pick_words(global const int *words, int stride, const struct places *places,
                       intn *picked)
{
    const int left = places->x - LANES / 2;
    EACH_PART (p) {
        picked[p] = places->columns[p] - (left + p * LANES);
    }
    for (int row = places->y - places->reach; row <= places->y + places->reach; row++) {
        global const float *first = (global const float *)words + (row * stride + left);
        intn vectors[PARTS + 1];
        FOR_UNROLLED (int p = 0; p <= PARTS; p++) {
            vectors[p] = as_int16(load_floats(global, first + p * LANES));
        }
        // A lane holds its index until its row comes.
        EACH_PART (p) {
            const intn found = __builtin_ia32_vpermi2vard512(vectors[p], picked[p], vectors[p + 1]);
            picked[p] = places->rows[p] == row ? found : picked[p];
        }
    }
}
#endif

INLINE void gather_words(global const int *words, int height, int stride,
                         const struct places *places, intn *gathered)
{
#ifdef PICKING_REACH
    // Vectors stray into the row before and the row after.
    if (places->reach <= PICKING_REACH && places->y > places->reach &&
        places->y + places->reach + 1 < height) {
        pick_words(words, stride, places, gathered);
        return;
    }
#endif
    intn indices[PARTS];
    EACH_PART (p) {
        indices[p] = places->rows[p] * stride + places->columns[p];
    }
    EACH_PART (p) {
#if ON_CPU && !TILE
// A load takes a lane faster than an extraction does.
#define WORD(digit) words[((volatile uint *)(indices + p))[0x##digit]]
#else
#define WORD(digit) words[indices[p].s##digit]
#endif
        gathered[p] = (intn)(FOR_LANES(WORD));
    }
}

// The sample at each place, and the next. A CPU takes both with one load.
INLINE void gather_pairs(global const float *samples, int stride, const struct places *places,
                         struct span *first, struct span *second)
{
    EACH_PART (p) {
        const intn indices = places->rows[p] * stride + places->columns[p];
#if ON_CPU && !TILE
        typedef ulong __attribute__((aligned(4))) two_floats;
#define BOTH(digit) *(global const two_floats *)(samples + indices.s##digit)
        const ulong16 both = (ulong16)(FOR_LANES(BOTH));
        first->part[p] = as_float16(convert_uint16(both));
        second->part[p] = as_float16(convert_uint16(both >> 32));
#else
#define SAMPLE(digit) samples[indices.s##digit]
#define NEXT(digit) samples[indices.s##digit + 1]
        first->part[p] = (floatn)(FOR_LANES(SAMPLE));
        second->part[p] = (floatn)(FOR_LANES(NEXT));
#endif
    }
}
