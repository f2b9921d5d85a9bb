#pragma once

#include "daemon/instance.h"

// The command `status`: how the daemon is doing, as `camstat status --json` prints it.
json_t *status_describe(struct daemon_context *context, const struct instance *running,
                        json_t *request);
