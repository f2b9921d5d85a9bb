// Statistics of 8-bit pixels. A work-item takes one row of cells, at most STRIP_SPAN wide.
#include "lib/stats.cl"
#include "lib/strip_zones.cl"

struct lane_totals {
    lane_pairs count, sum, squares;
    lanes least, greatest;
};

INLINE struct lane_totals no_totals(void)
{
    const struct lane_totals none = {(lane_pairs)0, (lane_pairs)0, (lane_pairs)0, (lanes)255,
                                     (lanes)0};
    return none;
}

INLINE void add_totals(struct lane_totals *sum, const struct lane_totals *part)
{
    sum->count += part->count;
    sum->sum += part->sum;
    sum->squares += part->squares;
    sum->least = lanes_min(sum->least, part->least);
    sum->greatest = lanes_max(sum->greatest, part->greatest);
}

// Of the pixels in `chosen`, a bit for each row; or, without `masked`, of them all.
INLINE struct lane_totals measure(const lanes *column, bool masked, lanes chosen)
{
    struct lane_totals totals = no_totals();
    lanes sum = 0;
    FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
        const lanes keep = masked ? (chosen & (short)(1 << j)) != (short)0 : (lanes)-1;
        const lanes values = column[j] & keep;
        sum += values;
        totals.squares += add_neighbours(AS(lanes, AS(ulanes, values) * AS(ulanes, values)));
        totals.least = keep ? lanes_min(totals.least, values) : totals.least;
        totals.greatest = lanes_max(totals.greatest, values);
    }
    totals.count = masked ? add_neighbours(count_bits(chosen)) : (lane_pairs)(2 * CELL_HEIGHT);
    totals.sum = add_neighbours(sum);
    return totals;
}

INLINE void publish(global uint *words, const struct lane_totals *totals)
{
    const uint count = sum_of_pairs(totals->count);
    if (count > 0) {
        publish_stats(words, count, sum_of_pairs(totals->sum), sum_of_pairs(totals->squares),
                      highest_lane((short)255 - totals->least), highest_lane(totals->greatest));
    }
}

KERNEL stats_strip(PLANE_PARAMS, ZONE_PARAMS, RESULTS_PARAMS)
{
    const int left = get_global_id(0) * STRIP_SPAN;
    const int top = get_global_id(1) * CELL_HEIGHT;
    struct lane_totals totals[REGIONS];
    for (int region = 0; region < REGIONS; region++) {
        totals[region] = no_totals();
    }
    for (int x = left; x < min(left + STRIP_SPAN, width); x += LANES) {
        lanes column[CELL_HEIGHT];
        FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
            column[j] = plane_read_lanes(PLANE, x, min(top + j, height - 1));
        }
        const struct lane_totals whole =
            x + LANES <= width && top + CELL_HEIGHT <= height
                ? measure(column, false, 0)
                : measure(column, true, pixels_in_plane(x, top, width, height));
        add_totals(&totals[0], &whole);
        struct zone_cell cell = cell_at(ZONE_MAP, x, top);
        while (cell.inside) {
            add_totals(&totals[1 + take_bit(&cell.inside)], &whole);
        }
        while (cell.partly) {
            const struct lane_totals part = measure(column, true, take_mask(masks, &cell, x));
            add_totals(&totals[1 + take_bit(&cell.partly)], &part);
        }
    }
    for (int region = 0; region < REGIONS; region++) {
        publish(RESULTS + region * STATS_WORDS, &totals[region]);
    }
}
