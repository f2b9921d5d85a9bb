// Smooth lines, rings and labels on packed RGB pixels. Whatever falls outside is clipped.
#pragma once

#include <stdint.h>

// Colours are 0xRRGGBB. Pixel centres are at whole numbers.
struct canvas {
    uint8_t *pixels;
    int width, height;
    int zoom; // of labels
};

enum { CANVAS_BLACK = 0x101418, CANVAS_WHITE = 0xffffff };

struct pen {
    uint32_t colour;
    float width;
};

// Also chooses the zoom that suits that size. The pixels must have room for it.
void canvas_set_size(struct canvas *canvas, int width, int height);

void canvas_blend(const struct canvas *canvas, int x, int y, uint32_t colour, float opacity);
void canvas_line(const struct canvas *canvas, struct pen pen, float x0, float y0, float x1,
                 float y1);
void canvas_ring(const struct canvas *canvas, struct pen pen, float x, float y, float radius);

// A label is one line of text on a plate, placed by its top left corner.
int canvas_label_width(const struct canvas *canvas, const char *string);
int canvas_label_height(const struct canvas *canvas);
void canvas_label(const struct canvas *canvas, int x, int y, const char *string, uint32_t ink,
                  uint32_t plate);
