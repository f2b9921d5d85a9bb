// The retained topics that say how things are now: status, camera, the states and info. The frame
// loop posts to it, and the MQTT thread asks for what the broker has not been told.
#pragma once

#include "mqtt/connection.h"
#include "mqtt/topics.h"

#include <pthread.h>

enum {
    RETAINED_STATUS,
    RETAINED_CAMERA,
    RETAINED_STATES,
    RETAINED_SIZE = RETAINED_STATES + MAX_STATES
};

struct retained_topic {
    const char *topic;
    _Atomic(const char *) word; // a string literal
    const char *told;           // the MQTT thread's
};

struct retained {
    struct retained_topic retained_topics[RETAINED_SIZE];
    int count;

    const char *info_topic;
    pthread_mutex_t lock; // for `layout`
    char layout[8 * KIB]; // the members of info that describe the source and the plan
    atomic_bool info_told;
    uint64_t outbox_bytes, drops_told;
    char info[9 * KIB];
};

// The topics must outlive it. What `previous`, which may be NULL, says on the same topics carries
// over, so that nothing flickers in a reload.
void retained_init(struct retained *retained, const struct topics *topics, uint64_t outbox_bytes,
                   const struct retained *previous);

void retained_post_camera(struct retained *retained, bool online);
// Returns whether that is news.
bool retained_post_state(struct retained *retained, int state, enum state value);
void retained_post_layout(struct retained *retained, const struct sink_layout *layout);

// The rest is for the MQTT thread.

void retained_tell_again(struct retained *retained);
void retained_tell_status_again(struct retained *retained);
// The next message to publish, which counts as told and lasts until the next call.
bool retained_take(struct retained *retained, uint64_t outbox_drops,
                   struct connection_message *message);
