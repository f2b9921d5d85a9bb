// Writes the frames that camstat sends as a video file, in the format that the file's name calls
// for.
#pragma once

#include "base/error.h"
#include "source/video/protocol.h"

// Reads records from stdin until it ends. There must be at least one.
bool encode_all(const struct video_job *job, struct error *error);
