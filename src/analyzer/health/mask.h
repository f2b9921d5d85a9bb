// The parts of a picture that are not the scene: black borders, privacy masks and lost rows.
#pragma once

#include "model/scene.h"

// Marks the cells in patches of black, or of one level with no noise at all.
void mask_find(const struct scene *scene, bool blank[SCENE_CELLS]);
// Marks the cells of `blank` that still have the level that they have in `learned`, and their
// neighbours.
void mask_hide(const struct scene *learned, const bool blank[SCENE_CELLS],
               const struct scene *scene, bool hidden[SCENE_CELLS]);
// Whether the frame is truncated: it ends in rows of a single level that are not part of `blank`.
bool mask_is_cut_short(const struct scene *scene, const bool blank[SCENE_CELLS]);
