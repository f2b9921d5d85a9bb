// The blob pyramid and its search, in tiles.
#define PLANE_STEP 2

#include "lib/pyramid.cl"
#include "lib/tile_blur.cl"

// Makes level 1: the plane's blur, at even pixels only.
KERNEL blobs_first_tile(PLANE_PARAMS, PYRAMID_PARAMS)
{
    local short8 down[TILE_VECTORS];
    const struct level next = level_at(1, width, height);
    FOR_EACH_TILE_ROW (top, BAND, next.height) {
        const int2 corner = TILE_CORNER(top), size = TILE_SIZE;
        blur_plane_down(down, corner, size, PLANE);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_PIECE (at, corner, size, width, next.height) {
            *(global short8 *)(levels + place_in(next, at.x >> 1, at.y)) =
                to_coarse(blur_piece_across(down, corner, size, at, 2).lo);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// Makes a tile of a level's layer, and of the next level.
INLINE void blur_level(PYRAMID_PARAMS, struct level level, int2 corner, int2 size,
                       local short8 *down)
{
    const struct level next = next_level(level);
    blur_samples_down(down, corner, size, levels + level.offset, level.width, level.height,
                      level.stride);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_PIECE (at, corner, size, level.width, level.height) {
        const int place = place_in(level, at.x, at.y);
        const short16 fine = blur_piece_across(down, corner, size, at, 1);
        const short16 sharp = *(global const short16 *)(levels + place);
        *(global short16 *)(layers + place) = fine - sharp - sharp;
        if ((at.y & 1) == 0) {
            *(global short8 *)(levels + place_in(next, at.x >> 1, at.y >> 1)) =
                to_coarse(fine.even);
        }
    }
}

KERNEL blobs_level_tile(PYRAMID_PARAMS, int width, int height, int number)
{
    local short8 down[TILE_VECTORS];
    const struct level level = level_at(number, width, height);
    FOR_EACH_TILE_ROW (top, BAND, level.height) {
        blur_level(PYRAMID, level, TILE_CORNER(top), TILE_SIZE, down);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The levels that fit in local memory whole cost less than their launches, so one group does all.
KERNEL blobs_top_tile(PYRAMID_PARAMS, int width, int height, int first, int last)
{
    local short8 down[TOP_SAMPLES / 8];
    for (int number = first; number <= last; number++) {
        const struct level level = level_at(number, width, height);
        const int2 whole = {(level.width + TILE_PIECE - 1) & -TILE_PIECE, level.height};
        blur_level(PYRAMID, level, (int2)0, whole, down);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

// The left and right neighbours of eight samples, which start at `first`.
INLINE short8 left_of(global const short *first)
{
    const short8 own = *(global const short8 *)first;
    return (short8)(first[-1], own.s0123, own.s456);
}

INLINE short8 right_of(global const short *first)
{
    const short8 own = *(global const short8 *)first;
    return (short8)(own.s123, own.s4567, first[8]);
}

// The `extreme`, min or max, of each of those samples and its two neighbours, and of `other`.
#define OF_FOUR(extreme, first, other)                                                             \
    extreme(extreme(left_of(first), right_of(first)),                                              \
            extreme(*(global const short8 *)(first), other))

// The pixels, in `count` rows of eight from `first`, that pass the threshold and beat their eight
// neighbours: a byte for each column, with a bit for each row. Each row is read three times, since
// Mesa 25.0 has too few registers to carry it from turn to turn.
INLINE uint2 find_candidates(global const short *first, int stride, int count, short threshold)
{
    short8 found = 0;
    for (int j = 0; j < count; j++, first += stride) {
        const short8 own = *(global const short8 *)first;
        const short8 left = left_of(first), right = right_of(first);
        global const short *over = first - stride, *under = first + stride;
        found += (short)(1 << j) & IS_PEAK(own, OF_FOUR(max, over, left),
                                           OF_FOUR(max, under, right), OF_FOUR(min, over, left),
                                           OF_FOUR(min, under, right), threshold);
    }
    return as_uint2(convert_uchar8(found));
}

// A work-item searches SEARCH_COLUMNS by SEARCH_ROWS samples, counting through the whole pyramid.
KERNEL blobs_search_tile(SEARCH_PARAMS, AREA_PARAMS)
{
    uint job = launch_place();
    struct scale_levels scale;
    first_scale(&scale, width, height);
    while (scale.number <= scales && job >= search_jobs(scale.own, SEARCH_ROWS)) {
        job -= search_jobs(scale.own, SEARCH_ROWS);
        next_scale(&scale);
    }
    const struct level level = scale.own;
    const uint columns = (level.width + SEARCH_COLUMNS - 1) / SEARCH_COLUMNS;
    const int left = job % columns * SEARCH_COLUMNS, top = job / columns * SEARCH_ROWS;
    const int first = max(max(top, 1), from_y >> scale.number);
    const int end = min(min(top + SEARCH_ROWS, level.height - 1), (to_y >> scale.number) + 1);
    if (scale.number > scales || first >= end || left + SEARCH_COLUMNS <= from_x >> scale.number ||
        left > to_x >> scale.number) {
        return;
    }
    uint2 found = find_candidates(layers + place_in(level, left, first), level.stride, end - first,
                                  threshold);
    while (found.x | found.y) {
        const bool low = found.x != 0;
        uint bits = low ? found.x : found.y;
        const int bit = take_bit(&bits) + (low ? 0 : 32);
        found = low ? (uint2)(bits, found.y) : (uint2)(0, bits);
        const int x = left + (bit >> 3), y = first + (bit & 7);
        if (x > 0 && x < level.width - 1 && is_blob(PLANE, PYRAMID, &scale, x, y)) {
            count_blob(SEARCH, &scale, x, y);
        }
    }
}
