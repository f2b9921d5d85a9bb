// Lets lessons take their samples from the daemon's current frame. The `commands` thread asks and
// waits, and the frame loop answers between two frames.
#pragma once

#include "daemon/instance.h"
#include "daemon/lessons.h"

// Fills in the lessons' samples. They must be for the running configuration.
bool observation_make(struct daemon_context *context, struct lessons *lessons, struct error *error);

// For the frame loop: answers the request that is waiting, if it can. False if the camera fails.
bool observation_serve(struct daemon_context *context, struct instance *running,
                       struct error *error);
// The monotonic time by which the frame loop must call that again, or INFINITY.
double observation_due(const struct daemon_context *context);
