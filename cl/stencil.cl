// A weighted sum, a minimum or a maximum over a list of cells, in space and perhaps in time.
#include "lib/sheet.cl"

enum operation { SUM, MINIMUM, MAXIMUM };

struct cell {
    int x, y;
    int frame; // 0 is the oldest
    float weight;
};

// Puts the frame in its slot of a ring of three, or the first frame in all of them.
KERNEL remember(SHEET_PARAMS, SHEET_OUT_PARAMS, int frame_number)
{
    EACH_VECTOR (x, y) {
        const floatn values = to_unit(SHEET, read_vector(SHEET, y * stride + x));
        for (int slot = frame_number % 3; slot <= (frame_number ? frame_number % 3 : 2); slot++) {
            write_vector(SHEET_OUT, (slot * height + y) * stride + x, values);
        }
    }
}

// With three frames, the sheet is the ring that remember() keeps.
KERNEL stencil(SHEET_PARAMS, SHEET_OUT_PARAMS, global const struct cell *restrict cells, int count,
               int operation, int frames, int frame_number)
{
    const int oldest = frames > 1 ? (frame_number + 1) % 3 : 0;
    const float neutral = operation == SUM ? 0.0f : operation == MINIMUM ? INFINITY : -INFINITY;
    EACH_SPAN (x, y) {
        struct span result, span;
        EACH_PART (p) {
            result.part[p] = neutral;
        }
        for (int i = 0; i < count; i++) {
            const struct cell cell = cells[i];
            const int slot = oldest + cell.frame - (oldest + cell.frame >= 3 ? 3 : 0);
            span = read_span_at(SHEET, slot * height * stride + row_start(SHEET, y + cell.y),
                                x + cell.x);
            // These comparisons are one instruction each, and pass over a NaN.
            if (operation == MINIMUM) {
                EACH_PART (p) {
                    result.part[p] = span.part[p] < result.part[p] ? span.part[p] : result.part[p];
                }
            } else if (operation == MAXIMUM) {
                EACH_PART (p) {
                    result.part[p] = span.part[p] > result.part[p] ? span.part[p] : result.part[p];
                }
            } else {
                EACH_PART (p) {
                    result.part[p] += cell.weight * span.part[p];
                }
            }
        }
        EACH_PART (p) {
            // Where every cell is NaN, so is the result.
            if (operation != SUM) {
                result.part[p] = result.part[p] == neutral ? span.part[p] : result.part[p];
            }
            write_vector(SHEET_OUT, y * stride + x + p * LANES, to_unit(SHEET, result.part[p]));
        }
    }
}
