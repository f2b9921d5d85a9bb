// The topics of one camera, spelled out once.
#pragma once

#include "mqtt/mqtt.h"

enum { TOPIC_SIZE = OPTION_TEXT_SIZE + 2 * OPTION_NAME_SIZE + 16 };

struct topics {
    char base[OPTION_TEXT_SIZE + OPTION_NAME_SIZE];
    char status[TOPIC_SIZE], camera[TOPIC_SIZE], info[TOPIC_SIZE];
    char summary[TOPIC_SIZE], event[TOPIC_SIZE], frame[TOPIC_SIZE], snapshot[TOPIC_SIZE];
    char values[TOPIC_SIZE], alarm[TOPIC_SIZE]; // for Home Assistant
    char pause_command[TOPIC_SIZE];
    char any_command[TOPIC_SIZE], relearn_command[TOPIC_SIZE], snapshot_command[TOPIC_SIZE];
    char home_assistant_status[TOPIC_SIZE], discovery[TOPIC_SIZE];
    char device_id[OPTION_NAME_SIZE + 32];
};

void topics_init(struct topics *topics, const struct mqtt_settings *settings,
                 const struct service_context *context);
// Of a state, a class or a reading. Returns `topic`.
const char *topics_label(const struct topics *topics, const struct field *label,
                         char topic[TOPIC_SIZE]);
