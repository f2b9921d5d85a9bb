// The retained topics that say how things are now: status, camera, states, classes, readings and
// info. The frame loop posts to them, and the MQTT thread asks for what the broker has not been
// sent.
#pragma once

#include "base/json.h"
#include "mqtt/connection.h"
#include "mqtt/topics.h"

#include <pthread.h>

enum { RETAINED_DIGITS_SIZE = 32 };

struct retained_topic {
    char name[TOPIC_SIZE];
    const struct field *field; // of a state, a class or a reading, with its index in the schema
    int value;
    _Atomic(const char *) word; // a string literal, or one of the field's labels
    const char *sent;           // the word last sent; used only by the MQTT thread
    bool alarm_waits;           // the state has turned on, and that is unsent; MQTT thread only

    // A reading has a number in place of a word. The MQTT thread spells it out as it is sent.
    _Atomic double number;
    char digits[RETAINED_DIGITS_SIZE];
};

enum { RETAINED_STATUS, RETAINED_CAMERA, RETAINED_LABELS };

struct retained {
    struct retained_topic *topics;
    int count;

    const char *info_topic;
    pthread_mutex_t lock; // for `camera`
    struct camera_info camera;
    atomic_bool info_sent;
    uint64_t outbox_bytes, drops_sent;
    char info[8 * KIB];
};

// The topics must outlive it. Sets arena->failed if memory is short.
void retained_init(struct retained *retained, const struct topics *topics,
                   const struct schema *schema, uint64_t outbox_bytes, struct arena *arena);

// A camera that goes makes every state, class and reading unknown.
void retained_post_camera(struct retained *retained, bool online, bool paused);
// Returns whether any has changed.
bool retained_post_labels(struct retained *retained, const double *values);
void retained_post_info(struct retained *retained, const struct camera_info *camera);

// The rest is for the MQTT thread.
void retained_resend_all(struct retained *retained);
void retained_resend(struct retained *retained, const char *topic);
// A state that turns on must not be published before its picture. So the caller first calls this,
// which marks such states as waiting, and only then finds out whether they must be held back.
// Returns whether any is waiting.
bool retained_note_alarms(struct retained *retained);
// The next message that the connection accepts. It counts as sent, and lasts until the next call.
bool retained_take(struct retained *retained, const struct connection *connection,
                   bool holds_alarms, uint64_t outbox_drops, struct connection_message *message);
