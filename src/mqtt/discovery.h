// Describes the camera to Home Assistant as one device, with entities derived from the schema.
#pragma once

#include "base/text.h"
#include "mqtt/topics.h"

enum { DISCOVERY_KEY_SIZE = SCHEMA_PATH_SIZE };

// All that it points to must outlive it.
struct discovery {
    const struct mqtt_settings *settings;
    const struct sink_context *context;
    const struct topics *topics;
    char id[OPTION_NAME_SIZE + 32];
    char topic[TOPIC_SIZE];
};

struct discovery_entity {
    const char *platform;
    char key[DISCOVERY_KEY_SIZE]; // unique in the device, and the same in every release
};

void discovery_init(struct discovery *discovery, const struct mqtt_settings *settings,
                    const struct sink_context *context, const struct topics *topics);

// Entities count from 0. False past the last.
bool discovery_entity(const struct discovery *discovery, int index,
                      struct discovery_entity *entity);

// The device's message. `removed` are entities that Home Assistant should delete.
void discovery_write(struct text *text, const struct discovery *discovery,
                     const struct discovery_entity *removed, size_t removed_count);
