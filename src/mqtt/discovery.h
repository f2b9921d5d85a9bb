// Describes the camera to Home Assistant as one device, with entities derived from the schema.
#pragma once

#include "base/json.h"
#include "mqtt/topics.h"

// The device's message, as a new object. Each key of its "cmps" is the same in every release.
json_t *discovery_describe(const struct mqtt_settings *settings,
                           const struct service_context *context, const struct topics *topics);
