// `camstat status --all`: a row for each camera that the broker knows.
#pragma once

#include "mqtt/mqtt.h"

bool status_all(const struct mqtt_settings *settings, bool as_json, struct error *error);
