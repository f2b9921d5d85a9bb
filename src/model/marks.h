// What analyzers ask to have drawn on a frame's picture. They say what and where, and the annotator
// decides how, at whatever size the picture has.
#pragma once

#include "base/util.h"

#include <stdint.h>

enum {
    MAX_MARKS = 512,
    MARK_TEXT_SIZE = 72,
};

enum mark_shape {
    MARK_BOX,      // between two corners, with its text above it
    MARK_LINE,     // between two ends, with its text at the second
    MARK_TRIPWIRE, // a line, with an arrow to its right and its text at the arrow's tip
    MARK_ZONE,     // gives a zone's outline its colour, and adds its text to the zone's name
};

// The overlay that shows it. The page always asks for the first.
enum mark_layer { MARKS_ANSWERS, MARKS_MOTION, MARKS_LINES, MARKS_ZONES };

// In shares of the frame's width and height, from its top left.
struct mark_point {
    float x, y;
};

struct mark {
    enum mark_shape shape;
    enum mark_layer layer;
    struct mark_point from, to;
    int zone;        // of a MARK_ZONE: an index into the schema's zones
    uint32_t colour; // 0xRRGGBB, or 0 for that of its layer
    char text[MARK_TEXT_SIZE];

    // An event's picture shows only the marks that belong to it. These two say which those are.
    const char *subject; // the configured name of the line or other item that it is about, or NULL
    uint64_t track;      // the number of the mover, as in an event's field `track`; or 0
};

struct marks {
    int count;
    struct mark items[MAX_MARKS];
};

// These leave a mark out if the list is full. The second gives it its text.
void marks_add(struct marks *marks, struct mark mark);
void marks_add_text(struct marks *marks, struct mark mark, const char *format, ...) PRINTF_LIKE(3);
