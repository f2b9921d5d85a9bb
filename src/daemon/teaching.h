// The commands that teach a zone's classifier, and look after its examples. Each takes a `zone`.
#pragma once

#include "daemon/instance.h"

// For `camstat teach`: the zone's latest patch.
json_t *teaching_patch(struct daemon_context *context, const struct instance *running,
                       json_t *request);

// For the page. These may wait for the disk.
json_t *teaching_teach(struct daemon_context *context, const struct instance *running,
                       json_t *request);
json_t *teaching_dismiss(struct daemon_context *context, const struct instance *running,
                         json_t *request);
json_t *teaching_list(struct daemon_context *context, const struct instance *running,
                      json_t *request);
json_t *teaching_relabel(struct daemon_context *context, const struct instance *running,
                         json_t *request);
