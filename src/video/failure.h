// Turns FFmpeg's error codes into messages that name the cause and the cure.
#pragma once

#include "base/error.h"
#include "source/video/protocol.h"

// For the job's file or address. EX_NOPERM means that the camera has refused a login that it was
// given, and nothing else. Returns false.
bool failure_explain(const struct video_job *job, int code, struct error *error);
// For a file that is not whole, where the frames that it lacks cannot be counted. Returns false.
bool failure_of_recording(bool cut, struct error *error);
