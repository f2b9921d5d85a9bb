// Whether there is too little or too much light to see by.
#pragma once

#include "model/scene.h"

// The levels of a scene's cells, without masks, and without the top and bottom rows, where
// cameras write the time.
struct light {
    int highlight, shadow;
    float above[UINT8_MAX + 1]; // the share of the cells that reach each grey level
};

void light_measure(struct light *light, const struct scene *scene, const bool hidden[SCENE_CELLS]);

// `usual` is the light in which the scene was learned, or NULL. `was` is the previous answer, for
// hysteresis.
bool light_is_dark(const struct light *light, const struct light *usual, bool was);
bool light_is_overexposed(const struct light *light, const struct light *usual, bool was);
// There is a picture, but with too little contrast for thresholds that were set in the usual light.
bool light_is_dim(const struct light *light, const struct light *usual, bool was);
// Whether one of a camera's first frames may not have its final exposure. `previous` may be NULL.
bool light_is_settling(const struct scene *scene, const struct scene *previous);
// Whether they differ less than day and night do.
bool light_is_like(const struct light *a, const struct light *b);

// Whether a scene of more than 8 bits uses only a narrow part of its range, far above black, as a
// thermal picture does.
bool light_is_narrow(const struct scene *scene);
// Spreads such a scene over the grey levels.
void light_stretch(struct scene *scene);
