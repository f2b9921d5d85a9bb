#include "metric/plain/scene.h"

#include "base/util.h"

enum { STEEPEST = 181 }; // grey levels; its square just fits in a signed 16-bit number

static int start_of(int part, int parts, int side)
{
    return part * side / parts;
}

static int end_of(int part, int parts, int side)
{
    return MAX(start_of(part + 1, parts, side), start_of(part, parts, side) + 1);
}

static uint16_t cell_mean(const uint8_t *pixels, int width, int height, int column, int row)
{
    uint64_t sum = 0, area = 0;
    for (int y = start_of(row, SCENE_ROWS, height); y < end_of(row, SCENE_ROWS, height);
         y += scene_lag(width, height)) {
        for (int x = start_of(column, SCENE_COLUMNS, width);
             x < end_of(column, SCENE_COLUMNS, width); x++) {
            sum += pixels[y * width + x];
            area++;
        }
    }
    return (uint16_t)((sum * ((1 << 24) / MAX(area, 1)) + 0x8000) >> 16);
}

static float tile_detail(const uint8_t *pixels, int tile, struct scene *scene)
{
    const int width = scene->width, height = scene->height, lag = scene_lag(width, height);
    enum { ROWS = SCENE_DETAIL_ROWS, ROWS_IN_TILE = ROWS / SCENE_TILE_ROWS };
    const int column = tile % SCENE_TILE_COLUMNS, top = tile / SCENE_TILE_COLUMNS * ROWS_IN_TILE;
    int sum = 0, count = 0;
    for (int row = top; row < top + ROWS_IN_TILE; row++) {
        const int y = (start_of(row, ROWS, height) + end_of(row, ROWS, height) - lag) / 2;
        const uint8_t *upper = pixels + CLAMP(y, 0, height - 1 - lag) * width;
        const uint8_t *lower = upper + lag * width;
        for (int x = start_of(column, SCENE_TILE_COLUMNS, width);
             x < end_of(column, SCENE_TILE_COLUMNS, width) && x + lag < width; x++) {
            const int a = upper[x], b = upper[x + lag], c = lower[x], d = lower[x + lag];
            sum += CLAMP(b - a, -STEEPEST, STEEPEST) * CLAMP(d - c, -STEEPEST, STEEPEST);
            count++;
            scene->highlight = MAX(scene->highlight, MIN(MIN(a, b), MIN(c, d)));
            scene->shadow = MIN(scene->shadow, MAX(MAX(a, b), MAX(c, d)));
        }
    }
    return (float)sum / (float)count;
}

void plain_scene(const uint8_t *pixels, int width, int height, struct scene *scene)
{
    *scene = (struct scene){.width = width, .height = height, .shadow = UINT8_MAX};
    for (int i = 0; i < SCENE_CELLS; i++) {
        scene->cells[i] = cell_mean(pixels, width, height, i % SCENE_COLUMNS, i / SCENE_COLUMNS);
    }
    for (int i = 0; i < SCENE_TILES; i++) {
        scene->detail[i] = tile_detail(pixels, i, scene);
    }
}
