// Makes a level, in the 16-bit arithmetic that lib/fixed.cl describes. The taps are an argument, so
// that levels of one RADIUS share a program.
#define NARROW_TILES

#include "lib/strip.cl"
#include "objects/level.cl"

#define BLOCK_COLUMNS (TILE ? LEVEL_TILE_COLUMNS : LEVEL_STRIP_COLUMNS)
#define BLOCK_ROWS (TILE ? LEVEL_TILE_ROWS : LEVEL_STRIP_ROWS)
#define APRON ((RADIUS + LANES - 1) / LANES * LANES)
#define PITCH (APRON + BLOCK_COLUMNS + APRON)
// A job makes this many rows, which share most of what they read.
#define JOB_ROWS (TILE ? 4 : BLOCK_ROWS)

#define EACH_ROW(row) FOR_UNROLLED (int row = 0; row < JOB_ROWS; row++)
#define EACH_COLUMN(x, first, end)                                                                 \
    for (int x = (first) + get_local_id(0) * LANES; x < (end); x += GROUP_X * LANES)

INLINE lanes read_fixed(BYTES_PARAMS, int x, int y)
{
    global const uchar *first = bytes + clamp(y, 0, height - 1) * stride + x;
    return (WIDEN(*(global const lane_bytes *)first) << 7) - (short)(LEVEL_ONE / 2);
}

INLINE void blur_down(BYTES_PARAMS, int x, int y, const short *taps, local short *out)
{
    lanes column[RADIUS + JOB_ROWS + RADIUS];
    FOR_UNROLLED (int i = 0; i < RADIUS + JOB_ROWS + RADIUS; i++) {
        column[i] = read_fixed(BYTES, x, y - RADIUS + i);
    }
    EACH_ROW (row) {
        const lanes *centre = column + RADIUS + row;
        lanes sum = multiply_fixed(*centre, taps[0]);
        FOR_UNROLLED (int k = 1; k <= RADIUS; k++) {
            sum += multiply_fixed(centre[-k] + centre[k], taps[k]);
        }
        *(local lanes *)(out + row * PITCH) = sum >> 1;
    }
}

INLINE lanes blur_across(local const short *first, const short *taps)
{
    lanes sum = multiply_fixed(*(local const lanes *)first, taps[0]);
    FOR_UNROLLED (int k = 1; k <= RADIUS; k++) {
        sum += multiply_fixed(LOAD_UNALIGNED(local, first - k) + LOAD_UNALIGNED(local, first + k),
                              taps[k]);
    }
    return sum >> 1;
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
        EACH_COLUMN (x, first, end) {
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
        EACH_COLUMN (x, 0, own) {
            fetch_soon(bytes + (top + y + BLOCK_ROWS + RADIUS) * stride + left + x);
            *(global lanes *)(row + x) = blur_across(block + y * PITCH + x, taps) * (short)sign;
            if (left + x == 0) {
                row[-1] = row[0];
            }
            if (x + LANES >= rest) {
                row[rest] = row[rest - 1];
            }
        }
    }
}
