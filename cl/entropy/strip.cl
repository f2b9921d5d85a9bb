// Block entropy. A work-item takes one row of blocks, and sorts what it can. It counts the rest
// several at a time: neighbouring pixels often fall in one bin, and would wait for each other.
#define CALLS_NO_VECTOR_BUILTINS

#include "lib/entropy.cl"
#include "lib/strip.cl"

#if BLOCK == 16 && !PLANE_IMAGE && !defined(PORTABLE_LANES)
#include "entropy/sort.cl"
#else
#define SORTED_BLOCKS 0
#endif

#define BATCH 4

// A count is read before it is raised, so the last pixel of a flat block may wrap it.
#if BLOCK_PIXELS <= 256
typedef uchar bin;
#else
typedef ushort bin;
#endif

// Sums the differences for BATCH whole blocks. Were the table not volatile, Clang would gather its
// values into vectors, which costs more than it saves.
INLINE void count_batch(PLANE_PARAMS, global const volatile uint *table, int left, int top,
                        uint *sums)
{
    bin bins[BATCH][256] = {{0}};
    uint own[BATCH] = {0};
    for (int y = top; y < min(top + BLOCK, height); y++) {
        _Pragma("unroll 4") for (int x = 0; x < BLOCK; x++)
        {
            FOR_UNROLLED (int b = 0; b < BATCH; b++) {
                own[b] += table[bins[b][plane_read_inside(PLANE, left + b * BLOCK + x, y)]++];
            }
        }
    }
    FOR_UNROLLED (int b = 0; b < BATCH; b++) {
        sums[b] = own[b];
    }
}

INLINE uint count_one(PLANE_PARAMS, global const uint *table, int left, int top)
{
    bin bins[256] = {0};
    uint sum = 0;
    for (int y = top; y < min(top + BLOCK, height); y++) {
        for (int x = left; x < min(left + BLOCK, width); x++) {
            sum += table[bins[plane_read_inside(PLANE, x, y)]++];
        }
    }
    return sum;
}

// Sums as many blocks from (left, top) as are best taken together, and returns how many.
INLINE int sum_blocks(PLANE_PARAMS, global const uint *table, int left, int top, uint *sums)
{
    const int whole = (width - left) / BLOCK;
#if SORTED_BLOCKS
    if (top + BLOCK <= height && whole >= SORTED_BLOCKS / 4) {
        sum_by_sorting(PLANE, table, left, top, min(whole, SORTED_BLOCKS), sums);
        return min(whole, SORTED_BLOCKS);
    }
#endif
    if (whole >= BATCH) {
        count_batch(PLANE, table, left, top, sums);
        return BATCH;
    }
    sums[0] = count_one(PLANE, table, left, top);
    return 1;
}

struct block_totals {
    uint bits, bits_high, pixels;
};

INLINE void add_block(struct block_totals *totals, struct block block)
{
    totals->bits += block.bits;
    totals->bits_high += totals->bits < block.bits;
    totals->pixels += block.pixels;
}

KERNEL entropy_strip(PLANE_PARAMS, ZONE_PARAMS, RESULTS_PARAMS, global const uint *table)
{
    const int top = get_global_id(1) * BLOCK;
    struct block_totals totals[REGIONS] = {{0}};
    for (int left = 0; left < width;) {
        uint sums[BATCH + SORTED_BLOCKS];
        const int count = sum_blocks(PLANE, table, left, top, sums);
        for (int b = 0; b < count; b++, left += BLOCK) {
            struct block block = finish_block(ZONE_MAP, table, left, top, width, height, sums[b]);
            add_block(&totals[0], block);
            while (block.zones) {
                add_block(&totals[1 + take_bit(&block.zones)], block);
            }
        }
    }
    for (int region = 0; region < REGIONS; region++) {
        global uint *words = RESULTS + region * ENTROPY_WORDS;
        if (totals[region].pixels) {
            add_wide(words + BITS, totals[region].bits);
            atomic_add(words + BITS_HIGH, totals[region].bits_high);
            atomic_add(words + PIXELS, totals[region].pixels);
        }
    }
}
