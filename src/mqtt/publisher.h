// The MQTT thread. It sends to the broker what the frame loop leaves for it, in order of worth: the
// retained topics, events, summaries, what is for Home Assistant, a snapshot, the frames' reports.
#pragma once

#include "base/log.h"
#include "base/ring.h"
#include "mqtt/outbox/outbox.h"
#include "mqtt/outbox/times.h"
#include "mqtt/retained_cleanup.h"
#include "mqtt/sensor_values.h"
#include "render/picture_mailbox.h"

enum publisher_phase {
    PUBLISHER_PREPARED, // its thread touches nothing yet
    PUBLISHER_RUNNING,
    PUBLISHER_DRAINING, // no more will come, so it does not back off
    PUBLISHER_FLUSHING, // it delivers what it can in a moment, and ends
    PUBLISHER_ENDING,   // it ends at once, since another takes over
};

// Set up by mqtt.c. Each part says which of its calls the frame loop may make.
struct publisher {
    const struct mqtt_settings *settings;
    const struct sink_context *context;
    struct topics topics;
    struct connection *connection;
    struct retained retained;
    struct outbox *outbox;
    struct message_times times;
    struct retained_cleanup *cleanup;
    struct sensor_values sensor_values;
    bool broker_known; // one has taken this camera's messages, now or in an earlier run
    struct picture_mailbox mailbox;
    atomic_bool has_snapshot;
    struct ring frames;
    char *frame_text; // room for any message in `frames`

    // The rest is the publisher's own.
    pthread_t thread;
    bool has_thread;
    int wake_fd;
    _Atomic enum publisher_phase phase;

    bool draining;
    bool after_outage;   // this connection follows one
    double status_check; // when to say "online" once more
    struct log_repeat command_warning;
};

// Starts the thread, which waits for the next phase.
bool publisher_open(struct publisher *publisher, struct error *error);
// The last two phases return once the thread has ended. The connection stays open.
void publisher_enter(struct publisher *publisher, enum publisher_phase phase);
// From the frame loop: there is something to send.
void publisher_wake(struct publisher *publisher);
// Closes the connection, once the thread has ended. With `goodbye` the status becomes "offline";
// without, it stays as it is.
void publisher_disconnect(struct publisher *publisher, bool goodbye);
