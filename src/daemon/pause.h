// The commands `pause` and `resume`. Neither waits. The reply's `done` says whether the camera has
// reached the state that was asked for, and that state has been stored. A client that must be sure
// repeats the command until it has.
#pragma once

#include "daemon/instance.h"

// From MQTT, a `payload` of OFF resumes.
json_t *pause_request_pause(struct daemon_context *context, const struct instance *running,
                            json_t *request);
json_t *pause_request_resume(struct daemon_context *context, const struct instance *running,
                             json_t *request);
