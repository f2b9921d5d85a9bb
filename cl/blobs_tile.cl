// The blob pyramid and its search, in tiles.
#include "lib/pyramid.cl"
#include "lib/tile_blur.cl"

// A tile is TILE_WIDTH x TILE_HEIGHT pixels of the level that is read.
#define TILE_QUADS (TILE_WIDTH / 4)
#define DOWN_QUADS (TILE_QUADS + 2 * QUADS(RADIUS))

INLINE int2 this_tile(void)
{
    return (int2)(get_group_id(0) * TILE_WIDTH, get_group_id(1) * TILE_HEIGHT);
}

// Makes level 1: the plane's blur, at even pixels only.
KERNEL blobs_first_tile(PLANE_PARAMS, PYRAMID_PARAMS)
{
    local short4 down[TILE_HEIGHT / 2][DOWN_QUADS];
    const int2 tile = this_tile();
    const struct level next = level_at(1, width, height);
    FOR_EACH_JOB (job, DOWN_QUADS * TILE_HEIGHT / RUN) {
        const int q = job % DOWN_QUADS;
        const int top = job / DOWN_QUADS * RUN;
        int4 column[RUN - 1 + 2 * RADIUS];
        FOR_TAPS (int j = 0; j < RUN - 1 + 2 * RADIUS; j++) {
            column[j] = plane_read_fixed(PLANE, tile.x + 4 * (q - QUADS(RADIUS)),
                                         tile.y + top + j - RADIUS);
        }
        FOR_TAPS (int j = 0; j < RUN; j += 2) {
            down[(top + j) / 2][q] = blur_down(column + RADIUS + j);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (job, TILE_QUADS / 2 * TILE_HEIGHT / 2) {
        const int q = job % (TILE_QUADS / 2);
        const int row = job / (TILE_QUADS / 2);
        const int2 at = tile / 2 + (int2)(4 * q, row);
        if (at.x < next.width && at.y < next.height) {
            *(global short4 *)(levels + place_in(next, at.x, at.y)) =
                blur_across(&down[row][2 * q], 2);
        }
    }
}

// Four samples from any y and any x that is a multiple of 4.
INLINE short4 level_read4(global const short *levels, struct level level, int x, int y)
{
    global const short *row = levels + place_in(level, 0, clamp(y, 0, level.height - 1));
    if (x >= 0 && x + 4 <= level.width) {
        return *(global const short4 *)(row + x);
    }
    const int4 at = clamp(x + (int4)(0, 1, 2, 3), 0, level.width - 1);
    return (short4)(row[at.x], row[at.y], row[at.z], row[at.w]);
}

// Makes a level's layer, and the next level.
KERNEL blobs_level_tile(PYRAMID_PARAMS, int width, int height, int number)
{
    local short4 down[TILE_HEIGHT][DOWN_QUADS];
    const int2 tile = this_tile();
    const struct level level = level_at(number, width, height);
    const struct level next = next_level(level);
    FOR_EACH_JOB (job, DOWN_QUADS * TILE_HEIGHT / RUN) {
        const int q = job % DOWN_QUADS;
        const int top = job / DOWN_QUADS * RUN;
        int4 column[RUN + 2 * RADIUS];
        FOR_TAPS (int j = 0; j < RUN + 2 * RADIUS; j++) {
            column[j] = convert_int4(level_read4(levels, level, tile.x + 4 * (q - QUADS(RADIUS)),
                                                 tile.y + top + j - RADIUS));
        }
        FOR_TAPS (int j = 0; j < RUN; j++) {
            down[top + j][q] = blur_down(column + RADIUS + j);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_JOB (job, TILE_QUADS * TILE_HEIGHT) {
        const int2 at = tile + (int2)(job % TILE_QUADS * 4, job / TILE_QUADS);
        if (at.x < level.width && at.y < level.height) {
            const short4 blurred = blur_across(&down[job / TILE_QUADS][job % TILE_QUADS], 1);
            const int place = place_in(level, at.x, at.y);
            *(global short4 *)(layers + place) = blurred - *(global const short4 *)(levels + place);
            if (at.y % 2 == 0) {
                *(global short2 *)(levels + place_in(next, at.x / 2, at.y / 2)) = blurred.even;
            }
        }
    }
}

INLINE bool beats_neighbours(global const short *centre, int stride)
{
    const int sign = *centre > 0 ? 1 : -1;
    bool beats = true;
    for (int k = 0; k < 9; k++) {
        beats &= k == 4 || sign * centre[(k / 3 - 1) * stride + k % 3 - 1] < sign * *centre;
    }
    return beats;
}

// A work-item searches one quad, counting through the whole pyramid.
KERNEL blobs_search_tile(SEARCH_PARAMS)
{
    const int place = 4 * (get_group_id(0) * GROUP_SIZE + group_place());
    int scale = 1;
    struct level level = level_at(scale, width, height);
    for (; scale <= scales && place >= next_level(level).offset; scale++) {
        level = next_level(level);
    }
    const int left = (place - level.offset) % level.stride;
    const int y = (place - level.offset) / level.stride;
    if (scale > scales || y == 0 || y >= level.height - 1) {
        return;
    }
    for (int x = max(left, 1); x < min(left + 4, level.width - 1); x++) {
        global const short *centre = layers + place_in(level, x, y);
        if (abs(*centre) > threshold && beats_neighbours(centre, level.stride)) {
            confirm_blob(SEARCH, scale, x, y);
        }
    }
}
