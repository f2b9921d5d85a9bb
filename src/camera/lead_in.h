// The first seconds of a recording, read ahead. Motion learns its background from them before the
// first frame is measured, so that whatever moves in those frames is counted too.
#pragma once

#include "camera/input.h"
#include "pipeline/pipeline.h"

enum { LEAD_IN_MAX_FRAMES = 320 };

// The files that follow an input, in a recording that is split into several.
struct later_parts {
    char *const *paths;
    int count;
};

// A zeroed one holds nothing.
struct lead_in {
    uint8_t *frames; // one after another; NULL once they have all been given out
    size_t frame_bytes, frame_stride;
    double times[LEAD_IN_MAX_FRAMES];
    int count;
    int own_count; // those of the input itself; the others are from later parts, and only teach
    int next;      // the one to give out
    // The source's status after the last of its frames. SOURCE_FRAME if it had more.
    enum source_status ending;
    struct error ending_error;
};

// Reads the first few seconds of an input that has its layout, or as many as there is room for.
// If the input is shorter than that, it looks into the later parts too.
bool lead_in_read(struct lead_in *lead_in, struct input *input, struct later_parts later,
                  struct error *error);
// Lets motion learn its background from the frames, and rewinds the pipeline. Motion measures one
// frame in `every`. It does nothing if there are too few frames.
bool lead_in_teach(const struct lead_in *lead_in, struct pipeline *pipeline, int every,
                   struct error *error);
// Whether it still has frames to deliver, or the status with which the source ended.
bool lead_in_is_pending(const struct lead_in *lead_in);
// Gives the next of those, as source_read() would have.
enum source_status lead_in_next(struct lead_in *lead_in, uint8_t *staging, struct frame *frame,
                                struct error *error);
// Leaves it holding nothing.
void lead_in_free(struct lead_in *lead_in);
