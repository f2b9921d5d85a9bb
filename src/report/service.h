// The parts of a configuration that the MQTT and HTTP services need.
#pragma once

#include "base/error.h"
#include "model/report.h"
#include "report/action_counts.h"
#include "report/requests.h"
#include "report/telemetry.h"

// All that it points to outlives the service's use of the configuration.
struct service_context {
    const char *name;
    const struct schema *schema;
    struct telemetry *telemetry;
    struct requests *requests; // for the commands that come through the service
    bool has_broker;           // whether MQTT is enabled
    // For the history and backups. They read the disk, and must not hold up those commands.
    struct requests *downloads;
    struct action_counts *const *actions; // one for each action
    int action_count;
    json_t *setup; // as daemon/edits.h describes it; read only
};
