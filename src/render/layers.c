#include "render/layers.h"

static const struct {
    const char *name;
    struct pen pen;
} layers[LAYER_COUNT] = {
    [LAYER_EDGES] = {"edges", {0x22d3ee, 1}},         [LAYER_BLOBS] = {"blobs", {0xffc833, 1}},
    [LAYER_KEYPOINTS] = {"keypoints", {0xff6bd6, 1}}, [LAYER_OBJECTS] = {"objects", {0x3dff6e, 2}},
    [LAYER_MOTION] = {"motion", {0xff5c26, 2}},       [LAYER_LINES] = {"lines", {0xfff04d, 2}},
    [LAYER_ZONES] = {"zones", {0x6cb2ff, 2}},         [LAYER_ANSWERS] = {"answers", {0xb690ff, 2}},
    [LAYER_LEGEND] = {"legend", {0xb8c0c8, 1}},
};

const char *layer_name(enum layer layer)
{
    return layers[layer].name;
}

uint32_t layer_colour(enum layer layer)
{
    return layers[layer].pen.colour;
}

struct pen layer_pen(const struct canvas *canvas, enum layer layer)
{
    struct pen pen = layers[layer].pen;
    pen.width *= (1 + canvas->zoom) / 2.0F;
    return pen;
}

enum layer layer_of_mark(const struct mark *mark)
{
    static const enum layer mark_layers[] = {
        [MARKS_ANSWERS] = LAYER_ANSWERS,
        [MARKS_MOTION] = LAYER_MOTION,
        [MARKS_LINES] = LAYER_LINES,
        [MARKS_ZONES] = LAYER_ZONES,
    };
    return mark_layers[mark->layer];
}
