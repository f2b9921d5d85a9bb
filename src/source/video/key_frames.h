// Tells whether a stream's key frames come so often that no other frame needs decoding.
#pragma once

#include <stdbool.h>

// A zeroed one has seen no frame. Times are in seconds.
struct key_frames {
    int count;
    double last_stamp;
    // The longest ever seen, since some cameras lengthen the interval when the scene is still.
    double longest_interval;
};

// Takes every frame, decoded or not. `stamp` is NAN if there is none.
void key_frames_note(struct key_frames *keys, double stamp, bool key);
// False if `fps` is 0, which asks for every frame.
bool key_frames_suffice(const struct key_frames *keys, double fps);
