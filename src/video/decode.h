#pragma once

#include "base/error.h"
#include "video/input.h"

// Decodes the input's video to its end, and sends each frame to camstat.
bool decode_video(struct video_input *input, bool snapshot, struct error *error);
