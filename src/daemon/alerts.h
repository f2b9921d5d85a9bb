// What happens for an event besides recording it: its pictures are made for the broker, the history
// and the actions, and the actions that it triggers are run. Each configuration has its own alerts.
// Every call except alerts_open() needs the daemon's lock.
#pragma once

#include "daemon/config.h"

struct alerts;

// Does every step that can fail, with no visible effect. An action of `running`, which may be NULL,
// keeps running if the new configuration has one of the same name. Stores the actions' counters in
// `context`.
struct alerts *alerts_open(const struct config *config, struct outbox *outbox,
                           const struct alerts *running, struct service_context *context,
                           struct error *error);
// Activates the alerts. `values` are the current values of the schema. `mqtt` may be NULL.
void alerts_commit(struct alerts *alerts, struct mqtt_setup *mqtt, const double *values);
// Waits until every picture has been made and passed on.
void alerts_flush(struct alerts *alerts);
// Whether any action is still waiting or running.
bool alerts_are_busy(const struct alerts *alerts);
// Stops the actions that no later configuration has kept. Accepts NULL.
void alerts_close(struct alerts *alerts);

// Call it before the first frame of each plan.
bool alerts_layout(struct alerts *alerts, const struct camera_info *info, size_t frame_bytes,
                   struct error *error);

// This function and the rest neither wait nor allocate. Call this one before the event's message
// goes to the outbox.
void alerts_event(struct alerts *alerts, const struct event *event,
                  const struct outbox_message *message);
// Call it once for each frame, after its events. Returns whether a picture is to be made of the
// frame, in which case its report must have its marks.
bool alerts_want_frame(struct alerts *alerts);
// A `report` of NULL means that the events since the last call came with no frame.
void alerts_frame(struct alerts *alerts, const struct report *report);
