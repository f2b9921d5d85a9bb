// Reduces a plane to a scene. A work-item takes one row of tiles, from side to side.
#include "lib/scene.cl"
#include "lib/strip.cl"

// The widest frame, and room for vectors that run past its last pixel in lanes that are masked.
#define ROW_VECTORS (8192 / LANES + 2)
#define BLOCK (64 / LANES) // rows are padded to a whole number of these

// The lanes from x on that come before `end`, as a mask.
INLINE lanes lanes_before(int x, int end)
{
    return lane_numbers() < (short)(end - x);
}

INLINE lanes row_read(const lanes *row, int x)
{
    return LOAD_UNALIGNED(private, (const short *)row + x);
}

INLINE void sum_columns(PLANE_PARAMS, int2 rows, lanes *sums)
{
    for (int x = 0; x < width; x += BLOCK * LANES) {
        ulanes block[BLOCK] = {0};
        for (int y = rows.x; y < rows.y; y++) {
            for (int i = 0; i < BLOCK; i++) {
                block[i] += AS(ulanes, plane_read_lanes(PLANE, x + i * LANES, y));
            }
        }
        for (int i = 0; i < BLOCK; i++) {
            sums[x / LANES + i] = AS(lanes, block[i]);
        }
    }
}

// Cells are `narrow` pixels wide, or one more, so only their last vector needs a mask.
INLINE void write_cells(const lanes *sums, int width, int cell_height, global ushort *cells)
{
    const int narrow = max(width / COLUMNS, 1), whole = narrow / LANES * LANES;
    const lanes masks[2] = {lanes_before(whole, narrow), lanes_before(whole, narrow + 1)};
    const uint reciprocals[2] = {reciprocal(narrow * cell_height),
                                 reciprocal((narrow + 1) * cell_height)};
    for (int column = 0; column < COLUMNS; column++) {
        const uint start = (uint)(column * width) / COLUMNS;
        const bool wide = (uint)((column + 1) * width) / COLUMNS > start + narrow;
        lane_pairs sum = add_neighbours(row_read(sums, start + whole) & masks[wide]);
#pragma nounroll
        for (int x = 0; x < whole; x += LANES) {
            sum += add_neighbours(row_read(sums, start + x));
        }
        cells[column] = cell_mean(sum_of_pairs(sum), reciprocals[wide]);
    }
}

INLINE lanes limited(lanes difference)
{
    return lanes_max(lanes_min(difference, (lanes)STEEPEST), (lanes)-STEEPEST);
}

// Adds each two neighbouring lanes, as signed numbers.
INLINE lane_pairs add_signed_neighbours(lanes values)
{
    return add_neighbours(values ^ (short)SHRT_MIN) - 0x10000;
}

INLINE uint highest_lane(lanes values)
{
    const lane_array array = {values};
    short highest = 0;
    for (int i = 0; i < LANES; i++) {
        highest = array.each[i] > highest ? array.each[i] : highest;
    }
    return highest;
}

KERNEL health(PLANE_PARAMS, int lag, RESULTS_PARAMS)
{
    global struct scene_sums *scene = (global struct scene_sums *)RESULTS;
    const int tile_row = get_global_id(1);
    lanes sums[ROW_VECTORS], upper[ROW_VECTORS], lower[ROW_VECTORS];
    lane_pairs detail[TILE_COLUMNS] = {0};
    lanes highlight = 0, shadow_depth = 0;

    for (int row = tile_row * TILE_SIDE; row < (tile_row + 1) * TILE_SIDE; row++) {
        const int2 rows = span(row, ROWS, height);
        const int y = sampled_row(rows, lag, height);
        sum_columns(PLANE, rows, sums);
        for (int x = 0; x < width; x += LANES) {
            upper[x / LANES] = plane_read_lanes(PLANE, x, y);
            lower[x / LANES] = plane_read_lanes(PLANE, x, y + lag);
        }
        write_cells(sums, width, rows.y - rows.x, scene->cells[row]);

        for (int tile = 0; tile < TILE_COLUMNS; tile++) {
            const int2 xs = min(span(tile, TILE_COLUMNS, width), width - lag);
            for (int x = xs.x; x < xs.y; x += LANES) {
                const lanes a = row_read(upper, x), b = row_read(upper, x + lag);
                const lanes c = row_read(lower, x), d = row_read(lower, x + lag);
                const lanes inside = lanes_before(x, xs.y);
                const lanes least = lanes_min(lanes_min(a, b), lanes_min(c, d));
                const lanes most = lanes_max(lanes_max(a, b), lanes_max(c, d));
                detail[tile] += add_signed_neighbours(limited(b - a) * limited(d - c) & inside);
                highlight = lanes_max(highlight, least & inside);
                shadow_depth = lanes_max(shadow_depth, ((short)255 - most) & inside);
            }
        }
    }

    for (int tile = 0; tile < TILE_COLUMNS; tile++) {
        scene->detail[tile_row][tile] = as_int(sum_of_pairs(detail[tile]));
    }
    atomic_max(&scene->highlight, highest_lane(highlight));
    atomic_max(&scene->shadow_depth, highest_lane(shadow_depth));
}
