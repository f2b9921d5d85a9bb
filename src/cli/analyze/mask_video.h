// The video that `camstat analyze --motion-mask` writes: a mono Y4M with a frame for each report.
#pragma once

#include "base/error.h"
#include "model/motion.h"

#include <stdio.h>

// It starts zeroed, but for the path.
struct mask_video {
    const char *path;
    FILE *file;
    int width, height; // of the first mask; later ones are scaled to it
};

bool mask_video_add(struct mask_video *video, const struct motion *motion, double fps,
                    struct error *error);
void mask_video_close(struct mask_video *video);
