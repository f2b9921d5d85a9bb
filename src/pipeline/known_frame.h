// The frames that a device is tested on: discs and squares of many sizes under noise, which drift
// from one frame to the next. They can be drawn in any layout, and are the same on every machine.
#pragma once

#include "model/frame.h"

// Leaves the bytes between the samples as they are. Frames are numbered from 0.
void known_frame_draw(const struct layout *layout, int number, uint8_t *data);
// One row of the luma that an 8-bit layout's first frame has, by the formulas of the manual.
void known_frame_luma(const struct layout *layout, int y, uint8_t *row);
