// What a connection must say once: it clears the retained topics and the Home Assistant entities
// that an earlier configuration had and this one has not, then describes the device.
//
// The file `announced` in the state folder lists what the broker may hold.
#pragma once

#include "mqtt/topics.h"

struct retained_message {
    const char *topic;
    const char *payload; // empty to clear the topic
};

struct announcement;

// The context's state folder must outlive it. `previous` is the one before a reload, or NULL.
struct announcement *announcement_open(const struct mqtt_settings *settings,
                                       const struct sink_context *context,
                                       const struct topics *topics,
                                       const struct announcement *previous, struct error *error);
// Takes NULL.
void announcement_close(struct announcement *announcement);

// Call on connecting, before anything retained is published.
void announcement_begin(struct announcement *announcement);
// The messages to publish, in order. NULL past the last.
const struct retained_message *announcement_message(const struct announcement *announcement,
                                                    size_t index);
// Call once the broker has them all. From then on, only the description is left in the list.
void announcement_finish(struct announcement *announcement);
