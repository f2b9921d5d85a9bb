// Marks the pixels of each level at which R has a maximum.
#define NARROW_TILES

#include "lib/strip.cl"
#include "objects/level.cl"

// A bit for each of MAXIMA_ROWS rows, the top one lowest, in which R passes `floor` and its eight
// neighbours. Of equal neighbours, the first has it.
INLINE lanes find_maxima(LEVEL_PARAMS, int x, int top, short floor)
{
    const lanes none = SHRT_MIN, columns = (short)x + lane_numbers();
    const lanes most_left = columns > (short)0 ? ~none : none;
    const lanes most_right = columns < (short)(level.width - 1) ? ~none : none;
    // L, and R but for the row below: in the columns to the left, the lanes' own, and to the right.
    lanes above[3] = {0}, partial[3] = {0};
    lanes maxima = 0, centre_above = none, highest_above = none, to_reach = none;
    // The rows before the band only fill these, and their bits are shifted out.
    for (int y = top - 3; y <= top + MAXIMA_ROWS; y++) {
        global const short *next = level_row(LEVEL, y + 1) + x;
        fetch_soon(next + 2 * LEVEL_ALIGNMENT);
        lanes below[5], r[3];
        FOR_UNROLLED (int i = 0; i < 5; i++) {
            below[i] = LOAD_UNALIGNED(global, next + i - 2);
        }
        FOR_UNROLLED (int i = 0; i < 3; i++) {
            r[i] = partial[i] - below[i + 1];
            partial[i] = (below[i + 1] << 2) - (below[i] + below[i + 2] + above[i]);
            above[i] = below[i + 1];
        }
        const lanes left = lanes_min(r[0], most_left), right = lanes_min(r[2], most_right);
        const lanes most = (short)((uint)y < level.height ? SHRT_MAX : SHRT_MIN);
        const lanes highest = lanes_min(lanes_max(lanes_max(left, right), r[1]), most);
        const lanes reached = centre_above >= lanes_max(to_reach, highest);
        maxima = AS(lanes, AS(ulanes, maxima) >> 1) | (reached & (short)0x8000);
        to_reach = lanes_max(lanes_max(lanes_max(left, highest_above), floor) + (short)1, right);
        centre_above = r[1];
        highest_above = highest;
    }
    const ushort rows = (1 << min(level.height - top, (int)MAXIMA_ROWS)) - 1;
    return columns < (short)level.width ? maxima & (short)rows : (short)0;
}

// A tile's work-item takes one vector of a band of rows, and a strip takes the band.
KERNEL mark_maxima(LEVELS_PARAMS, global short *maxima)
{
    const struct spot_level level = levels[get_group_id(1)];
    const int share = TILE ? LANES : level.maxima_stride, first = launch_place() * share;
    const int top = first / level.maxima_stride * MAXIMA_ROWS, left = first % level.maxima_stride;
    for (int i = 0; i < share && top < level.height; i += LANES) {
        *(global lanes *)(maxima + level.maxima_start + first + i) = find_maxima(
            level, all_samples + level.start, left + i, top, noises[get_group_id(1)].floor);
    }
}
