// A copy of all that can be drawn of an inspected frame, so that the frame loop can move on.
#pragma once

#include "model/motion.h"
#include "model/report.h"
#include "render/layers.h"

// The pixels that are moving.
struct motion_mask {
    int width, height;
    uint8_t pixels[MOTION_MAX_SIDE][MOTION_MAX_SIDE];
};

// The angle is NAN if it has none.
struct detection {
    float x, y, size, angle;
};

// What one layer's metric has found.
struct findings {
    bool measured;
    size_t count;
    struct detection *detections;
    size_t kept; // fewer than `count` if the detections ran out
};

struct inspection {
    const struct schema *schema;
    int width, height;

    uint8_t *plane, *edges;
    uint8_t *colour[3]; // NULL unless it is planned with colour
    struct detection *detections;
    size_t detection_capacity;
    struct findings findings[LAYER_COUNT];
    struct motion_mask *motion; // NULL if motion is not enabled
    struct marks *marks;
    double *values; // of the schema
};

// Plans the memory for frames of one size. Sets arena->failed if there is too little.
void inspection_plan(struct inspection *inspection, const struct schema *schema, int width,
                     int height, bool colour, struct arena *arena);
// False if the report was not inspected, or has another size.
bool inspection_copy(struct inspection *inspection, const struct report *report);
