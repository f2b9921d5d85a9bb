// Draws what was found in a frame on its plane, as a JPEG.
//
// Capturing is a copy, cheap enough for the frame loop; rendering may then run on another thread.
// Calls on one annotator must not overlap.
#pragma once

#include "base/error.h"
#include "model/frame.h"
#include "model/report.h"
#include "render/canvas.h"

enum overlay {
    OVERLAY_EDGES = 1 << 0,
    OVERLAY_BLOBS = 1 << 1,
    OVERLAY_KEYPOINTS = 1 << 2,
    OVERLAY_OBJECTS = 1 << 3,
    OVERLAY_MOTION = 1 << 4, // the mask and the tracks
    OVERLAY_LINES = 1 << 5,
    OVERLAY_ZONES = 1 << 6,
    OVERLAY_ANSWERS = 1 << 7, // the marks of analyzers that have no overlay of their own
    OVERLAY_LEGEND = 1 << 8,  // the counts and the states
    OVERLAY_ALL = (1 << 9) - 1,
    // What lies under them, if the annotator is `detailed`.
    PICTURE_COLOUR = 1 << 9, // the frame, in place of its plane
    PICTURE_FULL_SIZE = 1 << 10,
    // A part of OVERLAY_MOTION: the tracks, without the mask that would hide them.
    OVERLAY_MOVERS = 1 << 11,
    // The states that are on, and what has been counted. It suits a recording, which starts at 0.
    OVERLAY_TOTALS = 1 << 12,
};

// The overlay with a name such as "edges", or 0. The name need not be terminated.
unsigned overlay_find(const char *name, size_t length);

// The annotator owns the bytes, until it renders again.
struct annotation {
    const uint8_t *jpeg;
    size_t size;
};

struct annotator;

// Plans all the memory for frames of one size. The picture is reduced by a whole factor until no
// side is longer than `max_side`; FRAME_MAX_SIDE keeps any frame's size. `schema` must outlive it.
// If it is `detailed`, its reports must have colour.
struct annotator *annotator_open(const struct schema *schema, int width, int height, int max_side,
                                 bool detailed, struct error *error);
// Takes NULL.
void annotator_close(struct annotator *annotator);

// Copies what is to be drawn. False if the report was not inspected, or has another size.
bool annotator_capture(struct annotator *annotator, const struct report *report);
// Draws the last capture with a set of overlays.
bool annotator_render(struct annotator *annotator, unsigned overlays, struct annotation *annotation,
                      struct error *error);
// The same, but on a frame as its source gave it, and not as a JPEG. The annotator owns the canvas,
// until it draws again.
const struct canvas *annotator_draw_on(struct annotator *annotator,
                                       const struct source_frame *source, unsigned overlays,
                                       struct error *error);
