// The MQTT thread. It carries to the broker what the frame loop leaves for it, in order of worth:
// the retained topics, the outbox, the announcement, a snapshot, and last the frames' reports.
#pragma once

#include "base/log.h"
#include "base/ring.h"
#include "mqtt/outbox/outbox.h"
#include "mqtt/retained.h"
#include "mqtt/retained_cleanup.h"
#include "mqtt/snapshot.h"

enum publisher_tag { TAG_OTHER, TAG_OUTBOX, TAG_ANNOUNCEMENT, TAG_COUNT };

// Set up by mqtt.c. Each part says which of its calls the frame loop may make.
struct publisher {
    struct mqtt_settings settings;
    struct telemetry *telemetry;
    void (*request_relearn)(void);
    struct topics topics;

    struct retained retained;
    struct outbox *outbox;
    struct retained_cleanup *cleanup;
    struct snapshots snapshots;
    struct ring frames;
    char *frame_text; // room for any message in `frames`

    // The rest is the publisher's own.
    struct connection *connection;
    pthread_t thread;
    int wake_fd;
    atomic_bool stopping;
    enum sink_ending ending;
    bool handed_over; // the state folder is no longer ours

    size_t announced;    // messages of the announcement sent on this connection
    bool announce_again; // once those have all been answered
    int announcements_in_flight;
    double status_check; // when to say "online" once more
    struct log_repeat command_warning, refusal_warnings[TAG_COUNT];
    bool refused[TAG_COUNT]; // on this connection
};

// Prepares the link, but does not connect yet.
bool publisher_open(struct publisher *publisher, struct error *error);
bool publisher_start(struct publisher *publisher, struct error *error);
// From the frame loop: there is something to carry.
void publisher_wake(struct publisher *publisher);
// Ends the thread, once it has delivered what it can in the time that the ending allows, and saves
// the outbox. The connection stays open.
void publisher_stop(struct publisher *publisher, enum sink_ending ending);
// Ends the connection. With `goodbye` the status becomes "offline"; without, it stays as it is.
void publisher_close(struct publisher *publisher, bool goodbye);
