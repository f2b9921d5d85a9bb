// A reload builds all that it can beside what is running, and only then changes over.
#include "daemon/daemon.h"

#include "base/log.h"

#include <string.h>
#include <sys/stat.h>

static bool keeps_stream(const struct daemon *daemon, const struct camera *next)
{
    return next->input == daemon->camera.input && next->input->has_layout;
}

static bool prepare(struct daemon *daemon, struct camera *next, struct error *error)
{
    // A pipe that has been read is empty, and would pass for the defaults.
    const char *path = daemon->origin->path;
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        error_set(error, EX_CONFIG, "%s is a pipe, and cannot be read again", path);
        return false;
    }
    next->config = next->owned_config = config_load(daemon->origin, error);
    if (!next->config || !camera_open(next, &daemon->camera, daemon->signals.wake_fd, error)) {
        return false;
    }
    const struct source_info unbuffered = {.layout = daemon->layout};
    next->pipeline = daemon_plan(
        daemon, next, keeps_stream(daemon, next) ? source_info(next->input->source) : &unbuffered,
        error);
    return next->pipeline;
}

static bool open_sinks(struct daemon *daemon, const struct camera *camera, struct error *error)
{
    return sinks_open(&daemon->sinks, camera->config, state_folder_path(camera->folder), error);
}

static void change_over(struct daemon *daemon, struct camera *next)
{
    struct camera *previous = &daemon->camera;
    analyzers_inherit(next->analyzers, previous->analyzers);
    if (keeps_stream(daemon, next)) {
        // Part of a frame may have arrived.
        memcpy(pipeline_staging(next->pipeline), pipeline_staging(previous->pipeline),
               daemon->layout.bytes);
    }
    camera_close(previous, next);
    *previous = *next;
}

bool daemon_reload(struct daemon *daemon, struct error *error)
{
    service_reloading();
    struct camera next = {0};
    struct error refusal;
    const bool prepared = prepare(daemon, &next, &refusal);
    if (prepared) {
        // The old sinks must let go of their port and their outbox first.
        sinks_hand_over(&daemon->sinks, next.config);
    }
    const bool taken = prepared && open_sinks(daemon, &next, &refusal);
    if (taken) {
        change_over(daemon, &next);
    } else {
        camera_close(&next, &daemon->camera);
    }
    if (prepared && (!(taken || open_sinks(daemon, &daemon->camera, error)) ||
                     !daemon_announce(daemon, error))) {
        return false;
    }
    if (taken) {
        log_info("reloaded the configuration");
    } else {
        log_error("keeping the old configuration: %s", refusal.message);
    }
    service_ready();
    return true;
}
