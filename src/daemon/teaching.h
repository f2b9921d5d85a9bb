// The page's commands on examples. Each names a `zone`, and is for that zone's classifier.
//
//   teach     class, and doubt: adds the present frame or, given its id, a doubt
//   dismiss   doubt: forgets one
//   examples  from: for each class, its count and a page of its examples, newest first, after
//             from[class] of them; and the doubts
//   relabel   class, name, and to: moves an example to another class or, with none, deletes it
#pragma once

#include "daemon/instance.h"

// Takes the daemon's lock, but not while it waits for the disk. The reply is a new object.
json_t *teaching_answer(struct daemon_context *context, const struct instance *running,
                        const char *name, json_t *request);
