// A reload prepares a whole new instance on a thread of its own, while the old one measures. Then
// the frame loop commits it, or else aborts and nothing has changed.
#pragma once

#include "daemon/instance.h"

// A zeroed one is idle. Only the frame loop makes the calls below.
struct reload {
    bool active;
    // The thread has finished and woken the frame loop, which should call reload_end().
    atomic_bool prepared;
    atomic_bool cancelled; // the frame loop has ended
    pthread_t thread;

    struct daemon_context *context;
    const struct instance *running;
    struct pending_edit *edit; // or NULL
    struct source_info source; // what the running instance was planned for at the start
    bool online;               // whether its source was delivering then
    bool paused;

    // Owned by the reload thread until `prepared` is set.
    struct instance next;
    enum {
        RELOAD_REFUSED,
        RELOAD_NEW_SOURCE,  // the next instance has it open, or opens it once it runs
        RELOAD_SAME_SOURCE, // the running source is handed over
        RELOAD_SAME_DEVICE, // the new one is tried once the old one is closed
    } outcome;
    struct error refusal;
};

// `running` must have its plan.
void reload_begin(struct reload *reload, const struct instance *running,
                  struct daemon_context *context);
// Waits for the thread, commits or aborts, and logs which. No frame may be under way.
void reload_end(struct reload *reload, struct instance *running);
