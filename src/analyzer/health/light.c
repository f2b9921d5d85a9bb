#include "analyzer/health/light.h"

#include "analyzer/health/tuning.h"
#include "base/util.h"

#include <math.h>

void light_measure(struct light *light, const struct scene *scene, const bool hidden[SCENE_CELLS])
{
    enum { FIRST = CAPTION_ROWS * SCENE_COLUMNS, END = SCENE_CELLS - FIRST };
    // Neighbouring cells often have the same level. With separate counters, one increment does not
    // have to wait for the one before.
    enum { PARTS = 8 };
    uint16_t counts[UINT8_MAX + 1][PARTS] = {0};
    for (int i = FIRST; i < END; i += PARTS) {
#pragma GCC unroll 8
        for (int part = 0; part < PARTS; part++) {
            counts[scene->cells[i + part] / SCENE_LEVEL][part] += !hidden[i + part];
        }
    }
    int all = 0;
    for (int level = UINT8_MAX; level >= 0; level--) {
        for (int part = 0; part < PARTS; part++) {
            all += counts[level][part];
        }
        light->above[level] = (float)all;
    }
    for (int level = 0; level <= UINT8_MAX; level++) {
        light->above[level] /= (float)MAX(all, 1);
    }
    light->highlight = scene->highlight;
    light->shadow = scene->shadow;
}

// The level that a share of the cells reach.
static int level_of(const struct light *light, float share)
{
    int level = UINT8_MAX;
    while (level > 0 && light->above[level] <= share) {
        level--;
    }
    return level;
}

static int median_level(const struct light *light)
{
    return level_of(light, 0.5F);
}

// A picture that is black except for a few bright points is normal if the scene was learned on a
// black background. If the learned scene was lit, the points are only lamps, and it is dark.
bool light_is_dark(const struct light *light, const struct light *usual, bool was)
{
    const int slack = was ? LEVEL_HYSTERESIS : 0;
    if (light->highlight < DARK_HIGHLIGHT + slack || light->above[VISIBLE_LEVEL + slack] == 0) {
        return true;
    }
    if (!usual || median_level(usual) < LIT_GROUND) {
        return false;
    }
    const bool black =
        median_level(light) < BLACK_LEVEL || (was && median_level(light) == BLACK_LEVEL);
    float most_lit = black ? CAPTIONS_SHARE : LAMPS_SHARE;
    if (was) {
        most_lit += SHARE_HYSTERESIS;
    }
    return light->above[LIT_LEVEL] < most_lit;
}

// In the same way, a nearly white picture is normal if the scene was learned on a white background.
// Dark objects survive glare better than lights survive night, so the picture counts as overexposed
// once the parts that were mid-grey have turned white.
bool light_is_overexposed(const struct light *light, const struct light *usual, bool was)
{
    const int slack = was ? LEVEL_HYSTERESIS : 0;
    if (light->shadow > WHITE_SHADOW - slack) {
        return true;
    }
    if (!usual || median_level(usual) >= WHITE_GROUND) {
        return false;
    }
    const float white = light->above[WHITE_LEVEL - slack];
    const float middling = usual->above[MIDDLING_LEVEL] + 2 * SHARE_HYSTERESIS;
    return white > MOSTLY_WHITE && white > fminf(ALL_WHITE, middling);
}

bool light_is_dim(const struct light *light, const struct light *usual, bool was)
{
    const int slack = was ? LEVEL_HYSTERESIS : 0;
    if (!usual) {
        const int least = DIM_HIGHLIGHT + slack;
        return light->highlight < least || light->above[least / 2] == 0;
    }
    if (median_level(usual) < LIT_GROUND) {
        return false;
    }
    const int bright = level_of(light, BRIGHTEST_SHARE) - slack;
    return (float)bright < DIM_EXPOSURE * (float)level_of(usual, BRIGHTEST_SHARE) &&
           (float)median_level(light) < DIM_EXPOSURE * (float)(median_level(usual) + slack);
}

bool light_is_settling(const struct scene *scene, const struct scene *previous)
{
    return scene->highlight < EXPOSED_HIGHLIGHT || scene->shadow > WHITE_SHADOW ||
           (previous &&
            fabsf(scene_mean(scene) - scene_mean(previous)) > STEADY_EXPOSURE * scene_mean(scene));
}

bool light_is_like(const struct light *a, const struct light *b)
{
    return fabsf(a->above[LIT_GROUND] - b->above[LIT_GROUND]) < NIGHTFALL_SHARE;
}

bool light_is_narrow(const struct scene *scene)
{
    return scene->deep && scene->shadow >= VISIBLE_LEVEL && scene_spread(scene) < NARROW_SPREAD;
}

void light_stretch(struct scene *scene)
{
    const float mean = scene_mean(scene) * SCENE_LEVEL;
    const float gain = CLAMP(STRETCHED_SPREAD / (scene_spread(scene) + 1e-3F), 1, MOST_GAIN);
    scene->highlight = 0;
    scene->shadow = UINT8_MAX;
    for (int i = 0; i < SCENE_CELLS; i++) {
        const float level = STRETCHED_MEAN * SCENE_LEVEL + gain * ((float)scene->cells[i] - mean);
        scene->cells[i] = (uint16_t)CLAMP(level, 0, UINT8_MAX * SCENE_LEVEL);
        scene->highlight = MAX(scene->highlight, scene->cells[i] / SCENE_LEVEL);
        scene->shadow = MIN(scene->shadow, scene->cells[i] / SCENE_LEVEL);
    }
    for (int i = 0; i < SCENE_TILES; i++) {
        scene->detail[i] *= gain * gain;
    }
}
