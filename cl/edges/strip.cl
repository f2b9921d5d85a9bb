// Edges in one pass down a strip: two blurs, their difference, and its crossings.
#define CALLS_NO_VECTOR_BUILTINS
#define PLANE_STEP 1

#include "lib/results.cl"
#include "lib/strip_blur.cl"
#include "lib/strip_zones.cl"

// The first blur is kept in a ring, with row y at y % RING_ROWS.
#define RING_ROWS (BAND + 2 * RADIUS)

// For each column, a bit for each row where the difference is past the threshold, on one side of 0.
// `newer` holds the band's rows shifted down by one, and `older` the two rows above those, so that
// together they cover the band and a row on each side.
struct signs {
    lanes older[ROW_VECTORS], newer[ROW_VECTORS];
};

// Ends the first blur for those of BAND rows from `top` that lie in the plane.
INLINE void finish_first_blur(PLANE_PARAMS, struct strip strip, int top, lanes (*rows)[ROW_VECTORS],
                              lanes (*once)[ROW_VECTORS])
{
    for (int y = max(top, 0); y < min(top + BAND, height); y++) {
        lanes *out = once[y % RING_ROWS];
        FOR_VECTORS_AT_ONCE (v, strip, RADIUS + 1) {
            lanes fine[VECTORS_AT_ONCE];
            blur_across(rows[y - top] + v, 0, 1, fine);
            FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
                out[v + i] = halve_up(fine[i]);
            }
            plane_fetch_soon(PLANE, strip.left + v * LANES, y + BAND + RADIUS);
        }
    }
}

INLINE void start_second_blur(struct strip strip, int top, int height, lanes (*once)[ROW_VECTORS],
                              lanes (*rows)[ROW_VECTORS]){
    BLUR_BAND_DOWN(rows, strip, RADIUS + 1, top, 1, height, v, y, once[y % RING_ROWS][v])}

// Shifts a comparison's result in from the top.
INLINE ulanes shift_in(ulanes bits, lanes truths)
{
    return bits >> 1 | (AS(ulanes, truths) & (ushort)0x8000);
}

// Ends the second blur for BAND rows from `top`, and keeps only the signs of the difference.
INLINE void find_signs(struct strip strip, int top, lanes (*once)[ROW_VECTORS],
                       lanes (*rows)[ROW_VECTORS], short threshold, struct signs *below,
                       struct signs *above)
{
    for (int v = 0; v < ROW_VECTORS; v++) {
        below->older[v] = below->newer[v] >> (BAND - 2) & (short)3;
        above->older[v] = above->newer[v] >> (BAND - 2) & (short)3;
    }
    FOR_VECTORS_AT_ONCE (v, strip, 1) {
        ulanes low[VECTORS_AT_ONCE] = {0}, high[VECTORS_AT_ONCE] = {0};
        int ring_row = (top + RING_ROWS) % RING_ROWS;
#pragma unroll 1
        for (int j = 0; j < BAND; j++) {
            lanes twice[VECTORS_AT_ONCE];
            blur_across(rows[j] + v, 0, 1, twice);
            FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
                const lanes own = once[ring_row][v + i];
                const lanes difference = twice[i] - own - own;
                low[i] = shift_in(low[i], difference < (short)-threshold);
                high[i] = shift_in(high[i], difference > threshold);
            }
            ring_row = ring_row + 1 < RING_ROWS ? ring_row + 1 : 0;
        }
        FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
            below->newer[v + i] = AS(lanes, low[i]);
            above->newer[v + i] = AS(lanes, high[i]);
        }
    }
    replicate_sides(strip, below->newer);
    replicate_sides(strip, above->newer);
}

// The pixels of vector v with a sign among their eight neighbours. `first` and `last` have the bit
// of the plane's first and last row, if the band holds it.
INLINE lanes any_neighbour(const struct signs *signs, int v, ushort first, ushort last)
{
    ulanes found = 0;
    FOR_TAPS (int dx = -1; dx <= 1; dx++) {
        const ulanes older =
            AS(ulanes, LOAD_UNALIGNED(private, (const short *)&signs->older[v] + dx));
        const ulanes under =
            AS(ulanes, LOAD_UNALIGNED(private, (const short *)&signs->newer[v] + dx));
        const ulanes level = under << 1 | older >> 1;
        const ulanes over = under << 2 | older;
        found |= (over & (ushort)~first) | (under & (ushort)~last) |
                 (dx ? level : level & (ushort)(first | last));
    }
    return AS(lanes, found);
}

INLINE void count_edges(ZONE_PARAMS, int x, int top, lanes edges, lane_pairs counts[REGIONS])
{
    const lane_pairs count = add_neighbours(count_bits(edges));
    counts[0] += count;
    struct zone_cell cell = cell_at(ZONE_MAP, x, top);
    while (cell.inside) {
        counts[1 + take_bit(&cell.inside)] += count;
    }
    while (cell.partly) {
        counts[1 + take_bit(&cell.partly)] +=
            add_neighbours(count_bits(edges & take_mask(masks, &cell, x)));
    }
}

KERNEL edges_strip(PLANE_PARAMS, ZONE_PARAMS, RESULTS_PARAMS, int threshold, int inspecting,
                   global ushort *map, int strip_width, int strip_height)
{
    const struct strip strip = strip_at(get_global_id(0) * strip_width, strip_width, width);
    const int start = get_global_id(1) * strip_height;
    const int end = min(start + strip_height, height);

    lanes rows[BAND][ROW_VECTORS]; // after a pass down
    lanes once[RING_ROWS][ROW_VECTORS];
    struct signs below, above;
    lane_pairs counts[REGIONS] = {0};
    for (int v = 0; v < ROW_VECTORS; v++) {
        below.newer[v] = above.newer[v] = 0;
    }

    // The bands before the strip's first fill the ring.
    const int lead = start == 0 ? RADIUS + 1 : 2 * RADIUS + 2;
    for (int top = start - (lead + BAND - 1) / BAND * BAND; top < end; top += BAND) {
        blur_plane_down(PLANE, strip, 2 * RADIUS + 1, top + 1 + RADIUS, rows);
        finish_first_blur(PLANE, strip, top + 1 + RADIUS, rows, once);
        if (top + BAND < start) {
            continue;
        }
        start_second_blur(strip, top + 1, height, once, rows);
        find_signs(strip, top + 1, once, rows, threshold, &below, &above);
        const ushort first = top == 0;
        const ushort last = height - top <= BAND ? 1 << (height - top - 1) : 0;
        for (int v = MARGIN; top >= start && v < MARGIN + strip.vectors; v++) {
            const int x = strip.left + v * LANES;
            const lanes edges = any_neighbour(&below, v, first, last) &
                                any_neighbour(&above, v, first, last) &
                                pixels_in_plane(x, top, width, height);
            count_edges(ZONE_MAP, x, top, edges, counts);
            if (inspecting && map) {
                *(global lanes *)(map + top / BAND * stride + x) = edges;
            }
        }
    }
    for (int region = 0; region < REGIONS; region++) {
        atomic_add(RESULTS + region, sum_of_pairs(counts[region]));
    }
}
