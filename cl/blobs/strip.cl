// The blob pyramid and its search, in strips.
#define CALLS_NO_VECTOR_BUILTINS
#define PLANE_STEP 2

#include "lib/pyramid.cl"
#include "lib/strip_blur.cl"

// Makes level 1: the plane's blur, at even pixels only. A work-item makes BAND rows of a strip,
// whose width is a multiple of 2 * PIXELS_AT_ONCE.
KERNEL blobs_first_strip(PLANE_PARAMS, PYRAMID_PARAMS, int strip_width)
{
    const struct strip strip = strip_at(get_global_id(0) * strip_width, strip_width, width);
    const struct level next = level_at(1, width, height);
    const int top = get_global_id(1) * BAND;
    lanes rows[BAND][ROW_VECTORS];
    blur_plane_down(PLANE, strip, RADIUS, 2 * top, rows);

    // The even columns take the start of their row.
    lanes odd[BAND][ROW_VECTORS / 2];
    for (int j = 0; j < BAND; j++) {
#pragma unroll 4
        for (int v = 0; v < (strip.vectors + 1) / 2 + MARGIN; v++) {
            const lanes left = rows[j][2 * v], right = rows[j][2 * v + 1];
            rows[j][v] = even_lanes(left, right);
            odd[j][v] = odd_lanes(left, right);
        }
    }
    for (int j = 0; j < min(BAND, next.height - top); j++) {
        for (int v = MARGIN / 2; 2 * v < MARGIN + strip.vectors; v += VECTORS_AT_ONCE) {
            const int x = strip.left + 2 * v * LANES;
            lanes fine[VECTORS_AT_ONCE];
            blur_across(rows[j] + v, odd[j] + v, 2, fine);
            global lanes *out = (global lanes *)(levels + place_in(next, x >> 1, top + j));
            FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
                out[i] = halve_up(fine[i]);
            }
            FOR_UNROLLED (int i = 0; i < 2; i++) {
                plane_fetch_soon(PLANE, x, 2 * (top + BAND + j) + RADIUS + i);
            }
        }
    }
}

// Makes BAND rows of a level's layer, and half as many of the next level.
INLINE void blur_level(PYRAMID_PARAMS, struct level level, struct strip strip, int top)
{
    const struct level next = next_level(level);
    lanes rows[BAND][ROW_VECTORS];
    BLUR_BAND_DOWN(rows, strip, RADIUS, top, 1, level.height, v, y,
                   ((global const lanes *)(levels + place_in(level, strip.left, y)))[v])
    for (int y = top; y < min(top + BAND, level.height); y++) {
        global const lanes *sharp = (global const lanes *)(levels + place_in(level, strip.left, y));
        global lanes *layer = (global lanes *)(layers + place_in(level, strip.left, y));
        global half_lanes *halved =
            (global half_lanes *)(levels + place_in(next, strip.left / 2, y / 2));
        FOR_VECTORS_AT_ONCE (v, strip, 0) {
            lanes fine[VECTORS_AT_ONCE], own[VECTORS_AT_ONCE];
            blur_across(rows[y - top] + v, 0, 1, fine);
            FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
                own[i] = sharp[v + i];
            }
            FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
                layer[v + i] = fine[i] - own[i] - own[i];
            }
            fetch_soon(sharp + v + (BAND + RADIUS) * level.stride / LANES);
            fetch_soon(layer + v + BAND * level.stride / LANES);
            if (y % 2 == 0) {
                FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
                    halved[v + i] = halve_up(fine[i]).even;
                }
            }
        }
    }
}

// Makes levels `first` to `last`. Small levels cost less than their launches, so one work-item
// does them all; a large one comes alone, and is shared out by bands.
KERNEL blobs_levels_strip(PYRAMID_PARAMS, int width, int height, int first, int last)
{
    for (int number = first; number <= last; number++) {
        const struct level level = level_at(number, width, height);
        for (int top = get_global_id(1) * BAND; top < level.height;
             top += get_global_size(1) * BAND) {
            for (int start = 0; start < level.width; start += STRIP_WIDTH) {
                blur_level(PYRAMID, level, strip_at(start, STRIP_WIDTH, level.width), top);
            }
        }
    }
}

struct triple {
    lanes left, centre, right;
    lanes highest, lowest;
};

INLINE struct triple read_triple(global const short *centre)
{
    struct triple row = {LOAD_UNALIGNED(global, centre - 1), *(global const lanes *)centre,
                         LOAD_UNALIGNED(global, centre + 1), 0, 0};
    row.highest = lanes_max(lanes_max(row.left, row.right), row.centre);
    row.lowest = lanes_min(lanes_min(row.left, row.right), row.centre);
    return row;
}

// Whether any pixel in `count` rows from `first` passes the threshold. In most places none does.
INLINE bool any_passes(global const short *first, int stride, int count, short threshold)
{
    lanes highest = 0, lowest = 0;
#pragma unroll 8
    for (int j = 0; j < count; j++) {
        const lanes samples = *(global const lanes *)(first + j * stride);
        highest = lanes_max(highest, samples);
        lowest = lanes_min(lowest, samples);
    }
    return any_lane_set(lanes_max(highest, -lowest) > threshold);
}

// The pixels, in `count` rows from `first`, that pass the threshold and beat their eight
// neighbours: a bit for each row.
INLINE lanes find_candidates(global const short *first, int stride, int count, short threshold)
{
    lanes found = 0, bit = 1;
    struct triple over = read_triple(first - stride), row = read_triple(first);
    for (int j = 1; j <= count; j++, bit += bit) {
        const struct triple under = read_triple(first + j * stride);
        fetch_soon(first + j * stride + 3 * LANES);
        found |=
            bit & IS_PEAK(row.centre, lanes_max(over.highest, row.left),
                          lanes_max(row.right, under.highest), lanes_min(over.lowest, row.left),
                          lanes_min(row.right, under.lowest), threshold);
        over = row;
        row = under;
    }
    return found;
}

// A work-item searches BAND rows of one scale. The short rows come first, since PoCL hands out
// work-items in ever smaller lots.
KERNEL blobs_search_strip(SEARCH_PARAMS, AREA_PARAMS)
{
    struct scale_levels scale;
    first_scale(&scale, width, height);
    int top = (get_global_size(1) - 1 - get_global_id(1)) * BAND;
    while (top >= scale.own.height) {
        top -= (scale.own.height + BAND - 1) / BAND * BAND;
        next_scale(&scale);
    }
    const struct level level = scale.own;
    const int first = max(max(top, 1), from_y >> scale.number);
    const int count = min(min(top + BAND, level.height - 1), (to_y >> scale.number) + 1) - first;
    for (int left = (from_x >> scale.number) / LANES * LANES;
         left << scale.number < to_x && count > 0; left += LANES) {
        global const short *samples = layers + place_in(level, left, first);
        if (!any_passes(samples, level.stride, count, threshold)) {
            continue;
        }
        const lanes columns = lane_numbers() + (short)left;
        const lane_array found = {find_candidates(samples, level.stride, count, threshold) &
                                  (columns > (short)0) & (columns < (short)(level.width - 1))};
        for (uint set = lanes_set(found.all); set;) {
            const int lane = take_bit(&set);
            for (uint rows = (ushort)found.each[lane]; rows;) {
                const int y = first + take_bit(&rows);
                if (is_blob(PLANE, PYRAMID, &scale, left + lane, y)) {
                    count_blob(SEARCH, &scale, left + lane, y);
                }
            }
        }
    }
}
