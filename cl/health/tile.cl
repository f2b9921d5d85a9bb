// Reduces a plane to a scene. A work-group takes one tile's part of one row of cells.
#include "lib/scene.cl"

struct group_sums {
    uint cells[TILE_SIDE];
    int detail;
    uint highlight, shadow_depth;
};

// The work-items are dealt out to the cells, and those of one cell take turns at its texels.
INLINE void sum_cells(PLANE_PARAMS, int2 rows, int lag, local struct group_sums *sums)
{
    const int turns = max(GROUP_SIZE / TILE_SIDE, 1);
    FOR_EACH_JOB (job, turns * TILE_SIDE) {
        const int cell = job % TILE_SIDE;
        const int2 xs = span(get_group_id(0) * TILE_SIDE + cell, COLUMNS, width);
        const int first = xs.x / 4, texels = (xs.y + 3) / 4 - first;
        int4 sum = 0;
        for (int i = job / TILE_SIDE; i < texels * rows_taken(rows, lag); i += turns) {
            const int4 x = 4 * (first + i % texels) + (int4)(0, 1, 2, 3);
            const int4 values = convert_int4(plane_read4(PLANE, x.x, rows.x + i / texels * lag));
            sum += values & (x >= xs.x) & (x < xs.y);
        }
        atomic_add(&sums->cells[cell], sum.x + sum.y + sum.z + sum.w);
    }
}

INLINE void sample_detail(PLANE_PARAMS, int y, int lag, local struct group_sums *sums)
{
    const int2 xs = sampled_columns(get_group_id(0), lag, width);
    for (int x = xs.x + group_place(); x < xs.y; x += GROUP_SIZE) {
        const int a = plane_read(PLANE, x, y), b = plane_read(PLANE, x + lag, y);
        const int c = plane_read(PLANE, x, y + lag), d = plane_read(PLANE, x + lag, y + lag);
        atomic_add(&sums->detail,
                   clamp(b - a, -STEEPEST, STEEPEST) * clamp(d - c, -STEEPEST, STEEPEST));
        atomic_max(&sums->highlight, (uint)min(min(a, b), min(c, d)));
        atomic_max(&sums->shadow_depth, (uint)(255 - max(max(a, b), max(c, d))));
    }
}

KERNEL health(PLANE_PARAMS, int lag, RESULTS_PARAMS)
{
    global struct scene_results *scene = (global struct scene_results *)RESULTS;
    local struct group_sums sums;
    const int tile = get_group_id(0), row = get_group_id(1);
    const int2 rows = span(row, ROWS, height);

    clear_local(sums.cells, TILE_SIDE);
    if (group_place() == 0) {
        sums.detail = 0;
        sums.highlight = sums.shadow_depth = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    sum_cells(PLANE, rows, lag, &sums);
    if (row % 2) {
        sample_detail(PLANE, sampled_row(row / 2, lag, height), lag, &sums);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (cell, TILE_SIDE) {
        const int column = tile * TILE_SIDE + cell;
        const int2 xs = span(column, COLUMNS, width);
        scene->cells[row][column] =
            CELL_MEAN(sums.cells[cell], reciprocal((xs.y - xs.x) * rows_taken(rows, lag)));
    }
    if (group_place() == 0) {
        atomic_add(&scene->detail[row / TILE_SIDE][tile], sums.detail);
        atomic_max(&scene->highlight, sums.highlight);
        atomic_max(&scene->shadow_depth, sums.shadow_depth);
    }
}
