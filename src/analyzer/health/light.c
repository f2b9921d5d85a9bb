#include "analyzer/health/light.h"

#include "base/util.h"

#include <math.h>

enum { CAPTION_ROWS = SCENE_ROWS / 8 };

// Grey levels.
enum {
    DARK_HIGHLIGHT = 28,
    DIM_HIGHLIGHT = 80,
    WHITE_SHADOW = 230,
    HOLD = 4, // by which those three give way

    BLACK = 8,
    VISIBLE = 20,
    LIT = 24,
    LIT_GROUND = 40,
    MIDDLING = 80,
    WHITE_GROUND = 200,
    WHITE = 245,

    EXPOSED_HIGHLIGHT = 120,

    NARROW_SPREAD = 4,
    STRETCHED_MEAN = 128,
    STRETCHED_SPREAD = 32,
};

// Shares of the cells.
static const float LAMPS = 0.005F, CAPTIONS = 0.08F, BRIGHTEST = 0.05F, NIGHTFALL = 0.3F;
static const float MOSTLY_WHITE = 0.6F, ALL_WHITE = 0.9F, HOLD_SHARE = 0.005F;

static const float DIM_EXPOSURE = 0.45F, STEADY_EXPOSURE = 0.03F;
static const float MOST_GAIN = 64; // leaves a sensor's noise at a few grey levels

void light_measure(struct light *light, const struct scene *scene, const bool hidden[SCENE_CELLS])
{
    // Neighbours often have one level, and would wait for each other's count.
    enum { PARTS = 4 };
    uint16_t counts[UINT8_MAX + 1][PARTS] = {0};
    for (int i = CAPTION_ROWS * SCENE_COLUMNS; i < (SCENE_ROWS - CAPTION_ROWS) * SCENE_COLUMNS;
         i += PARTS) {
#pragma GCC unroll 4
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

// A few bright points are the scene itself on a black ground, but only lamps in one that was lit.
bool light_is_dark(const struct light *light, const struct light *usual, bool was)
{
    if (light->highlight < DARK_HIGHLIGHT + was * HOLD || light->above[VISIBLE + was * HOLD] == 0) {
        return true;
    }
    const float most_lit = level_of(light, 0.5F) < BLACK + was ? CAPTIONS : LAMPS;
    return usual && level_of(usual, 0.5F) >= LIT_GROUND &&
           light->above[LIT] < most_lit + (was ? HOLD_SHARE : 0);
}

// Likewise for dark things on a white ground. A glare leaves more of them than night leaves lamps:
// it has washed the picture out once even what was middling is white.
bool light_is_overexposed(const struct light *light, const struct light *usual, bool was)
{
    if (light->shadow > WHITE_SHADOW - was * HOLD) {
        return true;
    }
    const float white = light->above[WHITE - was * HOLD];
    return usual && level_of(usual, 0.5F) < WHITE_GROUND && white > MOSTLY_WHITE &&
           white > fminf(ALL_WHITE, usual->above[MIDDLING] + 2 * HOLD_SHARE);
}

bool light_is_dim(const struct light *light, const struct light *usual, bool was)
{
    if (!usual) {
        return light->highlight < DIM_HIGHLIGHT + was * HOLD ||
               light->above[(DIM_HIGHLIGHT + was * HOLD) / 2] == 0;
    }
    const int bright = level_of(light, BRIGHTEST) - was * HOLD;
    return level_of(usual, 0.5F) >= LIT_GROUND &&
           (float)bright < DIM_EXPOSURE * (float)level_of(usual, BRIGHTEST) &&
           (float)level_of(light, 0.5F) <
               DIM_EXPOSURE * (float)(level_of(usual, 0.5F) + was * HOLD);
}

bool light_is_settling(const struct scene *scene, const struct scene *previous)
{
    return scene->highlight < EXPOSED_HIGHLIGHT || scene->shadow > WHITE_SHADOW ||
           (previous &&
            fabsf(scene_mean(scene) - scene_mean(previous)) > STEADY_EXPOSURE * scene_mean(scene));
}

bool light_is_like(const struct light *a, const struct light *b)
{
    return fabsf(a->above[LIT_GROUND] - b->above[LIT_GROUND]) < NIGHTFALL;
}

bool light_is_narrow(const struct scene *scene)
{
    return scene->deep && scene->shadow >= VISIBLE && scene_spread(scene) < NARROW_SPREAD;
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
