// Hands one picture from the frame loop, which copies it, to the MQTT thread, which draws it.
#pragma once

#include "mqtt/connection.h"

#include <pthread.h>

struct snapshots {
    pthread_mutex_t lock; // for the annotator; a frame never waits for it
    struct annotator *annotator;
    atomic_bool wanted, captured;
    double interval;
    double last_time; // the frame loop's
};

// `interval` is the seconds between pictures that nobody asked for, or 0.
void snapshots_init(struct snapshots *snapshots, double interval);
void snapshots_close(struct snapshots *snapshots);

// From any thread.
void snapshots_request(struct snapshots *snapshots);

// From the frame loop.
bool snapshots_plan(struct snapshots *snapshots, const struct schema *schema, int width, int height,
                    struct error *error);
bool snapshots_are_due(const struct snapshots *snapshots);
// Returns whether there is now a picture to publish.
bool snapshots_capture(struct snapshots *snapshots, const struct report *report);

// From the MQTT thread. Returns whether there was one.
bool snapshots_publish(struct snapshots *snapshots, struct connection *connection,
                       const char *topic);
