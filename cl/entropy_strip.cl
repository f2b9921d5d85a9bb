// Block entropy. A work-item takes one row of blocks, several at a time: neighbouring pixels often
// fall in one bin, and each would wait for the last one's count.
#include "lib/entropy.cl"

#define ABREAST 4

// A count is read before it is raised, so the last pixel of a flat block may wrap it.
#if BLOCK_PIXELS <= 256
typedef uchar bin;
#else
typedef ushort bin;
#endif

// Sums the differences for `count` blocks side by side, each `columns` wide.
INLINE void count_blocks(PLANE_PARAMS, global const uint *restrict table, int left, int top,
                         int count, int columns, uint *sums)
{
    bin bins[ABREAST][256] = {{0}};
    for (int y = top; y < min(top + BLOCK, height); y++) {
        for (int x = left; x < left + columns; x++) {
            FOR_UNROLLED (int b = 0; b < count; b++) {
                sums[b] += table[bins[b][plane_read_inside(PLANE, x + b * BLOCK, y)]++];
            }
        }
    }
}

struct totals {
    uint bits, bits_high, pixels;
};

INLINE void add_block(struct totals *totals, struct block block)
{
    totals->bits += block.bits;
    totals->bits_high += totals->bits < block.bits;
    totals->pixels += block.pixels;
}

KERNEL entropy_strip(PLANE_PARAMS, ZONE_PARAMS, RESULTS_PARAMS, global const uint *restrict table)
{
    const int top = get_global_id(1) * BLOCK;
    struct totals totals[REGIONS] = {{0}};
    for (int left = 0; left < width;) {
        uint sums[ABREAST] = {0};
        const bool abreast = left + ABREAST * BLOCK <= width;
        if (abreast) {
            count_blocks(PLANE, table, left, top, ABREAST, BLOCK, sums);
        } else {
            count_blocks(PLANE, table, left, top, 1, min(BLOCK, width - left), sums);
        }
        for (int b = 0; b < (abreast ? ABREAST : 1); b++, left += BLOCK) {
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
