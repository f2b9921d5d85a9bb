// Makes a level, by adding VARIANCE quarters of a pixel squared to the blur of the level before it
// or, if FROM_BYTES, of the plane, which it INVERTS if objects are dark. The mean of each two
// neighbours adds one quarter, and such means of means soon make a Gaussian. They need no products,
// which an Arm core is slow at.
#define CALLS_NO_VECTOR_BUILTINS
#define NARROW_TILES

#include "lib/strip.cl"
#include "objects/level.cl"

// A step takes means twice, so that the picture stays in place: its taps are 1, 2, 1. For an odd
// VARIANCE, the last step goes only half way.
#define STEPS ((VARIANCE + 1) / 2)
#define IS_HALF(step) (2 * (step) + 1 == VARIANCE)

#define BLOCK_COLUMNS (TILE ? LEVEL_TILE_COLUMNS : LEVEL_STRIP_COLUMNS)
#define BLOCK_ROWS (TILE ? LEVEL_TILE_ROWS : LEVEL_STRIP_ROWS)
#define APRON ((STEPS + LANES - 1) / LANES * LANES)
#define PITCH (APRON + BLOCK_COLUMNS + APRON + LANES)

// A job takes as much as fits in registers, since its ends are work that its neighbours repeat.
#define JOB_ROWS (TILE ? 8 : BLOCK_ROWS)
#define JOB_COLUMNS (TILE ? 16 : LANES == 8 ? LEVEL_PIECE / 2 : LEVEL_PIECE)
#define JOB_VECTORS (JOB_COLUMNS / LANES)

#if FROM_BYTES
typedef uchar source_sample;
#else
typedef short source_sample;
#endif

INLINE lanes read_source(global const source_sample *first)
{
#if FROM_BYTES
    const lane_bytes bytes = *(global const lane_bytes *)first;
    return WIDEN(INVERTS ? ~bytes : bytes) << LEVEL_BITS;
#else
    return *(global const lanes *)first;
#endif
}

// Each step moves the rows up by one, and spoils two more at the end. The compiler drops the work
// on those.
INLINE void blur_down(lanes *rows, local short *out)
{
    FOR_UNROLLED (int step = 0; step < STEPS; step++) {
        lanes above = lanes_mean(rows[0], rows[1]);
        FOR_UNROLLED (int i = 0; i < JOB_ROWS + 2 * (STEPS - 1); i++) {
            const lanes below = lanes_mean(rows[i + 1], rows[i + 2]);
            const lanes blurred = lanes_mean(above, below);
            rows[i] = IS_HALF(step) ? lanes_mean(blurred, rows[i + 1]) : blurred;
            above = below;
        }
    }
    FOR_UNROLLED (int i = 0; i < JOB_ROWS; i++) {
        *(local lanes *)(out + i * PITCH) = rows[i];
    }
}

// Each step likewise moves the samples left by one.
INLINE void blur_across(local const short *first, global lanes *out)
{
    enum { COUNT = JOB_VECTORS + (2 * STEPS + LANES - 1) / LANES };
    lanes samples[COUNT];
    FOR_UNROLLED (int i = 0; i < COUNT; i++) {
        samples[i] = LOAD_UNALIGNED(local, first - STEPS + i * LANES);
    }
    FOR_UNROLLED (int step = 0; step < STEPS; step++) {
        lanes centres[COUNT], means[COUNT];
        FOR_UNROLLED (int i = 0; i < COUNT; i++) {
            centres[i] = next_lanes(samples[i], samples[min(i + 1, COUNT - 1)]);
            means[i] = lanes_mean(samples[i], centres[i]);
        }
        FOR_UNROLLED (int i = 0; i < COUNT; i++) {
            const lanes blurred =
                lanes_mean(means[i], next_lanes(means[i], means[min(i + 1, COUNT - 1)]));
            samples[i] = IS_HALF(step) ? lanes_mean(blurred, centres[i]) : blurred;
        }
    }
    FOR_UNROLLED (int i = 0; i < JOB_VECTORS; i++) {
        out[i] = samples[i];
    }
}

KERNEL blur_level(global const source_sample *all_source, int width, int height, int source_stride,
                  int source_start, global short *samples, int start, int stride)
{
    local lanes storage[BLOCK_ROWS * PITCH / LANES];
    local short *block = (local short *)storage + APRON;
    const int left = get_group_id(0) * BLOCK_COLUMNS, top = get_group_id(1) * BLOCK_ROWS;
    global const source_sample *source = all_source + source_start + left;
    const int rest = width - left, own = min(rest, BLOCK_COLUMNS);
    const int first = left ? -APRON : 0, end = min(rest, BLOCK_COLUMNS + STEPS);

    for (int y = get_local_id(1) * JOB_ROWS; y < BLOCK_ROWS; y += GROUP_Y * JOB_ROWS) {
        for (int x = first + get_local_id(0) * LANES; x < end; x += GROUP_X * LANES) {
            lanes rows[STEPS + JOB_ROWS + STEPS];
            FOR_UNROLLED (int i = 0; i < STEPS + JOB_ROWS + STEPS; i++) {
                const int row = clamp(top + y - STEPS + i, 0, height - 1);
                rows[i] = read_source(source + row * source_stride + x);
            }
            blur_down(rows, block + y * PITCH + x);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_EACH_JOB (y, BLOCK_ROWS) {
        local short *row = block + y * PITCH;
        for (int x = left - STEPS; x < 0; x++) {
            row[x] = row[0];
        }
        for (int x = rest; x < own + STEPS; x++) {
            row[x] = row[rest - 1];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The level's border repeats its first and last rows and columns.
    const int rows = min(BLOCK_ROWS, height - top);
    const int above = top == 0, below = top + rows == height;
    const uint across = BLOCK_COLUMNS / JOB_COLUMNS;
    FOR_EACH_JOB (job, across * (above + rows + below)) {
        const int x = job % across * JOB_COLUMNS, y = job / across - above;
        if (x >= own) {
            continue;
        }
        global short *row = samples + start + (top + y) * stride + left;
        global const source_sample *later = source + (top + y + BLOCK_ROWS + STEPS) * source_stride;
        FOR_UNROLLED (int i = 0; i < JOB_COLUMNS; i += CACHE_LINE / sizeof *source) {
            fetch_soon(later + x + i);
        }
        blur_across(block + clamp(y, 0, rows - 1) * PITCH + x, (global lanes *)(row + x));
        if (left + x == 0) {
            row[-1] = row[0];
        }
        if (x + JOB_COLUMNS >= rest) {
            row[rest] = row[rest - 1];
        }
    }
}
