// A plane's scene in plain C, a pixel at a time.
#pragma once

#include "model/scene.h"

void plain_scene(const uint8_t *pixels, int width, int height, struct scene *scene);
