// Statistics of 8-bit pixels. A work-item takes four columns of one cell.
#include "lib/stats.cl"
#include "lib/zones.cl"

struct totals {
    uint count, sum, squares, depth, greatest;
};

// Of the pixels in `chosen`, a bit for each row. Kept in an array, they would spill on a Mali.
INLINE struct totals measure(PLANE_PARAMS, int x, int top, uint4 chosen)
{
    uint4 sum = 0;
    uint4 squares = 0;
    uint4 depth = 0;
    uint4 greatest = 0;
    // Four rows at a time: with a known count, Mesa 25.0 would unroll it all, and spill.
    for (uint4 rest = chosen; rest.x | rest.y | rest.z | rest.w; rest >>= 4, top += 4) {
        FOR_UNROLLED (int j = 0; j < 4; j++) {
            const uint4 keep = (rest >> j & 1) * 255;
            const uint4 values = convert_uint4(plane_read_quad(PLANE, x, top + j)) & keep;
            sum += values;
            squares += values * values;
            depth = max(depth, keep - values);
            greatest = max(greatest, values);
        }
    }
    const uint4 count = popcount(chosen);
    const struct totals totals = {
        count.x + count.y + count.z + count.w,
        sum.x + sum.y + sum.z + sum.w,
        squares.x + squares.y + squares.z + squares.w,
        max(max(depth.x, depth.y), max(depth.z, depth.w)),
        max(max(greatest.x, greatest.y), max(greatest.z, greatest.w)),
    };
    return totals;
}

INLINE void add_totals(local uint *words, struct totals totals)
{
    atomic_add(words + WORD_COUNT, totals.count);
    atomic_add(words + WORD_SUM, totals.sum);
    if (atomic_add(words + WORD_SQUARES, totals.squares) > ~totals.squares) {
        atomic_inc(words + WORD_SQUARES_HIGH);
    }
    atomic_max(words + WORD_DEPTH, totals.depth);
    atomic_max(words + WORD_GREATEST, totals.greatest);
}

KERNEL stats_tile(PLANE_PARAMS, ZONE_PARAMS, RESULTS_PARAMS)
{
    local uint words[REGIONS * STATS_WORDS];
    clear_local(words, REGIONS * STATS_WORDS);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int item = launch_place();
    const int x = item % ((width + 3) / 4) * 4;
    const int top = item / ((width + 3) / 4) * CELL_HEIGHT;
    if (top < height) {
        const uint rows = (1 << min(height - top, CELL_HEIGHT)) - 1;
        const struct totals whole =
            measure(PLANE, x, top, as_uint4(x + (int4)(0, 1, 2, 3) < width) & rows);
        add_totals(words, whole);
        struct zone_cell cell = cell_at(ZONE_MAP, x, top);
        while (cell.inside) {
            add_totals(words + (1 + take_bit(&cell.inside)) * STATS_WORDS, whole);
        }
        for (uint mask = cell.masks + x % CELL_WIDTH; cell.partly; mask += CELL_WIDTH) {
            add_totals(words + (1 + take_bit(&cell.partly)) * STATS_WORDS,
                       measure(PLANE, x, top, convert_uint4(vload4(0, masks + mask))));
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (region, REGIONS) {
        local const uint *own = words + region * STATS_WORDS;
        global uint *all = RESULTS + region * STATS_WORDS;
        if (own[WORD_COUNT]) {
            publish_stats(all, own[WORD_COUNT], own[WORD_SUM], own[WORD_SQUARES], own[WORD_DEPTH],
                          own[WORD_GREATEST]);
            atomic_add(all + WORD_SQUARES_HIGH, own[WORD_SQUARES_HIGH]);
        }
    }
}
