// Block entropy. A work-group takes TILE_BLOCKS blocks side by side, with their histograms in local
// memory. Each pixel learns a different count from its atomic, so their order cannot matter.
#include "lib/entropy.cl"

#define ROW_QUADS (TILE_BLOCKS * BLOCK / 4)

INLINE void count_quad(uchar4 quad, int x, int columns, global const uint *table, local uint *bins,
                       local uint *sums)
{
    const uchar values[4] = {quad.x, quad.y, quad.z, quad.w};
    uint sum = 0;
    FOR_UNROLLED (int i = 0; i < 4; i++) {
        const int b = (x + i) / BLOCK;
        if (x + i < columns) {
            sum += table[atomic_inc(bins + 256 * b + values[i])];
        }
        if (i == 3 || (x + i + 1) % BLOCK == 0) {
            atomic_add(sums + b, sum);
            sum = 0;
        }
    }
}

KERNEL entropy_tile(PLANE_PARAMS, ZONE_PARAMS, RESULTS_PARAMS, global const uint *table)
{
    local uint4 bins[TILE_BLOCKS * 256 / 4];
    local uint sums[TILE_BLOCKS];
    local struct block blocks[TILE_BLOCKS];
    const int left = get_group_id(0) * TILE_BLOCKS * BLOCK;

    FOR_EACH_TILE_ROW (top, BLOCK, height) {
        FOR_EACH_JOB (i, TILE_BLOCKS * 256 / 4) {
            bins[i] = 0;
        }
        clear_local(sums, TILE_BLOCKS);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_JOB (job, ROW_QUADS * min(BLOCK, height - top)) {
            const int x = job % ROW_QUADS * 4;
            count_quad(plane_read_quad(PLANE, left + x, top + job / ROW_QUADS), x, width - left,
                       table, (local uint *)bins, sums);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const int count = min(TILE_BLOCKS, (width - left + BLOCK - 1) / BLOCK);
        FOR_EACH_JOB (b, count) {
            blocks[b] =
                finish_block(ZONE_MAP, table, left + b * BLOCK, top, width, height, sums[b]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_JOB (region, REGIONS) {
            uint bits = 0;
            uint area = 0;
            for (int b = 0; b < count; b++) {
                if (region == 0 || (blocks[b].zones >> (region - 1) & 1)) {
                    bits += blocks[b].bits;
                    area += blocks[b].pixels;
                }
            }
            if (area) {
                add_wide(RESULTS + region * ENTROPY_WORDS + BITS, bits);
                atomic_add(RESULTS + region * ENTROPY_WORDS + PIXELS, area);
            }
        }
    }
}
