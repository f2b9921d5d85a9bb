// Lets metrics measure one frame again and again, with other settings, to learn which suit it. That
// has a pipeline of its own, so the camera that the frame came from goes on undisturbed.
#pragma once

#include "camera/camera.h"

// Whether any of the lessons is for a learner that surveys its picture.
bool survey_is_needed(const struct lesson *lessons, int count);
// Fills in the samples of those lessons, and may reorder them all. It measures the frame dozens of
// times, and may compile.
bool survey_frame(const struct camera_settings *settings, const struct schema *schema,
                  const struct frame_copy *frame, struct lesson *lessons, int count,
                  struct error *error);
