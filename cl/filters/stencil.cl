// A weighted sum, a minimum or a maximum over a list of cells, in space and perhaps in time.
#include "lib/float_plane.cl"

#define CELL_PARAMS global const struct stencil_cell *cells, int count
#define CELLS cells, count

// Puts the frame in its slot of a ring of three, or the first frame in all of them.
KERNEL store_frame(INPUT_PARAMS, OUTPUT_PARAMS, int frame_number)
{
    EACH_VECTOR (x, y) {
        const floatn values = to_unit(INPUT, read_vector(INPUT, y * stride + x));
        for (int slot = frame_number % 3; slot <= (frame_number ? frame_number % 3 : 2); slot++) {
            write_vector(OUTPUT, (slot * height + y) * stride + x, values);
        }
    }
}

#if ON_CPU && !TILE
typedef uchar __attribute__((ext_vector_type(SPAN))) wide_bytes;
typedef wide_bytes __attribute__((aligned(1))) unaligned_wide_bytes;
#define load_wide_bytes(pointer) (*(global const unaligned_wide_bytes *)(pointer))
#else
typedef ucharn wide_bytes;
#define load_wide_bytes load_bytes
#endif

// A minimum or maximum of bytes needs no floats.
INLINE void pick_bytes(global const uchar *in, global uchar *out, CELL_PARAMS, int operation)
{
    // Inverting turns a maximum into a minimum.
    const uchar invert = operation == STENCIL_MAX ? 255 : 0;
    for (uint x = 0; x < SPAN; x += sizeof(wide_bytes)) {
        wide_bytes least = 255;
        for (int i = 0; i < count; i++) {
            const wide_bytes next = load_wide_bytes(in + x + cells[i].offset) ^ invert;
            least = next < least ? next : least;
        }
        *(global wide_bytes *)(out + x) = least ^ invert;
    }
}

// `inside` promises that no cell of the span is beyond the border.
INLINE struct span combine(INPUT_PARAMS, CELL_PARAMS, int operation, int x, int y, bool inside)
{
    const float neutral = operation == STENCIL_SUM   ? 0.0f
                          : operation == STENCIL_MIN ? INFINITY
                                                     : -INFINITY;
    struct span result, span;
    EACH_PART (p) {
        result.part[p] = span.part[p] = neutral;
    }
    for (int i = 0; i < count; i++) {
        const struct stencil_cell cell = cells[i];
        span = inside ? read_span(INPUT, y * stride + x + cell.offset)
                      : read_span_at(INPUT, cell.frame_start + row_start(INPUT, y + cell.y),
                                     x + cell.x);
        // A minimum or maximum passes over a NaN.
        EACH_PART (p) {
            const floatn next = span.part[p], so_far = result.part[p];
            result.part[p] = operation == STENCIL_SUM   ? so_far + cell.weight * next
                             : operation == STENCIL_MIN ? smaller(next, so_far)
                                                        : larger(next, so_far);
        }
    }
    // Where every cell is NaN, so is the result.
    if (operation != STENCIL_SUM) {
        EACH_PART (p) {
            result.part[p] = result.part[p] == neutral ? span.part[p] : result.part[p];
        }
    }
    return result;
}

// With three frames, the input is the ring that store_frame() keeps, and there is a list of cells
// for each place of the newest frame in it.
KERNEL stencil(INPUT_PARAMS, OUTPUT_PARAMS, CELL_PARAMS, int radius_x, int radius_y, int operation,
               int frames, int frame_number)
{
    cells += frames > 1 ? frame_number % 3 * count : 0;
    EACH_SPAN (x, y) {
        const int index = y * stride + x;
        fetch_span_soon(bytes, floats, row_start(INPUT, y + radius_y + 1) + x);
        fetch_span_soon(OUTPUT, row_start(INPUT, y + 1) + x);
        struct span result;
        // Constant arguments give each inner case a loop with no tests in it.
        if (x < radius_x || x + SPAN + radius_x > width || y < radius_y || y + radius_y >= height) {
            result = combine(INPUT, CELLS, operation, x, y, false);
        } else if (operation == STENCIL_SUM) {
            result = combine(INPUT, CELLS, STENCIL_SUM, x, y, true);
        } else if (!floats) {
            pick_bytes(bytes + index, out_bytes + index, CELLS, operation);
            continue;
        } else if (operation == STENCIL_MIN) {
            result = combine(INPUT, CELLS, STENCIL_MIN, x, y, true);
        } else {
            result = combine(INPUT, CELLS, STENCIL_MAX, x, y, true);
        }
        EACH_PART (p) {
            write_vector(OUTPUT, index + p * LANES, to_unit(INPUT, result.part[p]));
        }
    }
}
