// The page's commands on the setup. Each takes the daemon's lock, but not while it waits, and
// returns a new reply, as control.h describes it.
#pragma once

#include "daemon/instance.h"

// `operations`: applies those of operations.h to the running setup, and saves the result. It waits
// for a reload.
json_t *editing_edit(struct daemon_context *context, const struct instance *running,
                     json_t *request);
// `text`, `revision`: saves configuration text in place of all the page's items. It waits likewise.
json_t *editing_save(struct daemon_context *context, const struct instance *running,
                     json_t *request);
// `operations`, and perhaps `lists` to apply them to in place of the running ones: changes nothing,
// so it needs no http.edit. The reply has the resulting `setup`, and what else would be `removed`,
// or else the `problem` for which an edit would be refused.
json_t *editing_preview(struct daemon_context *context, const struct instance *running,
                        json_t *request);
