// A camera's controls, under the names that v4l2-ctl gives them.
#pragma once

#include "source/source.h"
#include "source/v4l2/device.h"

// Sets the automatic modes first, since a manual value is ignored while its mode is on.
void capture_controls_set(const struct capture_device *device,
                          const struct source_controls *wanted);
// Reads them back, and warns of each that the camera lacks or did not take.
void capture_controls_verify(const struct capture_device *device,
                             const struct source_controls *wanted, const char *camera_name);
// Lists those that can be set.
void capture_controls_print(const struct capture_device *device, FILE *out);
