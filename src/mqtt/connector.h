// Opens connections to the broker on a thread of its own, since libmosquitto blocks in the name
// lookup and in connect(), for minutes at worst. Nobody ever waits for that thread.
#pragma once

#include "mqtt/mqtt.h"

#include <mosquitto.h>

enum { MQTT_TROUBLE_SIZE = 256 };

// The outcome of an attempt.
struct attempt {
    struct mosquitto *client; // with its CONNECT queued, for the caller to destroy; or NULL
    int result;
    char trouble[MQTT_TROUBLE_SIZE];
};

struct connector;

// Copies what it needs, and reads the password.
struct connector *connector_open(const struct mqtt_settings *settings, const char *will_topic,
                                 struct error *error);
// Takes NULL. An attempt that is under way is left to end alone, and never logs in.
void connector_close(struct connector *connector);

// Starts one attempt, in MQTT_PROTOCOL_V5 or MQTT_PROTOCOL_V311.
void connector_start(struct connector *connector, int protocol);
// Readable when the attempt is over.
int connector_fd(const struct connector *connector);
// False while the attempt is under way.
bool connector_finish(struct connector *connector, struct attempt *attempt);

// Differs between calls and between boards. Not for secrets.
uint64_t mqtt_noise(void);

// Both keep the first reason in `trouble`: from libmosquitto's log, or from a result and errno.
void mqtt_note_log(char trouble[MQTT_TROUBLE_SIZE], int level, const char *message);
void mqtt_note_result(char trouble[MQTT_TROUBLE_SIZE], int result);
