#include "render/canvas.h"

#include "base/util.h"
#include "render/font.h"

#include <math.h>
#include <string.h>

static const float PLATE_OPACITY = 0.85F;

enum { LABEL_MARGIN = 2 };

// Labels grow by one step of zoom for each ZOOM_STEP pixels of canvas, ZOOM_LEAD pixels early.
enum {
    ZOOM_STEP = 640,
    ZOOM_LEAD = 200,
};

void canvas_set_size(struct canvas *canvas, int width, int height)
{
    canvas->width = width;
    canvas->height = height;
    canvas->zoom = MAX((MIN(width, 2 * height) + ZOOM_LEAD) / ZOOM_STEP, 1);
}

void canvas_blend(const struct canvas *canvas, int x, int y, uint32_t colour, float opacity)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height || opacity <= 0) {
        return;
    }
    const int weight = (int)(MIN(opacity, 1) * 256);
    uint8_t *pixel = canvas->pixels + ((size_t)y * canvas->width + x) * 3;
    for (int i = 0; i < 3; i++) {
        const int target = (int)(colour >> (16 - 8 * i) & 0xff);
        pixel[i] = (target * weight + pixel[i] * (256 - weight)) >> 8;
    }
}

// How far from the middle of a stroke its soft border ends.
static float reach(struct pen pen)
{
    return (pen.width + 1) / 2;
}

void canvas_line(const struct canvas *canvas, struct pen pen, float x0, float y0, float x1,
                 float y1)
{
    // Steps along u, the longer axis, and covers the stroke's width along the other, v.
    const bool steep = fabsf(y1 - y0) > fabsf(x1 - x0);
    float u0 = x0, u1 = x1;
    float v0 = y0, v1 = y1;
    if (steep) {
        u0 = y0;
        u1 = y1;
        v0 = x0;
        v1 = x1;
    }
    const float slope = u1 == u0 ? 0 : (v1 - v0) / (u1 - u0);
    const float stretch = sqrtf(1 + slope * slope);
    for (int u = (int)roundf(MIN(u0, u1)); u <= (int)roundf(MAX(u0, u1)); u++) {
        const float middle = v0 + (u - u0) * slope;
        const float half = reach(pen) * stretch;
        for (int v = (int)ceilf(middle - half); v <= (int)floorf(middle + half); v++) {
            const float opacity = reach(pen) - fabsf(v - middle) / stretch;
            if (steep) {
                canvas_blend(canvas, v, u, pen.colour, opacity);
            } else {
                canvas_blend(canvas, u, v, pen.colour, opacity);
            }
        }
    }
}

void canvas_ring(const struct canvas *canvas, struct pen pen, float x, float y, float radius)
{
    const float outer = radius + reach(pen), inner = MAX(radius - reach(pen), 0);
    for (int row = (int)ceilf(y - outer); row <= (int)floorf(y + outer); row++) {
        const float rise = (row - y) * (row - y);
        const float half = sqrtf(MAX(outer * outer - rise, 0));
        const float hole = sqrtf(MAX(inner * inner - rise, 0));
        for (int column = (int)ceilf(x - half); column <= (int)floorf(x + half); column++) {
            if (fabsf(column - x) < hole) {
                column = MAX(column, (int)ceilf(x + hole));
            }
            const float distance = sqrtf((column - x) * (column - x) + rise);
            canvas_blend(canvas, column, row, pen.colour, reach(pen) - fabsf(distance - radius));
        }
    }
}

static void fill(const struct canvas *canvas, int x, int y, int width, int height, uint32_t colour,
                 float opacity)
{
    for (int row = y; row < y + height; row++) {
        for (int column = x; column < x + width; column++) {
            canvas_blend(canvas, column, row, colour, opacity);
        }
    }
}

int canvas_label_width(const struct canvas *canvas, const char *string)
{
    return ((int)strlen(string) * FONT_WIDTH - 1 + 2 * LABEL_MARGIN) * canvas->zoom;
}

int canvas_label_height(const struct canvas *canvas)
{
    return (FONT_HEIGHT + LABEL_MARGIN + 1) * canvas->zoom;
}

void canvas_label(const struct canvas *canvas, int x, int y, const char *string, uint32_t ink,
                  uint32_t plate)
{
    const int zoom = canvas->zoom;
    fill(canvas, x, y, canvas_label_width(canvas, string), canvas_label_height(canvas), plate,
         PLATE_OPACITY);
    y += LABEL_MARGIN * zoom;
    for (x += LABEL_MARGIN * zoom; *string; string++, x += FONT_WIDTH * zoom) {
        for (int row = 0; row < FONT_HEIGHT; row++) {
            for (int column = 0; column < FONT_WIDTH; column++) {
                if (font_ink(*string, column, row)) {
                    fill(canvas, x + column * zoom, y + row * zoom, zoom, zoom, ink, 1);
                }
            }
        }
    }
}
