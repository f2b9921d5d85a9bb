#pragma once

#include "video/input.h"

// Decodes the best video stream to its end, and sends each frame to camstat.
bool decode_video(const struct video_job *job, AVFormatContext *streams, struct error *error);
