#include "model/scene.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

enum { WIDTH_PER_LAG = 1000 }; // the lag grows by one pixel for each this many of the frame's width

int scene_lag(int width, int height)
{
    return MIN(1 + width / WIDTH_PER_LAG, height / 2);
}

// These run on every frame, so their loops are shaped for the compiler to vectorise.

static uint16_t distance(uint16_t a, uint16_t b)
{
    // As signed numbers, for which even SSE2 has a minimum and a maximum.
    const int16_t x = (int16_t)(a + INT16_MIN), y = (int16_t)(b + INT16_MIN);
    const int16_t high = x > y ? x : y, low = x > y ? y : x;
    return (uint16_t)(high - low);
}

float scene_difference(const struct scene *a, const struct scene *b)
{
    uint32_t sum = 0;
    for (int i = 0; i < SCENE_CELLS; i++) {
        sum += distance(a->cells[i], b->cells[i]);
    }
    return (float)sum / (SCENE_CELLS * SCENE_LEVEL);
}

static float mean_distance(const struct scene *scene, uint16_t from)
{
    uint32_t sum = 0;
    for (int i = 0; i < SCENE_CELLS; i++) {
        sum += distance(scene->cells[i], from);
    }
    return (float)sum / (SCENE_CELLS * SCENE_LEVEL);
}

float scene_mean(const struct scene *scene)
{
    return mean_distance(scene, 0);
}

float scene_spread(const struct scene *scene)
{
    return mean_distance(scene, (uint16_t)(scene_mean(scene) * SCENE_LEVEL));
}

static uint32_t pair_sum(const uint16_t *cells)
{
    uint32_t pair;
    memcpy(&pair, cells, sizeof pair);
    return (pair & UINT16_MAX) + (pair >> 16);
}

// The sum of the squared steps along a row of blocks of 2 x 2 cells, in grey levels.
static double block_steps(const uint16_t *upper)
{
    enum { BLOCKS = SCENE_COLUMNS / 2, PARTS = 4 }; // quarter levels, so that the sum fits 32 bits
    const uint16_t *lower = upper + SCENE_COLUMNS;
    int16_t blocks[BLOCKS + 1];
    for (int x = 0; x < BLOCKS; x++) {
        const uint32_t sum = pair_sum(upper + 2 * x) + pair_sum(lower + 2 * x);
        blocks[x] = (int16_t)(sum / (4 * SCENE_LEVEL / PARTS));
    }
    blocks[BLOCKS] = blocks[BLOCKS - 1];
    int32_t sum = 0;
    for (int x = 0; x < BLOCKS; x++) {
        const int16_t step = (int16_t)(blocks[x + 1] - blocks[x]);
        sum += step * step;
    }
    return (double)sum / (PARTS * PARTS);
}

double scene_lags_in_block(const struct scene *scene)
{
    return 2.0 * scene->width / SCENE_COLUMNS / scene_lag(scene->width, scene->height);
}

double scene_sharpness(const struct scene *scene)
{
    double fine = 0, coarse = 0;
    for (int i = 0; i < SCENE_TILES; i++) {
        fine += scene->detail[i] / SCENE_TILES;
    }
    for (int y = 0; y < SCENE_ROWS; y += 2) {
        coarse += block_steps(scene->cells + y * SCENE_COLUMNS) * 4 / SCENE_CELLS;
    }
    if (coarse > 0) {
        return scene_lags_in_block(scene) * sqrt(fmax(fine, 0) / coarse);
    }
    return NAN;
}
