// The video that `camstat analyze --annotate` writes: each frame, with what was found in it.
#pragma once

#include "cli/analyze/video_writer.h"
#include "render/annotate.h"

// It starts zeroed but for its writer's path.
struct annotated_video {
    struct video_writer writer;
    struct annotator *annotator;
    int width, height; // of the reports that the annotator was opened for
    // In seconds of the video: where the current recording starts, and where the last frame ends.
    double recording_start, end;
};

// The report must be of an inspected frame that has been kept.
bool annotated_video_add(struct annotated_video *video, const struct report *report, double fps,
                         struct error *error);
// The times of the next reports start again from 0.
void annotated_video_end_recording(struct annotated_video *video);
// Waits until the file is whole, and frees all. It is safe on a zeroed video.
bool annotated_video_finish(struct annotated_video *video, struct error *error);
