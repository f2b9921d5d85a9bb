// The blob pyramid and its search, in tiles.
#include "lib/pyramid.cl"
#include "lib/tile_blur.cl"

#define TILE_QUADS (TILE_WIDTH / 4)
#define DOWN_QUADS (TILE_QUADS + 2 * QUADS(RADIUS))

// Makes level 1: the plane's blur, at even pixels only.
KERNEL blobs_first_tile(PLANE_PARAMS, PYRAMID_PARAMS)
{
    local short4 down[TILE_HEIGHT / 2 * DOWN_QUADS];
    const struct level next = level_at(1, width, height);
    FOR_EACH_TILE_ROW (top, TILE_HEIGHT, height) {
        const int2 tile = (int2)(get_group_id(0) * TILE_WIDTH, top);
        blur_plane_down(PLANE, tile, DOWN_QUADS, TILE_HEIGHT, 2, down);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_JOB (job, TILE_QUADS / 2 * TILE_HEIGHT / 2) {
            const int q = job % (TILE_QUADS / 2);
            const int row = job / (TILE_QUADS / 2);
            const int2 at = tile / 2 + (int2)(4 * q, row);
            if (at.x < next.width && at.y < next.height) {
                *(global short4 *)(levels + place_in(next, at.x, at.y)) =
                    blur_across(down + row * DOWN_QUADS + 2 * q, 2);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The stored quad nearest to (x, y). x is a multiple of 4.
INLINE short4 level_read_quad(global const short *levels, struct level level, int x, int y)
{
    return *(global const short4 *)(levels + place_in(level, clamp(x, 0, level.width - 1) & ~3,
                                                      clamp(y, 0, level.height - 1)));
}

// Makes a part of a level's layer and of the next level: `size` quads and rows from `corner`.
INLINE void blur_level(PYRAMID_PARAMS, struct level level, int2 corner, int2 size,
                       local short4 *down)
{
    const struct level next = next_level(level);
    const int down_quads = size.x + 2 * QUADS(RADIUS);
    FOR_EACH_JOB (job, down_quads * ((size.y + RUN - 1) / RUN)) {
        const int q = job % down_quads;
        const int x = corner.x + 4 * (q - QUADS(RADIUS));
        const int top = job / down_quads * RUN;
        short4 blurred[RUN];
        BLUR_DOWN(blurred, 1, row, level_read_quad(levels, level, x, corner.y + top + row));
        FOR_TAPS (int j = 0; j < RUN; j++) {
            REPLICATE_QUAD(blurred[j], x, level.width);
            down[(top + j) * down_quads + q] = blurred[j];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (job, size.x * size.y) {
        const int q = job % size.x;
        const int row = job / size.x;
        const int2 at = corner + (int2)(4 * q, row);
        if (at.x < level.width && at.y < level.height) {
            const int place = place_in(level, at.x, at.y);
            const short4 sharp = *(global const short4 *)(levels + place);
            const short4 blurred = blur_across(down + row * down_quads + q, 1);
            *(global short4 *)(layers + place) = blurred - sharp;
            if (at.y % 2 == 0) {
                *(global short2 *)(levels + place_in(next, at.x / 2, at.y / 2)) = blurred.even;
            }
        }
    }
}

KERNEL blobs_level_tile(PYRAMID_PARAMS, int width, int height, int number)
{
    local short4 down[TILE_HEIGHT * DOWN_QUADS];
    const struct level level = level_at(number, width, height);
    FOR_EACH_TILE_ROW (top, TILE_HEIGHT, level.height) {
        blur_level(PYRAMID, level, (int2)(get_group_id(0) * TILE_WIDTH, top),
                   (int2)(TILE_QUADS, TILE_HEIGHT), down);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The levels that fit in local memory whole cost less than their launches, so one group does all.
KERNEL blobs_top_tile(PYRAMID_PARAMS, int width, int height, int first, int last)
{
    local short4 down[TOP_QUADS];
    for (int number = first; number <= last; number++) {
        const struct level level = level_at(number, width, height);
        blur_level(PYRAMID, level, (int2)0, (int2)(QUADS(level.width), level.height), down);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

// The pixels of a quad that pass the threshold and beat their eight neighbours, a bit for each.
INLINE uint find_candidates(global const short *quad, int stride, short threshold)
{
    int4 highest[2] = {(int4)SHRT_MIN, (int4)SHRT_MIN};
    int4 lowest[2] = {(int4)SHRT_MAX, (int4)SHRT_MAX};
    FOR_UNROLLED (int k = 0; k < 9; k++) {
        global const short *row = quad + (k / 3 - 1) * stride;
        const int4 middle = convert_int4(*(global const short4 *)row);
        const int4 other = k % 3 == 0   ? (int4)(row[-1], middle.xyz)
                           : k % 3 == 2 ? (int4)(middle.yzw, row[4])
                                        : middle;
        if (k != 4) {
            highest[k > 4] = max(highest[k > 4], other);
            lowest[k > 4] = min(lowest[k > 4], other);
        }
    }
    const int4 values = convert_int4(*(global const short4 *)quad);
    const int4 bits = IS_PEAK(values, highest, lowest, threshold) & (int4)(1, 2, 4, 8);
    return bits.x | bits.y | bits.z | bits.w;
}

// A work-item searches one quad, counting through the whole pyramid.
KERNEL blobs_search_tile(SEARCH_PARAMS, AREA_PARAMS)
{
    const int place = PYRAMID_START + 4 * launch_place();
    struct scale_levels scale;
    first_scale(&scale, width, height);
    while (scale.number <= scales && place >= scale.coarser.offset) {
        next_scale(&scale);
    }
    const struct level level = scale.own;
    const int left = (place - level.offset) % level.stride;
    const int y = (place - level.offset) / level.stride;
    if (scale.number > scales || y == 0 || y >= level.height - 1) {
        return;
    }
    if (left + 3 < from_x >> scale.number || left > to_x >> scale.number ||
        y < from_y >> scale.number || y > to_y >> scale.number) {
        return;
    }
    for (uint bits = find_candidates(layers + place, level.stride, threshold); bits;) {
        const int x = left + take_bit(&bits);
        if (x > 0 && x < level.width - 1 && is_blob(PLANE, PYRAMID, &scale, x, y)) {
            count_blob(SEARCH, &scale, x, y);
        }
    }
}
