// The commands behind the web server's paths for the history and for backups, as
// web/download_routes.h describes them. They run on a thread of their own, and may wait for the
// disk.
#pragma once

#include "daemon/instance.h"

json_t *downloads_history(struct daemon_context *context, const struct instance *running,
                          json_t *request);
json_t *downloads_events(struct daemon_context *context, const struct instance *running,
                         json_t *request);
json_t *downloads_spread(struct daemon_context *context, const struct instance *running,
                         json_t *request);
json_t *downloads_picture(struct daemon_context *context, const struct instance *running,
                          json_t *request);
json_t *downloads_backup(struct daemon_context *context, const struct instance *running,
                         json_t *request);
json_t *downloads_restore(struct daemon_context *context, const struct instance *running,
                          json_t *request);

// For a command that is about to read the database: writes the history's latest minutes. It waits
// only a moment, so the main thread may call it.
json_t *downloads_flush(struct daemon_context *context, const struct instance *running,
                        json_t *request);
