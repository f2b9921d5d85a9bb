// Publishes to an MQTT broker from a thread of its own. docs/reference/mqtt.md has the topics.
#pragma once

#include "base/option.h"
#include "report/sink.h"

struct mqtt_tls_settings {
    bool enabled;
    char ca_file[OPTION_PATH_SIZE];
    char cert_file[OPTION_PATH_SIZE];
    char key_file[OPTION_PATH_SIZE];
};

struct mqtt_settings {
    bool enabled;
    char host[OPTION_TEXT_SIZE];
    int port;
    char prefix[OPTION_TEXT_SIZE];
    double interval; // the length of a summary's window, in seconds
    struct schema_patterns values;
    int qos;
    int keepalive;
    char client_id[OPTION_TEXT_SIZE];
    char username[OPTION_TEXT_SIZE];
    char password_file[OPTION_PATH_SIZE];
    struct mqtt_tls_settings tls;
    double outbox_mib; // negative: a day's worth
    bool frames;
    bool commands;
    bool snapshots;
    double snapshot_interval;
    bool home_assistant;
    double home_assistant_interval;
    char discovery_prefix[OPTION_TEXT_SIZE];
};

// Whether the broker's address is still the default.
bool mqtt_names_no_broker(const struct mqtt_settings *settings);

extern const struct option_table mqtt_options;
extern const struct sink_type mqtt_sink;
