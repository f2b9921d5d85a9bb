// MJPEG streams, and snapshots of the kinds that camstat reads, go to it as they come. It decodes
// only those that it measures, and so they give the same numbers as files.
#pragma once

#include "base/error.h"
#include "video/input.h"

// Whether an HTTP body holds such pictures. Uses up none of it.
bool pictures_found(const struct video_input *input);
// Sends the body on. camstat must have been told that pictures follow.
bool pictures_relay(const struct video_input *input, struct error *error);
