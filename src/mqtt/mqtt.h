// Publishes to an MQTT broker from a thread of its own. docs/reference/mqtt.md has the topics.
#pragma once

#include "base/option.h"
#include "ledger/ledger.h"
#include "report/service.h"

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

// Checks, for `camstat check` and before a reload, the files that the settings name, and that the
// schema's summaries fit a message.
bool mqtt_verify(const struct mqtt_settings *settings, const struct schema *schema,
                 struct error *error);
// The room for undelivered messages.
uint64_t mqtt_outbox_bytes(const struct mqtt_settings *settings, const struct schema *schema);

// The service, which lasts as long as the daemon, and what it needs of one configuration.
struct mqtt;
struct mqtt_setup;

struct mqtt *mqtt_open(struct error *error);
// Publishes "offline" and disconnects, within half a second. Accepts NULL.
void mqtt_close(struct mqtt *mqtt);

// Does every step that can fail, with no visible effect on the running service. The settings, the
// context and the ledger must outlive the result.
struct mqtt_setup *mqtt_prepare(const struct mqtt *mqtt, const struct mqtt_settings *settings,
                                const struct service_context *context, struct ledger *ledger,
                                struct error *error);
// Frees a setup that was never committed. Accepts NULL.
void mqtt_discard(struct mqtt_setup *setup);
// The service takes ownership of the setup, and frees the previous one. It keeps the connection if
// it can. NULL turns MQTT off.
void mqtt_commit(struct mqtt *mqtt, struct mqtt_setup *setup);
// Says that no more messages will come, so the service reconnects quickly to deliver the rest.
void mqtt_drain(struct mqtt *mqtt);

// The rest are for the frame loop, also before the commit, and do nothing for NULL. Summaries and
// events reach the broker through the ledger, and so do the pictures of alarms.
void mqtt_layout(struct mqtt_setup *setup, const struct camera_info *info);
// It also publishes whether the telemetry says that the camera is paused.
void mqtt_camera(struct mqtt_setup *setup, bool online);
// Publishes the states and classes among a schema's values.
void mqtt_labels(struct mqtt_setup *setup, const double *values);
void mqtt_frame(struct mqtt_setup *setup, const struct report *report);
void mqtt_summary(struct mqtt_setup *setup, const struct summary *summary);
// Returns false if snapshots are off.
bool mqtt_ask_snapshot(struct mqtt_setup *setup);
// Whether a snapshot is to be made of this frame. If so, some thread must then call
// mqtt_snapshot(), with a size of 0 if the picture could not be made.
bool mqtt_claims_snapshot(struct mqtt_setup *setup);
void mqtt_snapshot(struct mqtt_setup *setup, const uint8_t *jpeg, size_t size);
