// MJPEG streams and snapshots go to camstat as they come. It decodes only those that it measures,
// and so they give the same numbers as files.
#pragma once

#include "video/input.h"

// Whether an HTTP body holds such pictures. Uses up none of it.
bool pictures_found(AVIOContext *bytes);
// Sends the body on, and fetches a snapshot again if the job says so. The caller closes `*bytes`.
bool pictures_relay(const struct video_job *job, AVIOContext **bytes, struct error *error);
