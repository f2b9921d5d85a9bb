// Sends a video's frames to camstat in order, with one record in the place of each that is lost.
#pragma once

#include "base/error.h"
#include "video/input.h"

struct sender {
    const struct video_input *input;
    struct video_record record; // what all frames share
    bool stamped;
    AVFrame *held; // a file's frame, which waits for the next one's stamp; or empty
    bool failed;   // as the error says; nothing more is sent
    struct error error;

    int64_t frames, lost;
    int64_t unseen; // lost frames that had no packet, and were inferred from the stamps
    int64_t lost_since_frame;
    bool gap_since_frame;             // the container has lost data since the last frame
    double last_stamp, last_interval; // seconds, or NAN
};

// Returns false if memory is short. A snapshot's frame has the job's rate, and no stamp.
bool sender_open(struct sender *sender, const struct video_input *input, bool snapshot);
void sender_close(struct sender *sender);

// Takes the frame's data.
void sender_add_frame(struct sender *sender, AVFrame *frame);
void sender_add_losses(struct sender *sender, int64_t count, enum video_loss loss);
// Adds a loss for each frame that must have come between the last one and this time, unless it is
// already counted.
void sender_add_losses_until(struct sender *sender, double stamp, enum video_loss loss);
// Sends the frame that is held, as the last.
void sender_flush(struct sender *sender);
