// The layers that are drawn over a picture, and the pen of each.
#pragma once

#include "model/marks.h"
#include "render/canvas.h"

// From the bottom to the top. The bits of `enum overlay` have the same order.
enum layer {
    LAYER_EDGES,
    LAYER_BLOBS,
    LAYER_KEYPOINTS,
    LAYER_OBJECTS,
    LAYER_MOTION,
    LAYER_LINES,
    LAYER_ZONES,
    LAYER_ANSWERS,
    LAYER_LEGEND,
    LAYER_COUNT,
};

// For a layer of detections, it is the name of their metric.
const char *layer_name(enum layer layer);
uint32_t layer_colour(enum layer layer);
// Its width suits the canvas.
struct pen layer_pen(const struct canvas *canvas, enum layer layer);
enum layer layer_of_mark(const struct mark *mark);
