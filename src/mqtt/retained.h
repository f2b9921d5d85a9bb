// The retained topics that say how things are now: status, camera, the states and info. The frame
// loop posts to it, and the MQTT thread asks for what the broker has not been told.
#pragma once

#include "mqtt/connection.h"
#include "mqtt/topics.h"

#include <pthread.h>

enum { BOARD_STATUS, BOARD_CAMERA, BOARD_STATES, BOARD_SIZE = BOARD_STATES + MAX_STATES };

struct notice {
    const char *topic;
    _Atomic(const char *) word; // a string literal
    const char *told;           // the MQTT thread's
};

struct board {
    struct notice notices[BOARD_SIZE];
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
void board_init(struct board *board, const struct topics *topics, uint64_t outbox_bytes,
                const struct board *previous);

void board_post_camera(struct board *board, bool online);
// Returns whether that is news.
bool board_post_state(struct board *board, int state, enum state value);
void board_post_layout(struct board *board, const struct sink_layout *layout);

// The rest is for the MQTT thread.

void board_tell_again(struct board *board);
void board_tell_status_again(struct board *board);
// The next message to publish, which counts as told and lasts until the next call.
bool board_take(struct board *board, uint64_t outbox_drops, struct link_message *message);
