#pragma once

#include "base/json.h"
#include "daemon/sinks.h"

// The reply to `camstat status`, as a new object.
json_t *status_describe(const struct sinks *sinks);
