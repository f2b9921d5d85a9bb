// A reload builds all that it can beside what is running, and only then changes over.
#include "daemon/daemon.h"

#include "base/log.h"

#include <string.h>
#include <sys/stat.h>

static bool keeps_stream(const struct daemon *daemon, const struct setup *next)
{
    return next->feed == daemon->setup.feed && next->feed->has_layout;
}

static bool prepare(struct daemon *daemon, struct setup *next, struct error *error)
{
    // A pipe that has been read is empty, and would pass for the defaults.
    const char *path = daemon->origin->path;
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        error_set(error, EX_CONFIG, "%s is a pipe, and cannot be read again", path);
        return false;
    }
    next->config = next->owned_config = config_load(daemon->origin, error);
    if (!next->config || !setup_open(next, &daemon->setup, daemon->signals.wake_fd, error)) {
        return false;
    }
    const struct source_info unbuffered = {.layout = daemon->layout};
    next->pipeline = daemon_plan(
        daemon, next, keeps_stream(daemon, next) ? source_info(next->feed->source) : &unbuffered,
        error);
    return next->pipeline;
}

static bool open_outlets(struct daemon *daemon, const struct setup *setup, struct error *error)
{
    return outlets_open(&daemon->outlets, setup->config, state_folder_path(setup->folder), error);
}

static void change_over(struct daemon *daemon, struct setup *next)
{
    struct setup *previous = &daemon->setup;
    judge_inherit(next->judge, previous->judge);
    if (keeps_stream(daemon, next)) {
        // Part of a frame may have arrived.
        memcpy(pipeline_landing(next->pipeline), pipeline_landing(previous->pipeline),
               daemon->layout.bytes);
    }
    setup_close(previous, next);
    *previous = *next;
}

bool daemon_reload(struct daemon *daemon, struct error *error)
{
    service_reloading();
    struct setup next = {0};
    struct error refusal;
    const bool prepared = prepare(daemon, &next, &refusal);
    if (prepared) {
        // The old sinks must let go of their port and their outbox first.
        outlets_hand_over(&daemon->outlets, next.config);
    }
    const bool taken = prepared && open_outlets(daemon, &next, &refusal);
    if (taken) {
        change_over(daemon, &next);
    } else {
        setup_close(&next, &daemon->setup);
    }
    if (prepared && (!(taken || open_outlets(daemon, &daemon->setup, error)) ||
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
