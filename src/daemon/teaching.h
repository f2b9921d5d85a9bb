// The commands that teach from the daemon's present frame. Each takes a `name` and a `value`, as
// `camstat teach` does, and may wait for a frame and for the disk.
#pragma once

#include "daemon/instance.h"

// For the page: learns it. In place of `name` it may have the id of an `event` of the history. The
// reply has `said`, which is what the learner has to say.
json_t *teaching_teach(struct daemon_context *context, const struct instance *running,
                       json_t *request);
// For `camstat teach`, which stores the lessons itself. The reply has `samples`: in hexadecimal,
// under the paths of their values.
json_t *teaching_observe(struct daemon_context *context, const struct instance *running,
                         json_t *request);

// The page's commands in analyzer/classifier/gallery.h.
json_t *teaching_gallery(struct daemon_context *context, const struct instance *running,
                         json_t *request);
