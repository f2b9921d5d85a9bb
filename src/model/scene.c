#include "model/scene.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

int scene_lag(int width, int height)
{
    return MIN(1 + width / 1000, height / 2);
}

// These run on every frame, so their loops are shaped for the compiler to vectorise.

static uint16_t distance(uint16_t a, uint16_t b)
{
    const uint16_t high = a > b ? a : b, low = a > b ? b : a;
    return high - low;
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

float scene_share_above(const struct scene *scene, int level)
{
    const uint16_t limit = (uint16_t)(CLAMP(level, 0, UINT8_MAX) * SCENE_LEVEL);
    uint16_t count = 0;
    for (int i = 0; i < SCENE_CELLS; i++) {
        count += scene->cells[i] > limit;
    }
    return (float)count / SCENE_CELLS;
}

double scene_sharpness(const struct scene *scene)
{
    double fine = 0;
    for (int i = 0; i < SCENE_TILES; i++) {
        fine += scene->detail[i] / SCENE_TILES;
    }
    enum { STEP = SCENE_LEVEL / 4 }; // quarter levels, so that a row's sum fits 32 bits
    double coarse = 0;
    for (int y = 0; y < SCENE_ROWS; y++) {
        const uint16_t *row = scene->cells + y * SCENE_COLUMNS;
        uint16_t right[SCENE_COLUMNS];
        memcpy(right, row + 1, sizeof right - sizeof *right);
        right[SCENE_COLUMNS - 1] = row[SCENE_COLUMNS - 1];
        int32_t sum = 0;
        for (int x = 0; x < SCENE_COLUMNS; x++) {
            const int16_t difference = (int16_t)(right[x] / STEP - row[x] / STEP);
            sum += difference * difference;
        }
        coarse += sum;
    }
    coarse /= 16.0 * SCENE_CELLS;
    const double lags_in_cell =
        (double)scene->width / SCENE_COLUMNS / scene_lag(scene->width, scene->height);
    return coarse > 0 ? lags_in_cell * sqrt(fmax(fine, 0) / coarse) : NAN;
}
