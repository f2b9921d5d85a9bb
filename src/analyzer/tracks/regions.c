#include "analyzer/tracks/regions.h"

#include "analyzer/tracks/box.h"

#include <string.h>

static struct region_size find_size(const struct zone_shape *zone, int width, int height)
{
    struct region_size size = {width, height, .top = height};
    for (int y = 0; y < height; y++) {
        bool inside[MOTION_MAX_SIDE];
        zone_fill_row(zone, width, height, y, inside);
        for (int x = 0; x < width; x++) {
            size.pixels += inside[x];
        }
        if (memchr(inside, true, width)) {
            size.top = MIN(size.top, y);
            size.bottom = y + 1;
        }
    }
    return size;
}

static int count_pixels(const struct zone_shape *zone, const struct region_size *size,
                        const struct motion *motion)
{
    int count = 0;
    for (int y = size->top; y < size->bottom; y++) {
        const uint8_t *row = motion->mask + y * motion->stride;
        const uint8_t *first = memchr(row, UINT8_MAX, motion->width);
        if (first) {
            const uint8_t *last = memrchr(row, UINT8_MAX, motion->width);
            bool inside[MOTION_MAX_SIDE];
            zone_fill_row(zone, motion->width, motion->height, y, inside);
            for (ptrdiff_t x = first - row; x <= last - row; x++) {
                count += row[x] & inside[x];
            }
        }
    }
    return count;
}

// A mover is where its centre is.
static int count_movers(const struct zone_shape *zone, const struct motion *motion)
{
    int count = 0;
    for (int i = 0; i < motion->mover_count; i++) {
        const struct vector centre = box_centre(motion->movers[i]);
        bool inside[MOTION_MAX_SIDE];
        zone_fill_row(zone, motion->width, motion->height,
                      CLAMP((int)centre.y, 0, motion->height - 1), inside);
        count += inside[CLAMP((int)centre.x, 0, motion->width - 1)];
    }
    return count;
}

void region_measure(const struct zone_shape *zone, struct region_size *size,
                    const struct motion *motion, double *values)
{
    if (size->width != motion->width || size->height != motion->height) {
        *size = find_size(zone, motion->width, motion->height);
    }
    values[MOTION_SHARE] = NAN;
    if (size->pixels > 0) {
        values[MOTION_SHARE] = (double)count_pixels(zone, size, motion) / size->pixels;
    }
    values[MOTION_TRACKS] = count_movers(zone, motion);
}

static void find_watched(struct watched_pixels *watched, const struct schema *schema, int width,
                         int height)
{
    watched->width = width;
    watched->height = height;
    for (int y = 0; y < height; y++) {
        memset(watched->kept[y], UINT8_MAX, width);
        for (int zone = 0; zone < schema->zone_count; zone++) {
            if (!schema->zones[zone].ignores_motion) {
                continue;
            }
            bool inside[MOTION_MAX_SIDE];
            zone_fill_row(schema->zones[zone].shape, width, height, y, inside);
            for (int x = 0; x < width; x++) {
                if (inside[x]) {
                    watched->kept[y][x] = 0;
                }
            }
        }
    }
}

void region_leave_out(struct watched_pixels *watched, const struct schema *schema,
                      struct motion *motion)
{
    if (watched->width != motion->width || watched->height != motion->height) {
        find_watched(watched, schema, motion->width, motion->height);
    }
    for (int y = 0; y < watched->height; y++) {
        uint8_t *row = motion->mask + y * motion->stride;
        if (!memchr(row, UINT8_MAX, watched->width)) {
            continue;
        }
        for (int x = 0; x < watched->width; x++) {
            row[x] &= watched->kept[y][x];
        }
    }
}

bool region_is_watched(const struct watched_pixels *watched, float x, float y)
{
    const int column = CLAMP((int)x, 0, watched->width - 1);
    const int row = CLAMP((int)y, 0, watched->height - 1);
    return watched->kept[row][column] != 0;
}
