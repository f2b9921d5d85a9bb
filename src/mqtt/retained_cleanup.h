// The messages that are sent once for each connection. They clear the retained topics and the Home
// Assistant entities that an earlier configuration had and this one lacks, and then describe the
// device.
//
// The record `announced` in the camera's database lists what the broker may hold.
#pragma once

#include "mqtt/retained.h"

struct retained_cleanup;

// `previous` is the one before a reload, or NULL.
struct retained_cleanup *retained_cleanup_open(const struct mqtt_settings *settings,
                                               const struct service_context *context,
                                               struct store *store, const struct topics *topics,
                                               const struct retained *retained,
                                               const struct retained_cleanup *previous,
                                               struct error *error);
// Accepts NULL.
void retained_cleanup_close(struct retained_cleanup *cleanup);

// Call on connecting, before anything retained is published.
void retained_cleanup_begin(struct retained_cleanup *cleanup);
// Home Assistant has started, and wants the device's description.
void retained_cleanup_describe_again(struct retained_cleanup *cleanup);
// The next message that the connection accepts.
bool retained_cleanup_take(struct retained_cleanup *cleanup, const struct connection *connection,
                           struct connection_message *message);
// The broker has answered for a message that was taken. With `again`, it is to be taken again.
void retained_cleanup_settle(struct retained_cleanup *cleanup, const char *topic, bool again);
// Whether some broker has been connected to from this state folder, before this was opened.
bool retained_cleanup_has_list(const struct retained_cleanup *cleanup);
