// Tells whether a recording that has been read to its end was whole.
#pragma once

#include "video/packets.h"
#include "video/sender.h"

// Sends a loss for each frame that is known to be missing from its end. Returns false if the
// recording is not whole and what it lacks cannot be counted.
bool ending_check(const struct packets *packets, struct sender *sender, bool had_gap,
                  struct error *error);
