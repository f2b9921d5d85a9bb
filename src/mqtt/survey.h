// Asks a broker what it retains of every camera under the prefix.
#pragma once

#include "base/json.h"
#include "mqtt/mqtt.h"

// Returns an object with a member for each camera's name, or NULL. Each of those has the payloads
// as strings, under their topics without the prefix and the name: {"status": "online", ...}.
json_t *survey_cameras(const struct mqtt_settings *settings, struct error *error);
