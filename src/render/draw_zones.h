// Draws the zones' outlines and names.
#pragma once

#include "model/marks.h"
#include "model/schema.h"
#include "render/canvas.h"

enum zone_choice { ALL_ZONES, MARKED_ZONES };

// Each MARK_ZONE among the marks gives its zone a colour and some text.
void draw_zones(const struct canvas *canvas, const struct schema *schema, const struct marks *marks,
                enum zone_choice choice);
