// Statistics of a float plane, a cell at a time, for the host to merge.
//
// A cell's values are taken about its own midpoint and scaled by a power of two, so that neither a
// large offset nor a large value costs precision. Nothing here rounds differently on any device.
#include "lib/zones.cl"
#include "stats/shared.h"

#pragma OPENCL FP_CONTRACT OFF

#define FOLD(operation, values)                                                                    \
    operation(operation(operation(values.s0, values.s1), operation(values.s2, values.s3)),         \
              operation(operation(values.s4, values.s5), operation(values.s6, values.s7)))
#define ADD(a, b) ((a) + (b))
#define FOLD_16(operation, values) FOLD(operation, operation(values.lo, values.hi))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

// Which of eight values count: those that are finite, in `chosen`'s row j.
INLINE int8 counted(float8 values, int8 chosen, int j)
{
    return ((chosen >> j & 1) != 0) & ((as_int8(values) & 0x7f800000) != 0x7f800000);
}

// `chosen` has a bit for each row of each of the cell's columns.
INLINE struct partial find_extremes(global const float *corner, int stride, int rows,
                                    const int8 *chosen)
{
    int8 count = 0; // in halves: see lib/plane.cl
    float8 least = INFINITY;
    float8 greatest = -INFINITY;
    for (int j = 0; j < rows; j++) {
        for (int i = 0; i < CELL_WIDTH / 8; i++) {
            const float8 values = ((global const float8 *)(corner + j * stride))[i];
            const int8 keep = counted(values, chosen[i], j);
            count += keep & 2;
            least = keep & (values < least) ? values : least;
            greatest = keep & (values > greatest) ? values : greatest;
        }
    }
    const struct partial partial = {
        FOLD(ADD, count) / 2, 0, FOLD(fmin, least), FOLD(fmax, greatest), 0, 0, 0};
    return partial;
}

// The same for a whole cell, with no masks. The count is 0 if any value is not finite.
INLINE struct partial find_all_extremes(global const float *corner, int stride)
{
    float16 least = INFINITY, greatest = -INFINITY;
    uint16 magnitude = 0;
    for (int j = 0; j < CELL_HEIGHT; j++) {
        FOR_UNROLLED (int i = 0; i < CELL_WIDTH / 16; i++) {
            const float16 values = ((global const float16 *)(corner + j * stride))[i];
            const uint16 bits = as_uint16(values) << 1;
            least = values < least ? values : least;
            greatest = values > greatest ? values : greatest;
            magnitude = bits > magnitude ? bits : magnitude;
            fetch_soon(corner + j * stride + 2 * CELL_WIDTH + 16 * i);
        }
    }
    const bool finite = FOLD_16(GREATER, magnitude) < 0xff000000;
    const struct partial partial = {finite ? CELL_WIDTH * CELL_HEIGHT : 0,
                                    0,
                                    FOLD_16(LESSER, least),
                                    FOLD_16(GREATER, greatest),
                                    0,
                                    0,
                                    0};
    return partial;
}

// Completes a partial that has its extremes. `all` promises that every value counts.
INLINE struct partial add_sums(struct partial partial, global const float *corner, int stride,
                               int rows, const int8 *chosen, bool all)
{
    partial.pivot = 0.5f * partial.least + 0.5f * partial.greatest;
    partial.exponent =
        clamp((as_int(partial.greatest - partial.pivot) >> 23 & 0xff) - 127, -126, 126);
    const float scale = as_float((127 - partial.exponent) << 23);
    float8 sum = 0;
    float8 squares = 0;
    for (int j = 0; j < rows; j++) {
        for (int i = 0; i < CELL_WIDTH / 8; i++) {
            const float8 values = ((global const float8 *)(corner + j * stride))[i];
            const float8 offset = as_float8(as_int8((values - partial.pivot) * scale) &
                                            (all ? -1 : counted(values, chosen[i], j)));
            sum += offset;
            squares += offset * offset;
        }
    }
    partial.sum = FOLD(ADD, sum);
    partial.squares = FOLD(ADD, squares);
    return partial;
}

// Most cells are whole and finite, which spares a CPU most of the work.
INLINE struct partial measure(global const float *corner, int stride, int rows, const int8 *chosen,
                              bool whole)
{
    if (!TILE && whole) {
        const struct partial extremes = find_all_extremes(corner, stride);
        if (extremes.count) {
            return add_sums(extremes, corner, stride, CELL_HEIGHT, chosen, true);
        }
    }
    return add_sums(find_extremes(corner, stride, rows, chosen), corner, stride, rows, chosen,
                    false);
}

// Writes a partial for each cell, then one for each of the zones' masks.
KERNEL stats_deep(global const float *deep, int width, int height, int stride, ZONE_PARAMS,
                  global struct partial *partials, int cells_per_item)
{
    const int cell_count = cell_columns * ((height + CELL_HEIGHT - 1) / CELL_HEIGHT);
    const int first = launch_place() * cells_per_item;
    for (int index = first; index < min(first + cells_per_item, cell_count); index++) {
        const int left = index % cell_columns * CELL_WIDTH;
        const int top = index / cell_columns * CELL_HEIGHT;
        const int rows = min(height - top, CELL_HEIGHT);
        const struct zone_cell cell = cell_at(ZONE_MAP, left, top);
        for (int m = -1; m < (int)popcount(cell.partly); m++) {
            const int mask = cell.masks / CELL_WIDTH + m;
            int8 chosen[CELL_WIDTH / 8];
            for (int i = 0; i < CELL_WIDTH / 8; i++) {
                chosen[i] = m < 0 ? left + 8 * i + (int8)(0, 1, 2, 3, 4, 5, 6, 7) < width
                                  : convert_int8(vload8(i, masks + mask * CELL_WIDTH));
            }
            // Added to the pointer one at a time, the offsets crash Mesa's compiler for Mali.
            partials[m < 0 ? index : cell_count + mask] =
                measure(deep + (top * stride + left), stride, rows, chosen,
                        m < 0 && rows == CELL_HEIGHT && left + CELL_WIDTH <= width);
        }
    }
}
