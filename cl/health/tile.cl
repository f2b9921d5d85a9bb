// Reduces a plane to a scene. A work-item takes one cell, and a share of the detail beside it.
#include "lib/scene.cl"

INLINE uint sum_cell(PLANE_PARAMS, int2 xs, int2 rows, int lag)
{
    uint sum = 0;
    for (int left = xs.x & ~3; left < xs.y; left += 4) {
        uint4 columns = 0;
        for (int y = rows.x; y < rows.y; y += lag) {
            columns += convert_uint4(plane_read_quad_inside(PLANE, left, y));
        }
        const int4 x = left + (int4)(0, 1, 2, 3);
        columns &= as_uint4((x >= xs.x) & (x < xs.y));
        sum += columns.x + columns.y + columns.z + columns.w;
    }
    return sum;
}

struct detail {
    int sum;
    uint highlight, shadow_depth;
};

// Each two rows of cells share a row of samples, and take its pixels in turn.
INLINE struct detail sample_detail(PLANE_PARAMS, int column, int row, int lag)
{
    const int y = sampled_row(row >> 1, lag, height);
    const int end = min((column + 1) * width / COLUMNS, width - lag);
    struct detail detail = {0, 0, 0};
    for (int x = column * width / COLUMNS + (row & 1); x < end; x += 2) {
        const int a = plane_read_inside(PLANE, x, y), b = plane_read_inside(PLANE, x + lag, y);
        const int c = plane_read_inside(PLANE, x, y + lag);
        const int d = plane_read_inside(PLANE, x + lag, y + lag);
        detail.sum += clamp(b - a, -STEEPEST, STEEPEST) * clamp(d - c, -STEEPEST, STEEPEST);
        detail.highlight = max(detail.highlight, (uint)min(min(a, b), min(c, d)));
        detail.shadow_depth = max(detail.shadow_depth, (uint)(255 - max(max(a, b), max(c, d))));
    }
    return detail;
}

KERNEL health(PLANE_PARAMS, int lag, RESULTS_PARAMS)
{
    global struct scene_results *scene = (global struct scene_results *)RESULTS;
    local uint extremes[2];
    clear_local(extremes, 2);
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint column = (uint)launch_place() % COLUMNS, row = (uint)launch_place() / COLUMNS;
    if (row < ROWS) {
        const int2 xs = span(column, COLUMNS, width), rows = span(row, ROWS, height);
        scene->cells[row][column] = CELL_MEAN(sum_cell(PLANE, xs, rows, lag),
                                              reciprocal((xs.y - xs.x) * rows_taken(rows, lag)));
        const struct detail detail = sample_detail(PLANE, column, row, lag);
        atomic_add(&scene->detail[row / TILE_SIDE][column / TILE_SIDE], detail.sum);
        atomic_max(&extremes[0], detail.highlight);
        atomic_max(&extremes[1], detail.shadow_depth);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (group_place() == 0) {
        atomic_max(&scene->highlight, extremes[0]);
        atomic_max(&scene->shadow_depth, extremes[1]);
    }
}
