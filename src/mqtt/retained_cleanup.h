// What a connection must say once: it clears the retained topics and the Home Assistant entities
// that an earlier configuration had and this one has not, then describes the device.
//
// The file `announced` in the state folder lists what the broker may hold.
#pragma once

#include "mqtt/retained.h"

struct retained_message {
    const char *topic;
    const char *payload; // empty to clear the topic
};

struct retained_cleanup;

// `previous` is the one before a reload, if that has the same store, or NULL.
struct retained_cleanup *
retained_cleanup_open(const struct mqtt_settings *settings, const struct sink_context *context,
                      const struct topics *topics, const struct retained *retained,
                      const struct retained_cleanup *previous, struct error *error);
// Takes NULL.
void retained_cleanup_close(struct retained_cleanup *cleanup);

// Call on connecting, before anything retained is published.
void retained_cleanup_begin(struct retained_cleanup *cleanup);
// The messages to publish, in order. NULL past the last.
const struct retained_message *retained_cleanup_message(const struct retained_cleanup *cleanup,
                                                        size_t index);
// Call once the broker has them all. From then on, only the description is left to publish.
void retained_cleanup_finish(struct retained_cleanup *cleanup);
