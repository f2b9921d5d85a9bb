// Statistics of 8-bit pixels. A work-item takes one row of cells, at most STRIP_SPAN wide.
#define CALLS_NO_VECTOR_BUILTINS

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

// The last row before `end` stands in for any later ones.
INLINE void read_column(PLANE_PARAMS, int x, int top, int end, lane_bytes *column)
{
    FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
        column[j] = plane_read_bytes(PLANE, x, min(top + j, end - 1));
    }
}

// Of a cell's height of pixels. Their extremes need no widening.
INLINE struct lane_totals measure_all(const lane_bytes *column)
{
    struct lane_totals totals = no_totals();
    lanes sum = 0;
    lane_bytes least = column[0], greatest = column[0];
    FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
        const ulanes values = AS(ulanes, WIDEN(column[j]));
        sum += AS(lanes, values);
        totals.squares += add_neighbours(AS(lanes, values * values));
        least = column[j] < least ? column[j] : least;
        greatest = column[j] > greatest ? column[j] : greatest;
    }
    totals.count = 2 * CELL_HEIGHT;
    totals.sum = add_neighbours(sum);
    totals.least = WIDEN(least);
    totals.greatest = WIDEN(greatest);
    return totals;
}

// Of the pixels in `chosen`, a bit for each row.
INLINE struct lane_totals measure_chosen(const lane_bytes *column, lanes chosen)
{
    struct lane_totals totals = no_totals();
    lanes sum = 0;
    FOR_UNROLLED (int j = 0; j < CELL_HEIGHT; j++) {
        const lanes keep = (chosen & (short)(1 << j)) != (short)0;
        const lanes values = WIDEN(column[j]) & keep;
        sum += values;
        totals.squares += add_neighbours(AS(lanes, AS(ulanes, values) * AS(ulanes, values)));
        totals.least = keep ? lanes_min(totals.least, values) : totals.least;
        totals.greatest = lanes_max(totals.greatest, values);
    }
    totals.count = add_neighbours(count_bits(chosen));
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
        lane_bytes column[CELL_HEIGHT];
        struct lane_totals whole;
        // Each branch reads for itself, or the compiler would widen the pixels for both.
        if (x + LANES <= width && top + CELL_HEIGHT <= height) {
            read_column(PLANE, x, top, top + CELL_HEIGHT, column);
            whole = measure_all(column);
        } else {
            read_column(PLANE, x, top, height, column);
            whole = measure_chosen(column, pixels_in_plane(x, top, width, height));
        }
        add_totals(&totals[0], &whole);
        struct zone_cell cell = cell_at(ZONE_MAP, x, top);
        while (cell.inside) {
            add_totals(&totals[1 + take_bit(&cell.inside)], &whole);
        }
        while (cell.partly) {
            const struct lane_totals part = measure_chosen(column, take_mask(masks, &cell, x));
            add_totals(&totals[1 + take_bit(&cell.partly)], &part);
        }
    }
    for (int region = 0; region < REGIONS; region++) {
        publish(RESULTS + region * STATS_WORDS, &totals[region]);
    }
}
