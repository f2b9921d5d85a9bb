// What the two services that carry results out of the daemon, MQTT and HTTP, are told of a
// configuration.
#pragma once

#include "base/error.h"
#include "model/report.h"
#include "report/requests.h"
#include "report/telemetry.h"

// All that it points to outlives the service's use of the configuration.
struct service_context {
    const char *name;
    const struct schema *schema;
    struct telemetry *telemetry;
    struct requests *requests; // for the commands that come through the service
    json_t *setup;             // as daemon/edits.h describes it; read only
};
