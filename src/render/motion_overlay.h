// Draws the motion mask, a box around each track, and the lines with the way that counts as in.
#pragma once

#include "model/motion.h"
#include "render/canvas.h"

// A copy of what is drawn.
struct motion_overlay {
    int width, height;
    uint8_t mask[MOTION_MAX_SIDE][MOTION_MAX_SIDE];
    struct box movers[MAX_TRACKS];
    int mover_count;
    struct line_list lines;
};

void motion_overlay_capture(struct motion_overlay *overlay, const struct motion *motion);
void motion_overlay_draw(const struct motion_overlay *overlay, const struct canvas *canvas,
                         struct pen pen);
void motion_overlay_draw_lines(const struct motion_overlay *overlay, const struct canvas *canvas,
                               struct pen pen);
