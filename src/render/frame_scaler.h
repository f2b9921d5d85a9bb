// Draws a frame on a canvas in its own colours, from whatever layout it came in.
#pragma once

#include "model/framing.h"
#include "render/canvas.h"

// The canvas gets the part that `framing` measures, the right way up. It must be no larger than
// that.
void frame_scale(const uint8_t *data, const struct layout *layout, const struct framing *framing,
                 const struct canvas *canvas);
