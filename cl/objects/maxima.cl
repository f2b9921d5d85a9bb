// Marks the pixels of each level at which R has a maximum. A work-group takes MAXIMA_COLUMNS by
// MAXIMA_ROWS of them. It first works out R there and one pixel further, so its row 0 and column 0
// lie outside.
#define CALLS_NO_VECTOR_BUILTINS
#define NARROW_TILES

#include "lib/strip.cl"
#include "objects/level.cl"

#define BLOCK_ROWS (MAXIMA_ROWS + 2)
#define PITCH (MAXIMA_COLUMNS + LANES)

// Writes R for one vector of the block, whose first pixel is (x, y). Returns each lane's highest.
INLINE lanes find_responses(LEVEL_PARAMS, int x, int y, local short *out)
{
    global const short *row = samples + y * level.stride + x;
    lanes above = LOAD_UNALIGNED(global, row - level.stride);
    lanes own = LOAD_UNALIGNED(global, row), highest = SHRT_MIN;
    FOR_UNROLLED (int j = 0; j < BLOCK_ROWS; j++) {
        const lanes sides = LOAD_UNALIGNED(global, row - 1) + LOAD_UNALIGNED(global, row + 1);
        row += level.stride;
        const lanes below = LOAD_UNALIGNED(global, row);
        const lanes response = (own << 2) - sides - (above + below);
        *(local lanes *)(out + j * PITCH) = response;
        highest = lanes_max(highest, response);
        above = own;
        own = below;
    }
    return highest;
}

// What lies just outside the level is no rival to its neighbours.
INLINE void blank_outside(struct spot_level level, int x, int y, local short *out)
{
    if (y < 0) {
        *(local lanes *)out = SHRT_MIN;
    }
    if (level.height - y < BLOCK_ROWS) {
        *(local lanes *)(out + (level.height - y) * PITCH) = SHRT_MIN;
    }
    for (int j = 0; x < 0 && j < BLOCK_ROWS; j++) {
        out[j * PITCH] = SHRT_MIN;
    }
    for (int j = 0; (uint)(level.width - x) < LANES && j < BLOCK_ROWS; j++) {
        out[j * PITCH + level.width - x] = SHRT_MIN;
    }
}

// `maxima` has a bit for each of MAXIMA_ROWS rows, the top one lowest. This keeps those in which R
// passes `floor` and its eight neighbours. Of equal neighbours, the first has it.
INLINE lanes find_maxima(local const short *responses, short floor, lanes maxima)
{
    lanes centre_above = 0, highest_above = 0, to_reach = 0;
    FOR_UNROLLED (int j = 0; j < BLOCK_ROWS; j++) {
        local const short *row = responses + j * PITCH;
        const lanes left = *(local const lanes *)row, centre = LOAD_BESIDE(local, row, 1);
        const lanes right = LOAD_BESIDE(local, row, 2);
        const lanes highest = lanes_max(lanes_max(left, right), centre);
        if (j >= 2) {
            const short others = ~(1 << (j - 2));
            maxima = centre_above < lanes_max(to_reach, highest) ? maxima & others : maxima;
        }
        to_reach = lanes_max(lanes_max(lanes_max(left, highest_above), floor) + (short)1, right);
        centre_above = centre;
        highest_above = highest;
    }
    return maxima;
}

KERNEL mark_maxima(LEVELS_PARAMS, global short *maxima)
{
    local lanes storage[(BLOCK_ROWS + 1) * PITCH / LANES];
    local short *responses = (local short *)storage, *highest = responses + BLOCK_ROWS * PITCH;
    const struct spot_level level = levels[get_group_id(1)];
    global const short *samples = all_samples + level.start;
    const int across = (level.maxima_stride + MAXIMA_COLUMNS - 1) / MAXIMA_COLUMNS;
    const int band = (int)get_group_id(0) / across, top = band * MAXIMA_ROWS;
    const int left = (int)get_group_id(0) % across * MAXIMA_COLUMNS;
    // The launch is as long as the largest level needs.
    const int columns =
        top < level.height ? min(level.maxima_stride - left, (int)MAXIMA_COLUMNS) : 0;

    FOR_EACH_JOB (v, columns ? columns / LANES + 1 : 0) {
        const int x = left + v * LANES;
        if (x % LEVEL_ALIGNMENT == 0) {
            global const short *later = samples + top * level.stride + x + 2 * LEVEL_ALIGNMENT;
            FOR_UNROLLED (int j = 0; j < BLOCK_ROWS; j++) {
                fetch_soon(later + j * level.stride);
            }
        }
        ((local lanes *)highest)[v] = find_responses(LEVEL, x - 1, top - 1, responses + v * LANES);
        blank_outside(level, x - 1, top - 1, responses + v * LANES);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const short floor = noises[get_group_id(1)].floor;
    global lanes *out =
        (global lanes *)(maxima + level.maxima_start + band * level.maxima_stride + left);
    FOR_EACH_JOB (v, columns / LANES) {
        lanes found = 0;
        // In most places nothing passes the floor.
        if (any_lane_set(LOAD_UNALIGNED(local, highest + v * LANES + 1) > floor)) {
            const ushort rows = (1 << min(level.height - top, (int)MAXIMA_ROWS)) - 1;
            const lanes inside = lane_numbers() < (short)(level.width - left - v * LANES);
            found = find_maxima(responses + v * LANES, floor, inside & (short)rows);
        }
        out[v] = found;
    }
}
