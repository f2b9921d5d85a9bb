// The start of a recording, read ahead. Motion learns its background from it before the first frame
// is measured, so that nothing in those frames is lost to the count.
#pragma once

#include "camera/input.h"
#include "pipeline/pipeline.h"

enum { LEAD_IN_MAX_FRAMES = 320 };

// A zeroed one holds nothing.
struct lead_in {
    uint8_t *frames; // one after another; NULL once they have all been given out
    size_t frame_bytes, frame_stride;
    double times[LEAD_IN_MAX_FRAMES];
    int count, next;
    // What the source said after the last of them. SOURCE_FRAME if it had more.
    enum source_status ending;
    struct error ending_error;
};

// Reads the first few seconds of an input that has its layout, or as many as there is room for.
bool lead_in_read(struct lead_in *lead_in, struct input *input, struct error *error);
// Shows them to motion, which measures each `every`th frame, and rewinds the pipeline. It does
// nothing if there are too few.
bool lead_in_teach(const struct lead_in *lead_in, struct pipeline *pipeline, int every,
                   struct error *error);
// Whether it has frames, or the source's last word, still to give.
bool lead_in_is_pending(const struct lead_in *lead_in);
// Gives the next of those, as source_read() would have.
enum source_status lead_in_next(struct lead_in *lead_in, uint8_t *staging, struct frame *frame,
                                struct error *error);
// Leaves it holding nothing.
void lead_in_free(struct lead_in *lead_in);
