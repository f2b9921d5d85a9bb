// Finds out whether the last frame of an H.265 recording is cut short, where nothing gives its
// length. FFmpeg's decoder reads on past the end of such a frame, and makes up the rest.
#pragma once

#include "video/codec.h"

// The decoder must have had all the packets before this one, and is left as it is. False wherever
// this cannot be told. The process must have only one thread.
bool truncation_found(struct codec *codec, const AVPacket *last);
