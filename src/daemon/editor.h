// Answers the page's requests, on a thread of its own that may wait for the disk or for a reload.
// A request is {"command": NAME} with its arguments, and a reply is as control.h describes it.
//
//   edit; save; preview    as editing.h describes them
//   relearn; reset    as on the control socket
//   and those of teaching.h
#pragma once

#include "daemon/instance.h"

struct editor {
    struct daemon_context *context;
    const struct instance *running; // under the context's lock
};

// The thread lasts as long as the process, and so must the editor.
bool editor_start(struct editor *editor, struct error *error);
