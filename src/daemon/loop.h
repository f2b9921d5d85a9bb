// The daemon's frame thread: it steps the camera, feeds the outputs, and obeys commands.
#pragma once

#include "daemon/reload.h"
#include "daemon/service.h"

struct loop {
    struct daemon_context context;
    struct instance instance;
    struct reload reload;
    struct service service;
    double plan_by; // when to stop waiting for the first layout, and plan for a guess
    double next_corrupt_warning;
    bool ended; // the source has no more frames
};

// Sets the context's callbacks.
void loop_init(struct loop *loop);
// Measures until a stop, a failure, or the end of the source and of delivery.
bool loop_run(struct loop *loop, struct error *error);
