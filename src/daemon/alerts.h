// What is done about an event besides recording it: its pictures are made for the broker, the
// history and the actions, and those actions are run. Each configuration has its own. But for
// alerts_open(), the calls need the daemon's lock.
#pragma once

#include "daemon/config.h"

struct alerts;

// Does every step that can fail, with no visible effect. An action of `running`, which may be NULL,
// goes on if its name is kept. It gives the context the actions' counts.
struct alerts *alerts_open(const struct config *config, struct outbox *outbox,
                           const struct alerts *running, struct service_context *context,
                           struct error *error);
// Puts them to work. `values` are the schema's, as they stand. `mqtt` may be NULL.
void alerts_commit(struct alerts *alerts, struct mqtt_setup *mqtt, const double *values);
// Waits until every picture has been made and passed on.
void alerts_flush(struct alerts *alerts);
// Whether some action has still to run, or to end.
bool alerts_are_busy(const struct alerts *alerts);
// Stops the actions that no later configuration has kept. Takes NULL.
void alerts_close(struct alerts *alerts);

// Before the first frame of each plan.
bool alerts_layout(struct alerts *alerts, const struct camera_info *info, size_t frame_bytes,
                   struct error *error);

// The rest neither wait nor allocate.
// Before the event's message goes to the outbox.
void alerts_event(struct alerts *alerts, const struct event *event,
                  const struct outbox_message *message);
// Once for each frame, after its events: whether a picture is to be made of it. Its report must
// then have its marks.
bool alerts_want_frame(struct alerts *alerts);
// NULL says that the events since the last call came with no frame.
void alerts_frame(struct alerts *alerts, const struct report *report);
