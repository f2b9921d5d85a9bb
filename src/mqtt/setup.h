// All that the MQTT service needs of one configuration. The frame loop posts to it, and the
// publisher sends from it. Each part's header says which thread may make which calls.
#pragma once

#include "base/ring.h"
#include "ledger/outbox/outbox.h"
#include "mqtt/retained_cleanup.h"
#include "mqtt/sensor_values.h"
#include "mqtt/snapshots.h"

struct mqtt_setup {
    struct arena arena;
    const struct mqtt_settings *settings;
    const struct service_context *context;
    struct outbox *outbox;
    int wake_fd; // the publisher's

    struct topics topics;
    struct login login;
    // For the publisher to take. NULL if the connection that it has will do.
    struct connection *connection;

    struct retained retained;
    struct retained_cleanup *cleanup;
    struct sensor_values sensor_values;
    struct snapshots snapshots;
    struct store_file *missed_alarms; // their record
    struct ring frames;
    struct text frame_in; // the frame loop's, for a report on its way into `frames`
    char *frame_out;      // the publisher's, for one on its way out
};
