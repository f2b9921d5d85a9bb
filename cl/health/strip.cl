// Reduces a plane to a scene. A work-item takes one row of tiles, from side to side.
#define CALLS_NO_VECTOR_BUILTINS

#include "lib/scene.cl"
#include "lib/strip.cl"

// The widest frame, and room for vectors that run past its last pixel in lanes that are masked.
#define ROW_VECTORS (8192 / LANES + 2)
#define BLOCK (64 / LANES) // rows are padded to a whole number of these

INLINE lanes row_read(const lanes *row, int x)
{
    return LOAD_UNALIGNED(private, (const short *)row + x);
}

INLINE void sum_columns(PLANE_PARAMS, int2 rows, int lag, lanes *sums)
{
    for (int x = 0; x < width; x += BLOCK * LANES) {
        ulanes block[BLOCK] = {0};
        for (int y = rows.x; y < rows.y; y += lag) {
            FOR_UNROLLED (int i = 0; i < BLOCK; i++) {
                block[i] += AS(ulanes, plane_read_lanes(PLANE, x + i * LANES, y));
            }
        }
        FOR_UNROLLED (int i = 0; i < BLOCK; i++) {
            sums[x / LANES + i] = AS(lanes, block[i]);
        }
    }
}

// Cells are `narrow` pixels wide, or one more: some whole vectors, then one that is masked.
struct cell_columns {
    int narrow, whole;
    int starts[COLUMNS];
    uint4 wide[COLUMNS / 4]; // all ones, or 0
    lanes masks[COLUMNS];
};

INLINE void place_columns(struct cell_columns *columns, int width, lanes numbers)
{
    columns->narrow = max(width / COLUMNS, 1);
    columns->whole = columns->narrow / LANES * LANES;
    for (int i = 0; i < COLUMNS; i++) {
        const int2 xs = span(i, COLUMNS, width);
        columns->starts[i] = xs.x;
        ((uint *)columns->wide)[i] = xs.y - xs.x > columns->narrow ? ~0U : 0;
        columns->masks[i] = numbers < (short)(xs.y - xs.x - columns->whole);
    }
}

// Four numbers with the same sum as the cell.
INLINE uint4 cell_quarters(const lanes *sums, const struct cell_columns *columns, int column)
{
    const int start = columns->starts[column];
    lane_pairs sum =
        add_neighbours(row_read(sums, start + columns->whole) & columns->masks[column]);
#pragma nounroll
    for (int x = 0; x < columns->whole; x += LANES) {
        sum += add_neighbours(row_read(sums, start + x));
    }
#if LANES == 32
    return (sum.lo + sum.hi).lo + (sum.lo + sum.hi).hi;
#elif LANES == 16
    return sum.lo + sum.hi;
#else
    return sum;
#endif
}

// Four cells at a time, which share the slow adding across lanes.
INLINE void write_cells(const lanes *sums, const struct cell_columns *columns, int cell_height,
                        global ushort *cells)
{
    const uint narrow = reciprocal(columns->narrow * cell_height);
    const uint wide = reciprocal((columns->narrow + 1) * cell_height);
    for (int i = 0; i < COLUMNS; i += 4) {
        const uint4 a = cell_quarters(sums, columns, i), b = cell_quarters(sums, columns, i + 1);
        const uint4 c = cell_quarters(sums, columns, i + 2),
                    d = cell_quarters(sums, columns, i + 3);
        const uint4 ab = (uint4)(a.even, b.even) + (uint4)(a.odd, b.odd);
        const uint4 cd = (uint4)(c.even, d.even) + (uint4)(c.odd, d.odd);
        const uint4 totals = (uint4)(ab.even, cd.even) + (uint4)(ab.odd, cd.odd);
        const uint4 means = CELL_MEAN(totals, narrow - ((narrow - wide) & columns->wide[i / 4]));
        cells[i] = means.x;
        cells[i + 1] = means.y;
        cells[i + 2] = means.z;
        cells[i + 3] = means.w;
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

KERNEL health(PLANE_PARAMS, int lag, RESULTS_PARAMS)
{
    global struct scene_results *scene = (global struct scene_results *)RESULTS;
    const int tile_row = get_global_id(1);
    lanes sums[ROW_VECTORS], upper[ROW_VECTORS], lower[ROW_VECTORS];
    lane_pairs detail[TILE_COLUMNS] = {0};
    lanes highlight = 0, shadow_depth = 0;
    const lanes numbers = lane_numbers();
    struct cell_columns columns;
    place_columns(&columns, width, numbers);

    for (int row = tile_row * TILE_SIDE; row < (tile_row + 1) * TILE_SIDE; row++) {
        const int2 rows = span(row, ROWS, height);
        sum_columns(PLANE, rows, lag, sums);
        write_cells(sums, &columns, rows_taken(rows, lag), scene->cells[row]);
        if (row % 2 == 0) {
            continue;
        }

        const int y = sampled_row(row / 2, lag, height);
        for (int x = 0; x < width; x += LANES) {
            upper[x / LANES] = plane_read_lanes(PLANE, x, y);
            lower[x / LANES] = plane_read_lanes(PLANE, x, y + lag);
        }
        for (int tile = 0; tile < TILE_COLUMNS; tile++) {
            const int2 xs = sampled_columns(tile, lag, width);
            for (int x = xs.x; x < xs.y; x += LANES) {
                const lanes a = row_read(upper, x), b = row_read(upper, x + lag);
                const lanes c = row_read(lower, x), d = row_read(lower, x + lag);
                const lanes inside = numbers < (short)(xs.y - x);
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
