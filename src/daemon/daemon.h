// The daemon's state, shared by its frame loop (daemon.c) and its reload (reload.c).
#pragma once

#include "daemon/camera.h"
#include "daemon/service.h"
#include "daemon/signals.h"
#include "daemon/sinks.h"

struct daemon {
    const struct config_origin *origin;
    struct camera camera;
    struct layout layout; // of the pipeline
    struct sinks sinks;
    struct signals signals;
    struct service service;
    double plan_by; // when to stop waiting for the first layout, and plan for a guess
    bool ended;     // the source has no more frames

    bool under_way;
    struct frame frame;   // the one under way
    double frame_seconds; // what the last one took
};

// Measures and publishes until a stop, the end of the source or a failure.
bool daemon_run(const struct config_origin *origin, const struct config *config, bool prints,
                struct error *error);

// Plans a pipeline and warms its kernels, which may take minutes.
struct pipeline *daemon_plan(struct daemon *daemon, const struct camera *camera,
                             const struct source_info *info, struct error *error);
// Tells the sinks what the pipeline is planned for, if a source has answered.
bool daemon_announce(struct daemon *daemon, struct error *error);
// Logs why a configuration is refused. False only if the daemon cannot go on with either.
bool daemon_reload(struct daemon *daemon, struct error *error);
