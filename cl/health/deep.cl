// Reduces a float plane to a scene, at 16 bits, since all of a thermal picture may lie within two
// grey levels. A work-group takes one tile's part of two rows of cells, in either family.
#include "lib/scene.cl"

#define LEVEL 256 // one grey level

// Rounded twice, by steps that are the same on every device. NaN is 0.
INLINE int read_deep(global const float *row, int x)
{
    const float value = row[x] * (255.0f * LEVEL * 2);
    return ((int)(value > 0 ? (value < 255 * LEVEL * 2 ? value : 255 * LEVEL * 2) : 0) + 1) >> 1;
}

// Takes every `lag`-th column, as well as every `lag`-th row.
INLINE ushort cell_mean(global const float *deep, int stride, int2 xs, int2 ys, int lag)
{
    const uint area = rows_taken(xs, lag) * rows_taken(ys, lag);
    uint sum = area / 2;
    for (int y = ys.x; y < ys.y; y += lag) {
        for (int x = xs.x; x < xs.y; x += lag) {
            sum += read_deep(deep + y * stride, x);
        }
    }
    return sum / area;
}

KERNEL health_deep(global const float *deep, int width, int height, int stride, int lag,
                   RESULTS_PARAMS)
{
    global struct scene_results *scene = (global struct scene_results *)RESULTS;
    const int tile = get_group_id(0), detail_row = get_group_id(1);
    FOR_EACH_JOB (job, 2 * TILE_SIDE) {
        const int row = 2 * detail_row + job / TILE_SIDE,
                  column = tile * TILE_SIDE + job % TILE_SIDE;
        scene->cells[row][column] =
            cell_mean(deep, stride, span(column, COLUMNS, width), span(row, ROWS, height), lag);
    }

    global const float *upper = deep + sampled_row(detail_row, lag, height) * stride;
    global const float *lower = upper + lag * stride;
    const int2 xs = sampled_columns(tile, lag, width);
    int detail = 0, fraction = 0, highlight = 0, shadow = 255 * LEVEL;
    for (int x = xs.x + group_place(); x < xs.y; x += GROUP_SIZE) {
        const int a = read_deep(upper, x), b = read_deep(upper, x + lag);
        const int c = read_deep(lower, x), d = read_deep(lower, x + lag);
        const int product = clamp(b - a, -STEEPEST * LEVEL, STEEPEST * LEVEL) *
                            clamp(d - c, -STEEPEST * LEVEL, STEEPEST * LEVEL);
        detail += product >> 16;
        fraction += product & 0xffff;
        highlight = max(highlight, min(min(a, b), min(c, d)));
        shadow = min(shadow, max(max(a, b), max(c, d)));
    }
    atomic_add(&scene->detail[2 * detail_row / TILE_SIDE][tile], detail);
    atomic_add(&scene->detail_fraction[2 * detail_row / TILE_SIDE][tile], (uint)fraction);
    atomic_max(&scene->highlight, (uint)(highlight + LEVEL / 2) / LEVEL);
    atomic_max(&scene->shadow_depth, (uint)(255 - (shadow + LEVEL / 2) / LEVEL));
}
