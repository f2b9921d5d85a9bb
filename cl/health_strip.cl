// Reduces a plane to a scene. A work-item takes one row of tiles, from side to side.
#include "lib/scene.cl"

#define MAX_WIDTH 8192
#define SLACK 32 // vectors run past the last pixel, in lanes that are masked

#define LANES8 (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define LANES16 (short16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

INLINE ushort16 read16(PLANE_PARAMS, int x, int y)
{
#if PLANE_IMAGE
    return convert_ushort16((uchar16)(plane_read4(PLANE, x, y), plane_read4(PLANE, x + 4, y),
                                      plane_read4(PLANE, x + 8, y), plane_read4(PLANE, x + 12, y)));
#else
    return convert_ushort16(*(global const uchar16 *)(pixels + y * stride + x));
#endif
}

INLINE int total(int8 values)
{
    const int4 half_sum = values.lo + values.hi;
    return half_sum.x + half_sum.y + half_sum.z + half_sum.w;
}

INLINE void sum_columns(PLANE_PARAMS, int2 rows, ushort16 *sums)
{
    for (int x = 0; x < width; x += 64) {
        ushort16 a = 0, b = 0, c = 0, d = 0;
        for (int y = rows.x; y < rows.y; y++) {
            a += read16(PLANE, x, y);
            b += read16(PLANE, x + 16, y);
            c += read16(PLANE, x + 32, y);
            d += read16(PLANE, x + 48, y);
        }
        sums[x / 16] = a;
        sums[x / 16 + 1] = b;
        sums[x / 16 + 2] = c;
        sums[x / 16 + 3] = d;
    }
}

INLINE void write_cells(const ushort *sums, int width, int cell_height, global ushort *cells)
{
    const int narrow = max(width / COLUMNS, 1);
    const uint2 reciprocals =
        (uint2)(reciprocal(narrow * cell_height), reciprocal((narrow + 1) * cell_height));
    for (int column = 0; column < COLUMNS; column++) {
        const int2 xs = span(column, COLUMNS, width);
        int8 sum = 0;
        for (int x = xs.x; x < xs.y; x += 8) {
            sum += convert_int8(vload8(0, sums + x)) & (LANES8 < xs.y - x);
        }
        cells[column] = cell_mean(total(sum), xs.y - xs.x > narrow ? reciprocals.y : reciprocals.x);
    }
}

KERNEL health(PLANE_PARAMS, int lag, RESULTS_PARAMS)
{
    global struct scene_sums *scene = (global struct scene_sums *)RESULTS;
    const int tile_row = get_global_id(1);
    ushort16 sums[(MAX_WIDTH + SLACK) / 16];
    short16 upper[(MAX_WIDTH + SLACK) / 16], lower[(MAX_WIDTH + SLACK) / 16];
    int8 detail[TILE_COLUMNS] = {0};
    short16 highlight = 0, shadow_depth = 0;

    for (int row = tile_row * TILE_SIDE; row < (tile_row + 1) * TILE_SIDE; row++) {
        const int2 rows = span(row, ROWS, height);
        const int y = sampled_row(rows, lag, height);
        sum_columns(PLANE, rows, sums);
        for (int x = 0; x < width; x += 16) {
            upper[x / 16] = as_short16(read16(PLANE, x, y));
            lower[x / 16] = as_short16(read16(PLANE, x, y + lag));
        }
        write_cells((const ushort *)sums, width, rows.y - rows.x, scene->cells[row]);

        for (int tile = 0; tile < TILE_COLUMNS; tile++) {
            const int2 xs = min(span(tile, TILE_COLUMNS, width), width - lag);
            for (int x = xs.x; x < xs.y; x += 16) {
                const short16 a = vload16(0, (const short *)upper + x);
                const short16 b = vload16(0, (const short *)upper + x + lag);
                const short16 c = vload16(0, (const short *)lower + x);
                const short16 d = vload16(0, (const short *)lower + x + lag);
                const short16 inside = LANES16 < (short)(xs.y - x);
                const int16 products = convert_int16((b - a) & inside) * convert_int16(d - c);
                detail[tile] += products.even + products.odd;
                highlight = max(highlight, min(min(a, b), min(c, d)) & inside);
                shadow_depth = max(shadow_depth, ((short)255 - max(max(a, b), max(c, d))) & inside);
            }
        }
    }

    for (int tile = 0; tile < TILE_COLUMNS; tile++) {
        scene->detail[tile_row][tile] = total(detail[tile]);
    }
    short2 extremes = 0;
    for (int lane = 0; lane < 16; lane++) {
        extremes =
            max(extremes, (short2)(((short *)&highlight)[lane], ((short *)&shadow_depth)[lane]));
    }
    atomic_max(&scene->highlight, (uint)extremes.x);
    atomic_max(&scene->shadow_depth, (uint)extremes.y);
}
