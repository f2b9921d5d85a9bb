// The commands `pause` and `resume`. Neither waits: the reply's `done` says whether the camera is
// as was asked, and that has been stored. A client that must know asks again.
#pragma once

#include "daemon/instance.h"

// From MQTT, a `payload` of OFF resumes.
json_t *pause_request_pause(struct daemon_context *context, const struct instance *running,
                            json_t *request);
json_t *pause_request_resume(struct daemon_context *context, const struct instance *running,
                             json_t *request);
