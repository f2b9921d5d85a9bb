// The daemon's facts as JSON, for MQTT's `info`, the page and `camstat status`.
#pragma once

#include "base/json.h"
#include "report/service.h"

// Both return a new object. A camera's members are null until its source has answered.
json_t *facts_of_camera(const struct camera_info *info);
json_t *facts_of_frames(const struct telemetry *telemetry);
