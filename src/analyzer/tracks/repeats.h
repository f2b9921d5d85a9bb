// Keeps tracks through repeated pictures.
//
// A relay that loses frames sends the last picture again, and then jumps to the present. Until that
// jump, it looks just as if everyone had stopped. So the tracker goes on as usual, and its state
// from before the repeats is kept. When the picture changes again, the state that fits it better
// is the one that goes on.
#pragma once

#include "analyzer/tracks/tracker.h"

enum {
    REPEAT_SAMPLE_STEP = 3, // pixels of the reduced picture
    REPEAT_SAMPLES_ACROSS = MOTION_MAX_SIDE / REPEAT_SAMPLE_STEP,
};

struct repeats {
    uint8_t samples[REPEAT_SAMPLES_ACROSS][REPEAT_SAMPLES_ACROSS]; // of the last new picture
    bool repeating;
    struct tracker before; // as of that picture; it has no tracks if it is not to be gone back to
};

// Call it before each tracker_update(). It may put the tracker back to an earlier frame.
void repeats_look(struct repeats *repeats, struct tracker *tracker, const struct motion *motion,
                  const struct track_frame *frame);
// Rules out going back, after something that must not be undone or be done twice.
void repeats_forget(struct repeats *repeats);
