// Opens connections to the broker on a thread of its own, since libmosquitto blocks in the name
// lookup and in connect(), for minutes at worst. Nobody ever waits for that thread.
#pragma once

#include "base/password.h"
#include "mqtt/topics.h"

#include <mosquitto.h>

enum { MQTT_FAILURE_SIZE = 256 };

// All that a connection is made with. A reload that leaves it the same keeps the connection.
struct __attribute__((packed)) login {
    int port, qos, keepalive;
    char host[OPTION_TEXT_SIZE], client_id[OPTION_TEXT_SIZE], username[OPTION_TEXT_SIZE];
    char password[PASSWORD_SIZE];
    char will_topic[TOPIC_SIZE];
    // For a command that only listens. Such a login leaves no will, and does not retry after a
    // failure.
    bool visiting;
    struct mqtt_tls_settings tls;
};

// Reads the password's file too.
bool login_read(struct login *login, const struct mqtt_settings *settings, const char *will_topic,
                struct error *error);

// The outcome of an attempt.
struct attempt {
    struct mosquitto *client; // with its CONNECT queued, for the caller to destroy; or NULL
    int result;
    char failure[MQTT_FAILURE_SIZE];
};

struct connector;

struct connector *connector_open(const struct login *login, struct error *error);
// Accepts NULL. An attempt that is under way finishes in the background, and never logs in.
void connector_close(struct connector *connector);

// Starts one attempt, in MQTT_PROTOCOL_V5 or MQTT_PROTOCOL_V311.
void connector_start(struct connector *connector, int protocol, bool retain_will);
// Readable when the attempt is over.
int connector_fd(const struct connector *connector);
// False while the attempt is under way.
bool connector_finish(struct connector *connector, struct attempt *attempt);

// Both write a reason into `failure`, unless it already has one. The first takes it from
// libmosquitto's log, and the second from a result and errno.
void mqtt_note_log(char failure[MQTT_FAILURE_SIZE], int level, const char *message);
void mqtt_note_result(char failure[MQTT_FAILURE_SIZE], int result);
