// A Gaussian, or a difference of Gaussians: down the columns into local memory, then along the
// rows. Since a term's taps sum to 1, it is computed as
//     centre + sum of tap[i] * (before[i] + after[i] - 2 * centre),
// which leaves a flat area exactly as it is, and a difference there exactly at 0.5.
#include "lib/target.cl"

// A span's sums and centres are to fill no more than half of the registers.
#define STRIP_PARTS (REGISTERS * REGISTER_BYTES > 1024 ? 4 : REGISTERS * REGISTER_BYTES / 256)

#include "lib/float_plane.cl"

#define BLOCK_WIDTH (TILE ? SEPARABLE_TILE_WIDTH : SEPARABLE_STRIP_WIDTH)
#define LINES (MAX_TERMS * (TILE ? SEPARABLE_TILE_HEIGHT : 1))
#define LINE (BLOCK_WIDTH + 2 * TERM_TAPS)

#define COLUMN_PARAMS int x, int y, int height, int stride, global const float *taps, int radius
#define COLUMN x, y, height, stride, taps, radius

INLINE shortn read_shorts(global const uchar *first, int part)
{
    return to_shorts(((global const ucharn *)first)[part]);
}

// Sums of bytes are exact in 16 bits, so each tap needs only one conversion to floats.
INLINE struct span blur_bytes_down(global const uchar *bytes, COLUMN_PARAMS)
{
    global const uchar *column = bytes + x;
    shortn twice[PARTS];
    EACH_PART (p) {
        twice[p] = read_shorts(column + y * stride, p) * (short)2;
    }
    struct span sum = {0};
    for (int i = radius; i > 0; i--) {
        global const uchar *above = column + max(y - i, 0) * stride;
        global const uchar *below = column + min(y + i, height - 1) * stride;
        EACH_PART (p) {
            const shortn bend = read_shorts(above, p) + read_shorts(below, p) - twice[p];
            sum.part[p] += taps[i] * to_floats(to_ints(bend));
        }
    }
    EACH_PART (p) {
        sum.part[p] += to_floats(to_ints(read_shorts(column + y * stride, p)));
    }
    return sum;
}

// Adds one tap, of the spans that start at `before` and `after`.
#define ADD_TAP(sum, space, tap, before, after, twice)                                             \
    EACH_PART (p) {                                                                                \
        sum.part[p] += (tap) * (load_floats(space, (before) + p * LANES) +                         \
                                load_floats(space, (after) + p * LANES) - twice.part[p]);          \
    }

INLINE struct span blur_floats_down(global const float *floats, COLUMN_PARAMS)
{
    global const float *column = floats + x;
    struct span twice, sum = {0};
    EACH_PART (p) {
        twice.part[p] = 2.0f * load_floats(global, column + y * stride + p * LANES);
    }
    for (int i = radius; i > 0; i--) {
        ADD_TAP(sum, global, taps[i], column + max(y - i, 0) * stride,
                column + min(y + i, height - 1) * stride, twice)
    }
    EACH_PART (p) {
        sum.part[p] += load_floats(global, column + y * stride + p * LANES);
    }
    return sum;
}

INLINE struct span blur_down(INPUT_PARAMS, int x, int y, global const float *taps, int radius)
{
    return floats ? blur_floats_down(floats, COLUMN) : blur_bytes_down(bytes, COLUMN);
}

INLINE struct span blur_across(local const float *line, global const float *taps, int radius)
{
    struct span twice, sum = {0};
    EACH_PART (p) {
        twice.part[p] = 2.0f * ((local const floatn *)line)[p];
    }
    for (int i = radius; i > 0; i--) {
        ADD_TAP(sum, local, taps[i], line - i, line + i, twice)
    }
    EACH_PART (p) {
        sum.part[p] += ((local const floatn *)line)[p];
    }
    return sum;
}

// One term is a Gaussian A. With two or three, the result is 0.5 + s (A - B) + (1 - s) (A - Box).
KERNEL separable(INPUT_PARAMS, OUTPUT_PARAMS, global const struct term *terms, int term_count,
                 int radius_x, int radius_y, float sensitivity)
{
    local floatn storage[LINES * LINE / LANES];
    const int left = get_group_id(0) * BLOCK_WIDTH, right = min(left + BLOCK_WIDTH, width);
    // A strip takes as many rows as it has lines for, since they read much the same samples.
    const int block_height = TILE ? SEPARABLE_TILE_HEIGHT : MAX_TERMS / term_count;
    const int top = get_group_id(1) * block_height, rows = min(block_height, height - top);
    // Line `row * term_count + term` has the frame's column x at lines[line * LINE + x - left].
    local float *lines = (local float *)storage + TERM_TAPS;
    const int line_count = rows * term_count;

    const int first = max(left - radius_x, 0) / SPAN;
    const int spans = (min(right + radius_x, width) + SPAN - 1) / SPAN - first;
    for (int i = get_local_id(0); i < spans; i += GROUP_X) {
        const int x = (first + i) * SPAN;
        for (int row = get_local_id(1); row < rows; row += GROUP_Y) {
            fetch_span_soon(OUTPUT, (top + row) * stride + x);
            for (int term = 0; term < term_count; term++) {
                const struct span span = blur_down(INPUT, x, top + row, terms[term].down, radius_y);
                local float *line = lines + (row * term_count + term) * LINE;
                EACH_PART (p) {
                    ((local floatn *)(line + (x - left)))[p] = span.part[p];
                }
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (line, line_count) {
        local float *samples = lines + line * LINE;
        for (int x = left - radius_x; x < 0; x++) {
            samples[x] = samples[0];
        }
        for (int x = width; x < right + radius_x; x++) {
            samples[x - left] = samples[width - 1 - left];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (i, rows * (BLOCK_WIDTH / SPAN)) {
        const int row = i / (BLOCK_WIDTH / SPAN), x = i % (BLOCK_WIDTH / SPAN) * SPAN;
        if (left + x >= right) {
            continue;
        }
        local const float *line = lines + row * term_count * LINE + x;
        fetch_span_soon(bytes, floats, row_start(INPUT, top + row + rows + radius_y) + left + x);
        const struct span a = blur_across(line, terms[0].across, radius_x);
        const int index = (top + row) * stride + left + x;
        if (term_count == 1) {
            EACH_PART (p) {
                write_vector(OUTPUT, index + p * LANES, to_unit(INPUT, a.part[p]));
            }
            continue;
        }
        struct span difference = {0};
        for (int term = 1; term < term_count; term++) {
            const struct span b = blur_across(line + term * LINE, terms[term].across, radius_x);
            const float weight = term == 1 ? sensitivity : 1.0f - sensitivity;
            EACH_PART (p) {
                difference.part[p] += weight * (a.part[p] - b.part[p]);
            }
        }
        EACH_PART (p) {
            write_vector(OUTPUT, index + p * LANES, to_unit(INPUT, difference.part[p]) + 0.5f);
        }
    }
}
