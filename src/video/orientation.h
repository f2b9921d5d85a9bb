// Finds which way up a video or a photograph is shown.
#pragma once

#include "model/frame.h"

#include <libavformat/avformat.h>

// A photograph states it in its one packet, and a video in its container.
struct frame_orientation orientation_of_video(const AVStream *stream, const AVPacket *packet);
