// Edges in one pass down a strip: two blurs, their difference, and its crossings.
#define REACH (2 * RADIUS + 1)
#define ROW_STEP 1

#include "lib/results.cl"
#include "lib/strip_blur.cl"
#include "lib/strip_zones.cl"

#define HISTORY (2 * RADIUS)

// For each column, a bit for each row where the difference is past the threshold, on one side of 0.
// `newer` holds the band's rows shifted down by one, and `older` the two rows above those, so that
// together they cover the band and a row on each side.
struct signs {
    lanes older[ROW_VECTORS], newer[ROW_VECTORS];
};

// Rows of the first blur that lie outside the plane take the nearest one inside. `top` is the row
// of column[HISTORY].
INLINE void replicate_ends(lanes *column, int top, int height)
{
    if (top <= 0 && top + BAND > 0) {
        for (int j = 0; j < HISTORY - top; j++) {
            column[j] = column[HISTORY - top];
        }
    }
    for (int j = max(height - top, 0); j < BAND; j++) {
        column[HISTORY + j] = column[HISTORY + j - 1];
    }
}

// Ends the first blur for BAND rows from `top`, and takes the second's pass down RADIUS rows above.
INLINE void blur_again(PLANE_PARAMS, struct strip strip, int top, lanes halfway[BAND][ROW_VECTORS],
                       lanes once[ROW_VECTORS][HISTORY + BAND], lanes rows[BAND][ROW_VECTORS])
{
    for (int v = first_vector(strip, RADIUS + 1); v < end_vector(strip, RADIUS + 1); v++) {
        lanes *column = once[v];
        FOR_TAPS (int j = 0; j < HISTORY; j++) {
            column[j] = column[BAND + j];
        }
        for (int j = 0; j < BAND; j++) {
            column[HISTORY + j] = blur_across(&halfway[j][v]);
            plane_fetch_soon(PLANE, strip.left + v * LANES, top + BAND + RADIUS + j);
        }
        replicate_ends(column, top, height);
        blur_down(column, 1, rows, v);
    }
    for (int j = 0; j < BAND; j++) {
        replicate_sides(strip, rows[j]);
    }
}

INLINE void find_signs(struct strip strip, lanes once[ROW_VECTORS][HISTORY + BAND],
                       lanes halfway[BAND][ROW_VECTORS], short threshold, struct signs *below,
                       struct signs *above)
{
    for (int v = 0; v < ROW_VECTORS; v++) {
        below->older[v] = below->newer[v] >> (BAND - 2) & (short)3;
        above->older[v] = above->newer[v] >> (BAND - 2) & (short)3;
    }
    for (int v = first_vector(strip, 1); v < end_vector(strip, 1); v++) {
        ulanes low = 0, high = 0;
        for (int j = 0; j < BAND; j++) {
            const lanes difference = blur_across(&halfway[j][v]) - once[v][RADIUS + j];
            low = low >> 1 | (AS(ulanes, difference < (short)-threshold) & (ushort)0x8000);
            high = high >> 1 | (AS(ulanes, difference > threshold) & (ushort)0x8000);
        }
        below->newer[v] = AS(lanes, low);
        above->newer[v] = AS(lanes, high);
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

    lanes first_down[BAND][ROW_VECTORS];
    lanes once[ROW_VECTORS][HISTORY + BAND];
    lanes second_down[BAND][ROW_VECTORS];
    struct signs below, above;
    lane_pairs counts[REGIONS] = {0};
    // The outermost lanes of each pass read beyond what the last one wrote, and are then ignored.
    for (int v = 0; v < ROW_VECTORS; v++) {
        for (int j = 0; j < BAND; j++) {
            first_down[j][v] = second_down[j][v] = 0;
        }
        for (int j = 0; j < HISTORY + BAND; j++) {
            once[v][j] = 0;
        }
        below.newer[v] = above.newer[v] = 0;
    }

    // The bands before the strip's first fill the history.
    const int lead = start == 0 ? RADIUS + 1 : 2 * RADIUS + 2;
    for (int top = start - (lead + BAND - 1) / BAND * BAND; top < end; top += BAND) {
        blur_plane_down(PLANE, strip, top + 1 + RADIUS, first_down);
        blur_again(PLANE, strip, top + 1 + RADIUS, first_down, once, second_down);
        if (top + BAND < start) {
            continue;
        }
        find_signs(strip, once, second_down, threshold, &below, &above);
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
