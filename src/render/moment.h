// A copy of a frame and of what was found in it, from which pictures of its events are drawn while
// the frame loop moves on.
#pragma once

#include "model/report.h"

struct moment {
    const struct schema *schema;
    uint8_t *data; // the frame, as its source gave it
    size_t capacity;
    struct layout layout;
    struct framing framing;
    double *values;        // of the schema
    struct marks *marks;   // the analyzers'
    struct marks *objects; // a box around each, if the frame was inspected
};

// The memory costs nothing until it is used. Sets arena->failed if there is too little.
void moment_plan(struct moment *moment, const struct schema *schema, size_t frame_bytes,
                 struct arena *arena);
// False if the report has not kept its frame, or that is larger than was planned.
bool moment_copy(struct moment *moment, const struct report *report);
