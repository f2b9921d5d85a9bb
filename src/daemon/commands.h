// The commands that the daemon answers at once: status, reset, patch and relearn.
#pragma once

#include "daemon/instance.h"

// Takes the daemon's lock. The reply is a new object, as control.h describes it.
json_t *commands_answer(struct daemon_context *context, const struct instance *running,
                        const char *name, const json_t *request);
// Needs that lock. The latest patch of a zone that has a classifier; `zone` may be NULL.
bool commands_find_patch(const struct instance *running, const char *zone, struct zone_patch *patch,
                         struct error *error);
// The levels of its pixels, as a new string of hexadecimal digits.
json_t *commands_patch_json(const struct zone_patch *patch);
