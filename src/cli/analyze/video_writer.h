// Writes RGB frames as a video file, through camstat-video.
#pragma once

#include "render/canvas.h"
#include "source/stream/command.h"

// It starts zeroed but for its path. The program is started with the first frame.
struct video_writer {
    const char *path;
    struct running_command encoder;
    int frames_fd, output_fd;
};

// The first frame sets the video's size and rate. `time` is in seconds from its start.
bool video_writer_add(struct video_writer *video, const struct canvas *frame, double time,
                      double fps, struct error *error);
// Waits until the file is whole. It does nothing if no frame was added, or after a failure.
bool video_writer_finish(struct video_writer *video, struct error *error);
