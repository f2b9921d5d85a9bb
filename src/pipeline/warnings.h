// Points out settings that are valid, but do not suit the source or the device.
#pragma once

#include "gpu/device.h"
#include "model/frame.h"
#include "pipeline/settings.h"

void pipeline_warn(const struct pipeline_settings *settings, const struct layout *layout,
                   const struct gpu_traits *device);
