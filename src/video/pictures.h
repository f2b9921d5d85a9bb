// MJPEG streams, and snapshots in formats that camstat reads itself, are relayed to it undecoded.
// camstat then decodes only the pictures that it measures, and gets the same numbers as from files.
#pragma once

#include "base/error.h"
#include "video/input.h"

// Whether an HTTP body holds such pictures. Uses up none of it.
bool pictures_found(const struct video_input *input);
// Sends the body on. camstat must have been told that pictures follow.
bool pictures_relay(const struct video_input *input, struct error *error);
