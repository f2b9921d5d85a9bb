// Writes records and their pixels to camstat. A write that fails ends the program.
#pragma once

#include "base/error.h"
#include "source/video/protocol.h"

#include <libavutil/frame.h>

void output_bytes(const void *bytes, size_t size);
void output_record(struct video_record record);
// Whether a layout can describe the frame as it is.
bool output_needs_no_conversion(const AVFrame *frame);
// Fills in the record's layout, all but its orientation. Without `colour`, YUV goes as luma alone.
bool output_frame(struct video_record record, const AVFrame *frame, bool colour,
                  struct error *error);
// Lets go of the last frame, once camstat has it all.
void output_close(void);
