// The commands that teach from the daemon's present frame. Each takes a `name` and a `value`, as
// `camstat teach` does, and may wait for a frame and for the disk.
#pragma once

#include "daemon/instance.h"

// For the page: teaches the lesson. In place of `name`, the request may have the id of an `event`
// of the history. The reply's `said` is the learner's message.
json_t *teaching_teach(struct daemon_context *context, const struct instance *running,
                       json_t *request);
// For `camstat teach`, which stores the lessons itself. The reply has `samples`: in hexadecimal,
// under the paths of their values.
json_t *teaching_observe(struct daemon_context *context, const struct instance *running,
                         json_t *request);

// The page's commands in analyzer/classifier/gallery.h.
json_t *teaching_gallery(struct daemon_context *context, const struct instance *running,
                         json_t *request);
