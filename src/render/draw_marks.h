// Draws the shapes that analyzers ask for.
#pragma once

#include "model/marks.h"
#include "render/canvas.h"

// With the pen of the mark's layer. A MARK_ZONE is left to whoever draws the zones.
void draw_mark(const struct canvas *canvas, struct pen pen, const struct mark *mark);
