// Tells what kind of stream a reader holds. The contents decide, so that a camera's configuration
// can be tried on a picture.
#pragma once

#include "source/format/container.h"
#include "source/stream/reader.h"

// If it returns the video container for a reader that is not `decoded`, the input must be opened
// again through camstat-video.
const struct container *identify_container(const struct reader *reader,
                                           const struct scanner *scanner);
