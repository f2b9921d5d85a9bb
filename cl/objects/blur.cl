// Makes a level. Its 16-bit arithmetic is like that of lib/fixed.cl, but a sample has one more bit,
// and the taps are an argument, so that levels of one RADIUS share a program.
#define CALLS_NO_VECTOR_BUILTINS
#define NARROW_TILES

#include "lib/blur_shapes.h"
#include "lib/strip.cl"
#include "objects/level.cl"

#define BLOCK_COLUMNS (TILE ? LEVEL_TILE_COLUMNS : LEVEL_STRIP_COLUMNS)
#define BLOCK_ROWS (TILE ? LEVEL_TILE_ROWS : LEVEL_STRIP_ROWS)
#define APRON ((RADIUS / LANES + 1) * LANES)
#define PITCH (APRON + BLOCK_COLUMNS + APRON)
// A job makes this many rows, which share most of what they read.
#define JOB_ROWS (TILE ? ROWS_AT_ONCE : BLOCK_ROWS)

#define EACH_ROW(row) FOR_UNROLLED (int row = 0; row < ROWS_AT_ONCE; row++)
#define EACH_COLUMN(x, first, end, step)                                                           \
    for (int x = (first) + get_local_id(0) * (step); x < (end); x += GROUP_X * (step))

INLINE lanes read_fixed(BYTES_PARAMS, int x, int y)
{
    global const uchar *first = bytes + clamp(y, 0, height - 1) * stride + x;
    return (WIDEN(*(global const lane_bytes *)first) << 7) - (short)(LEVEL_ONE / 2);
}

INLINE lanes multiply_by_tap(lanes samples, const short *taps,
                             int k){MULTIPLY_BY_TAP(samples, taps, k)}

// Each row is read when it is first needed, and so stays in a register.
INLINE void blur_down(BYTES_PARAMS, int x, int y, const short *taps, local short *out)
{
    lanes column[RADIUS + JOB_ROWS + RADIUS];
    FOR_UNROLLED (int i = 0; i < 2 * RADIUS; i++) {
        column[i] = read_fixed(BYTES, x, y - RADIUS + i);
    }
    FOR_UNROLLED (int first = 0; first < JOB_ROWS; first += ROWS_AT_ONCE) {
        lanes *centres = column + RADIUS + first, sums[ROWS_AT_ONCE];
        EACH_ROW (row) {
            centres[RADIUS + row] = read_fixed(BYTES, x, y + first + RADIUS + row);
            sums[row] = multiply_by_tap(centres[row], taps, 0);
        }
        FOR_UNROLLED (int k = 1; k <= RADIUS; k++) {
            EACH_ROW (row) {
                sums[row] += multiply_by_tap(centres[row - k] + centres[row + k], taps, k);
            }
        }
        EACH_ROW (row) {
            *(local lanes *)(out + (first + row) * PITCH) = sums[row] >> 1;
        }
    }
}

// Makes VECTORS_AT_ONCE.
INLINE void blur_across(local const short *first, const short *taps, int sign, global lanes *out)
{
    lanes sums[VECTORS_AT_ONCE];
    FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
        sums[i] = multiply_by_tap(((local const lanes *)first)[i], taps, 0);
    }
    FOR_UNROLLED (int turn = 0; turn < RADIUS; turn++) {
        const int k = tap_of_turn(turn, RADIUS);
        FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
            local const short *own = first + i * LANES;
            const lanes pairs = LOAD_BESIDE(local, own, -k) + LOAD_BESIDE(local, own, k);
            sums[i] += multiply_by_tap(pairs, taps, k);
        }
    }
    if (sign < 0) {
        FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
            out[i] = -(sums[i] >> 1);
        }
    } else {
        FOR_UNROLLED (int i = 0; i < VECTORS_AT_ONCE; i++) {
            out[i] = sums[i] >> 1;
        }
    }
}

// The taps have one extra bit.
KERNEL blur_level(BYTES_PARAMS, global const int *wide_taps, int sign, global short *samples,
                  int start, int samples_stride)
{
    local lanes storage[BLOCK_ROWS * PITCH / LANES];
    local short *block = (local short *)storage + APRON;
    short taps[RADIUS + 1];
    FOR_UNROLLED (int k = 0; k <= RADIUS; k++) {
        taps[k] = wide_taps[k];
    }
    const int left = get_group_id(0) * BLOCK_COLUMNS, top = get_group_id(1) * BLOCK_ROWS;
    const int rest = width - left, own = min(rest, BLOCK_COLUMNS);
    const int first = left ? -APRON : 0, end = min(rest, BLOCK_COLUMNS + RADIUS);

    for (int y = get_local_id(1) * JOB_ROWS; y < BLOCK_ROWS; y += GROUP_Y * JOB_ROWS) {
        EACH_COLUMN (x, first, end, LANES) {
            blur_down(BYTES, left + x, top + y, taps, block + y * PITCH + x);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (y, BLOCK_ROWS) {
        local short *row = block + y * PITCH;
        for (int x = left - RADIUS; x < 0; x++) {
            row[x] = row[0];
        }
        for (int x = rest; x < own + RADIUS; x++) {
            row[x] = row[rest - 1];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int y = get_local_id(1); y < min(BLOCK_ROWS, height - top); y += GROUP_Y) {
        global short *row = samples + start + (top + y) * samples_stride + left;
        const int step = VECTORS_AT_ONCE * LANES;
        EACH_COLUMN (x, 0, own, step) {
            fetch_soon(bytes + (top + y + BLOCK_ROWS + RADIUS) * stride + left + x);
            blur_across(block + y * PITCH + x, taps, sign, (global lanes *)(row + x));
            if (left + x == 0) {
                row[-1] = row[0];
            }
            if (x + step >= rest) {
                row[rest] = row[rest - 1];
            }
        }
    }
}
