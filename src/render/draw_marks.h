// Draws the shapes that analyzers ask for.
#pragma once

#include "render/layers.h"

// Draws those of one layer. A MARK_ZONE is left to draw_zones().
void draw_marks(const struct canvas *canvas, const struct marks *marks, enum layer layer);
