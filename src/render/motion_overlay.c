#include "render/motion_overlay.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LABEL_INK = 0x101418 };

static const float MASK_OPACITY = 0.4F;
// In pixels, at a zoom of 1.
static const float ARROW_LENGTH = 24, ARROW_HEAD = 6;

void motion_overlay_capture(struct motion_overlay *overlay, const struct motion *motion)
{
    overlay->width = motion->width;
    overlay->height = motion->height;
    for (int y = 0; y < motion->height; y++) {
        memcpy(overlay->mask[y], motion->mask + y * motion->stride, motion->width);
    }
    memcpy(overlay->movers, motion->movers, sizeof overlay->movers);
    overlay->mover_count = motion->mover_count;
    overlay->lines = *motion->lines;
}

static void draw_mask(const struct motion_overlay *overlay, const struct canvas *canvas,
                      uint32_t colour)
{
    for (int y = 0; y < canvas->height; y++) {
        const uint8_t *row = overlay->mask[y * overlay->height / canvas->height];
        for (int x = 0; x < canvas->width; x++) {
            if (row[x * overlay->width / canvas->width]) {
                canvas_blend(canvas, x, y, colour, MASK_OPACITY);
            }
        }
    }
}

static void draw_box(const struct motion_overlay *overlay, const struct canvas *canvas,
                     struct pen pen, struct box box)
{
    const float across = (float)canvas->width / overlay->width;
    const float down = (float)canvas->height / overlay->height;
    const float left = box.left * across - 0.5F, right = box.right * across - 0.5F;
    const float top = box.top * down - 0.5F, bottom = box.bottom * down - 0.5F;
    canvas_line(canvas, pen, left, top, right, top);
    canvas_line(canvas, pen, right, top, right, bottom);
    canvas_line(canvas, pen, right, bottom, left, bottom);
    canvas_line(canvas, pen, left, bottom, left, top);
}

// An arrow from the middle points inwards, and the label stands beyond its tip.
static void draw_line(const struct canvas *canvas, struct pen pen, const struct line_settings *line)
{
    const int right = canvas->width - 1, bottom = canvas->height - 1;
    const float x0 = line->from.items[0] * right, y0 = line->from.items[1] * bottom;
    const float x1 = line->to.items[0] * right, y1 = line->to.items[1] * bottom;
    canvas_line(canvas, pen, x0, y0, x1, y1);

    const float angle = atan2f(y1 - y0, x1 - x0), in_x = -sinf(angle), in_y = cosf(angle);
    const float length = ARROW_LENGTH * canvas->zoom, head = ARROW_HEAD * canvas->zoom;
    const float x = (x0 + x1) / 2 + length * in_x, y = (y0 + y1) / 2 + length * in_y;
    canvas_line(canvas, pen, (x0 + x1) / 2, (y0 + y1) / 2, x, y);
    canvas_line(canvas, pen, x, y, x - head * (in_x + in_y), y - head * (in_y - in_x));
    canvas_line(canvas, pen, x, y, x - head * (in_x - in_y), y - head * (in_y + in_x));

    char label[OPTION_NAME_SIZE + sizeof " in"];
    snprintf(label, sizeof label, "%s in", line->name);
    const int width = canvas_label_width(canvas, label), height = canvas_label_height(canvas);
    const int left = (int)(x + (in_x * (width + head) - width) / 2);
    const int top = (int)(y + (in_y * (height + head) - height) / 2);
    canvas_label(canvas, MAX(MIN(left, canvas->width - width), 0),
                 MAX(MIN(top, canvas->height - height), 0), label, LABEL_INK, pen.colour);
}

void motion_overlay_draw(const struct motion_overlay *overlay, const struct canvas *canvas,
                         struct pen pen)
{
    draw_mask(overlay, canvas, pen.colour);
    for (int i = 0; i < overlay->mover_count; i++) {
        draw_box(overlay, canvas, pen, overlay->movers[i]);
    }
}

void motion_overlay_draw_lines(const struct motion_overlay *overlay, const struct canvas *canvas,
                               struct pen pen)
{
    for (int i = 0; i < overlay->lines.count; i++) {
        draw_line(canvas, pen, &overlay->lines.items[i]);
    }
}
