#include "render/draw_marks.h"

#include <math.h>

// In pixels, at a zoom of 1.
static const float ARROW_LENGTH = 24;
static const float ARROW_HEAD = 6;

// In the canvas's pixels.
struct canvas_point {
    float x, y;
};

// A point on the frame's border is kept on the outermost pixels, so that a line there shows.
static struct canvas_point place(const struct canvas *canvas, struct mark_point point)
{
    const float x = point.x * (float)canvas->width - 0.5F;
    const float y = point.y * (float)canvas->height - 0.5F;
    return (struct canvas_point){fminf(fmaxf(x, 0), (float)canvas->width - 1),
                                 fminf(fmaxf(y, 0), (float)canvas->height - 1)};
}

// Moves the text inwards if it would leave the picture.
static void draw_text(const struct canvas *canvas, struct pen pen, const char *text, float left,
                      float top)
{
    if (!text[0]) {
        return;
    }
    const int x = MIN((int)left, canvas->width - canvas_label_width(canvas, text));
    const int y = MIN((int)top, canvas->height - canvas_label_height(canvas));
    canvas_label(canvas, MAX(x, 0), MAX(y, 0), text, CANVAS_BLACK, pen.colour);
}

static void draw_box(const struct canvas *canvas, struct pen pen, struct canvas_point from,
                     struct canvas_point to, const char *text)
{
    canvas_line(canvas, pen, from.x, from.y, to.x, from.y);
    canvas_line(canvas, pen, to.x, from.y, to.x, to.y);
    canvas_line(canvas, pen, to.x, to.y, from.x, to.y);
    canvas_line(canvas, pen, from.x, to.y, from.x, from.y);
    draw_text(canvas, pen, text, fminf(from.x, to.x),
              fminf(from.y, to.y) - (float)canvas_label_height(canvas));
}

// From the middle of a line to the right of someone who walks along it, with the text beyond it.
static void draw_arrow(const struct canvas *canvas, struct pen pen, struct canvas_point from,
                       struct canvas_point to, const char *text)
{
    const float angle = atan2f(to.y - from.y, to.x - from.x);
    const struct canvas_point way = {-sinf(angle), cosf(angle)};
    const float length = ARROW_LENGTH * (float)canvas->zoom;
    const float head = ARROW_HEAD * (float)canvas->zoom;
    const struct canvas_point middle = {(from.x + to.x) / 2, (from.y + to.y) / 2};
    const struct canvas_point tip = {middle.x + length * way.x, middle.y + length * way.y};
    canvas_line(canvas, pen, middle.x, middle.y, tip.x, tip.y);
    canvas_line(canvas, pen, tip.x, tip.y, tip.x - head * (way.x + way.y),
                tip.y - head * (way.y - way.x));
    canvas_line(canvas, pen, tip.x, tip.y, tip.x - head * (way.x - way.y),
                tip.y - head * (way.y + way.x));

    const float width = (float)canvas_label_width(canvas, text);
    const float height = (float)canvas_label_height(canvas);
    draw_text(canvas, pen, text, tip.x + (way.x * (width + head) - width) / 2,
              tip.y + (way.y * (height + head) - height) / 2);
}

static void draw_mark(const struct canvas *canvas, struct pen pen, const struct mark *mark)
{
    if (mark->colour != 0) {
        pen.colour = mark->colour;
    }
    const struct canvas_point from = place(canvas, mark->from);
    const struct canvas_point to = place(canvas, mark->to);
    switch (mark->shape) {
    case MARK_BOX:
        draw_box(canvas, pen, from, to, mark->text);
        break;
    case MARK_LINE:
        canvas_line(canvas, pen, from.x, from.y, to.x, to.y);
        draw_text(canvas, pen, mark->text, to.x, to.y);
        break;
    case MARK_TRIPWIRE:
        canvas_line(canvas, pen, from.x, from.y, to.x, to.y);
        draw_arrow(canvas, pen, from, to, mark->text);
        break;
    case MARK_ZONE:
        break;
    }
}

void draw_marks(const struct canvas *canvas, const struct marks *marks, enum layer layer)
{
    for (int i = 0; i < marks->count; i++) {
        if (layer_of_mark(&marks->items[i]) == layer) {
            draw_mark(canvas, layer_pen(canvas, layer), &marks->items[i]);
        }
    }
}
