// Entropy's sums without histograms, which do not vectorise. Each byte of a vector stands for one
// block. A sorting network puts every block's pixels in order at once, and the lengths of the runs
// of equal pixels are then the histogram's counts.
#define SORTED_BLOCKS (2 * LANES)
#define SQUARE_BYTES SORTED_BLOCKS

#include "lib/entropy.cl"
#include "lib/transpose.cl"

#define SIDE SQUARE // of a block; also the vectors that the registers hold

typedef square_rows block_bytes;
typedef VECTOR(uint, SORTED_BLOCKS) block_sums;

typedef union {
    block_bytes all;
    uchar each[SORTED_BLOCKS];
} block_array;

// Reads one row of the blocks, as a vector for each of its pixels.
INLINE void read_transposed(global const uchar *row, int bytes, block_bytes *vectors)
{
    FOR_UNROLLED (int i = 0; i < SIDE; i++) {
        vectors[i] =
            *(global const block_bytes *)(row + min(i * SORTED_BLOCKS, bytes - SORTED_BLOCKS));
    }
    transpose_squares(vectors);
}

// The byte in which that leaves a block.
INLINE int byte_of_block(int block)
{
    const int squares = SORTED_BLOCKS / SIDE;
    return block % squares * SIDE + block / squares;
}

// Orders each two of `count` vectors whose numbers differ in the bits of `partner`.
INLINE void exchange(block_bytes *vectors, int count, int partner)
{
    FOR_UNROLLED (int i = 0; i < SIDE; i++) {
        if (i < count && i < (i ^ partner)) {
            const block_bytes a = vectors[i], b = vectors[i ^ partner];
            vectors[i] = a < b ? a : b;
#ifdef __AVX512BW__
            // One instruction too, and on Intel's cores not for the one port that takes minima.
            vectors[i ^ partner] = a ^ b ^ vectors[i];
#else
            vectors[i ^ partner] = a < b ? b : a;
#endif
        }
    }
}

INLINE void exchange_from(block_bytes *vectors, int count, int distance)
{
    FOR_UNROLLED (int bit = 3; bit >= 0; bit--) {
        if (1 << bit <= distance) {
            exchange(vectors, count, 1 << bit);
        }
    }
}

// Batcher's bitonic merge: sorts each `size` vectors, whose halves are sorted.
INLINE void merge(block_bytes *vectors, int count, int size)
{
    exchange(vectors, count, size - 1);
    exchange_from(vectors, count, size / 4);
}

// The same for each `size` rows: down their columns, and then along each.
INLINE void merge_rows(block_bytes rows[SIDE][SIDE], int size)
{
    for (int top = 0; top < SIDE; top += size) {
        for (int x = 0; x < SIDE; x++) {
            block_bytes column[SIDE];
            FOR_UNROLLED (int j = 0; j < SIDE; j++) {
                if (j < size) {
                    column[j] = rows[top + j][j < size / 2 ? x : SIDE - 1 - x];
                }
            }
            merge(column, size, size);
            FOR_UNROLLED (int j = 0; j < SIDE; j++) {
                if (j < size) {
                    rows[top + j][j < size / 2 ? x : SIDE - 1 - x] = column[j];
                }
            }
        }
    }
    for (int y = 0; y < SIDE; y++) {
        exchange_from(rows[y], SIDE, SIDE / 2);
    }
}

// Runs are known by their repeats: their length less one, which fits a byte.
struct runs {
    block_array short_ones[SIDE - 1]; // how many there are with each number of repeats
    block_array long_ones[SIDE];      // the repeats of a longer one that ends in each row, or 0
};

// Of the runs that end within any `size` pixels, at most one is as long as that. So the longest of
// each 2, 4, 8 and 16 are all that need be looked at.
INLINE void find_runs(const block_bytes *sorted, struct runs *runs)
{
    block_bytes counts[SIDE - 1] = {0};
    block_bytes repeats = 0;
    for (int y = 0; y < SIDE; y++, sorted += SIDE) {
        block_bytes ended[SIDE];
        FOR_UNROLLED (int x = 0; x < SIDE; x++) {
            const block_bytes next = x < SIDE - 1 || y < SIDE - 1 ? sorted[x + 1] : ~sorted[x];
            ended[x] = sorted[x] == next ? (block_bytes)0 : repeats;
            repeats = sorted[x] == next ? repeats + (uchar)1 : (block_bytes)0;
        }
        FOR_UNROLLED (int bit = 1; bit <= 4; bit++) {
            const int size = 1 << bit;
            FOR_UNROLLED (int x = 0; x < SIDE; x += size) {
                const block_bytes other = ended[x + size / 2];
                ended[x] = ended[x] > other ? ended[x] : other;
                FOR_UNROLLED (int n = size - 1; n < 2 * size - 1 && n < SIDE - 1; n++) {
                    counts[n] = ended[x] == (uchar)n ? counts[n] + (uchar)1 : counts[n];
                }
            }
        }
        runs->long_ones[y].all = ended[0] >= (uchar)(SIDE - 1) ? ended[0] : (block_bytes)0;
    }
    FOR_UNROLLED (int n = 0; n < SIDE - 1; n++) {
        runs->short_ones[n].all = counts[n];
    }
}

// The sums of `count` whole blocks, at most SORTED_BLOCKS.
INLINE void sum_by_sorting(PLANE_PARAMS, global const uint *table, int left, int top, int count,
                           uint *sums)
{
    block_bytes rows[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++) {
        block_bytes row[SIDE];
        read_transposed(pixels + (top + y) * stride + left, stride - left, row);
        FOR_UNROLLED (int bit = 1; bit <= 4; bit++) {
            merge(row, SIDE, 1 << bit);
        }
        FOR_UNROLLED (int x = 0; x < SIDE; x++) {
            rows[y][x] = row[x];
        }
    }
    FOR_UNROLLED (int bit = 1; bit <= 4; bit++) {
        merge_rows(rows, 1 << bit);
    }
    struct runs runs;
    find_runs((const block_bytes *)rows, &runs);

    global const uint *terms = table + BLOCK_PIXELS + 1; // by repeats
    block_sums short_sums = 0;
    for (int n = 1; n < SIDE - 1; n++) {
        short_sums += terms[n] * __builtin_convertvector(runs.short_ones[n].all, block_sums);
    }
    for (int b = 0; b < count; b++) {
        uint sum = ((const uint *)&short_sums)[byte_of_block(b)];
        FOR_UNROLLED (int y = 0; y < SIDE; y++) {
            sum += ((global const volatile uint *)terms)[runs.long_ones[y].each[byte_of_block(b)]];
        }
        sums[b] = sum;
    }
}
