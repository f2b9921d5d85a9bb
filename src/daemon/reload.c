#include "daemon/reload.h"

#include "base/clock.h"
#include "base/process.h"
#include "daemon/service.h"

#include <sys/eventfd.h>
#include <sys/stat.h>

// Opens the new instance's source, plans for it, and starts its first frame.
static bool await_first_frame(struct reload *reload, struct error *error)
{
    struct camera *camera = &reload->next.camera;
    const struct source_request request = instance_source_request(&reload->next, reload->context);
    const double patience = source_first_frame_patience(request.settings);
    double deadline = clock_monotonic() + patience;
    enum source_status status = SOURCE_WAITING;
    bool working = camera_restart(camera, &request, error);
    while (working && status != SOURCE_FRAME) {
        service_busy();
        working = camera_step(camera, deadline, &status, error) && status != SOURCE_FAILED;
        if (working && status == SOURCE_LAYOUT) {
            working = camera_take_layout(camera, error);
            deadline = clock_monotonic() + patience;
        } else if (working && status != SOURCE_FRAME &&
                   (status == SOURCE_END || clock_monotonic() >= deadline || reload->cancelled)) {
            working = error_set(error, EX_IOERR,
                                "the new source gave no frame; check it with `camstat analyze`");
        }
    }
    if (!working) {
        camera_release_source(camera);
    }
    return working;
}

static bool prepare_source(struct reload *reload, struct error *error)
{
    struct camera *camera = &reload->next.camera;
    const struct source_request old = instance_source_request(reload->running, reload->context);
    const struct source_request new = instance_source_request(&reload->next, reload->context);
    const enum source_relation relation = source_compare(&old, &new);
    if (relation == SOURCES_SAME) {
        reload->outcome = RELOAD_SAME_SOURCE;
        return camera_plan(camera, &reload->source, error);
    }
    if (relation == SOURCES_SAME_PIPE) {
        return error_set(error, EX_CONFIG,
                         "a pipe that is being read cannot change its size or format; restart the "
                         "daemon");
    }
    const double start = clock_monotonic();
    reload->outcome = RELOAD_NEW_SOURCE;
    if (await_first_frame(reload, error)) {
        return true;
    }
    if (!camera->input.reopenable || error->code == EX_CONFIG) {
        return false;
    }
    // A device that is busy says so at once. With no working source, there is nothing to lose.
    const bool busy = relation == SOURCES_MAY_SHARE_DEVICE && reload->online &&
                      clock_monotonic() < start + new.settings->timeout;
    reload->outcome = busy ? RELOAD_SAME_DEVICE : RELOAD_NEW_SOURCE;
    return (busy || !reload->online) && camera_plan(camera, &reload->source, error);
}

static bool load_config(struct reload *reload, struct error *error)
{
    // A pipe that has been read is empty, and would pass for the defaults.
    const char *path = reload->context->origin->path;
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
        return error_set(error, EX_CONFIG, "%s is a pipe, and cannot be read again", path);
    }
    reload->next.config = reload->next.owned_config = config_load(reload->context->origin, error);
    return reload->next.config;
}

static void *prepare(void *argument)
{
    struct reload *reload = argument;
    struct error *error = &reload->refusal;
    if (!load_config(reload, error) ||
        !instance_open(&reload->next, reload->running, reload->context, error) ||
        !prepare_source(reload, error)) {
        reload->outcome = RELOAD_REFUSED;
    }
    reload->prepared = true;
    eventfd_write(reload->context->wake_fd, 1);
    return NULL;
}

static void log_refusal(const struct reload *reload)
{
    log_error("keeping the old configuration: %s", reload->refusal.message);
}

void reload_begin(struct reload *reload, const struct instance *running,
                  struct daemon_context *context)
{
    service_reloading();
    *reload = (struct reload){
        .context = context,
        .running = running,
        .source.layout = running->camera.layout,
        .online = running->camera.input.delivered,
    };
    reload->active = thread_start(&reload->thread, "reload", prepare, reload, &reload->refusal);
    if (!reload->active) {
        log_refusal(reload);
        service_ready();
    }
}

// The last steps that can fail. The running instance can still go on after any of them.
static bool hand_over_source(struct reload *reload, struct instance *running, struct error *error)
{
    struct instance *next = &reload->next;
    if (reload->outcome == RELOAD_SAME_DEVICE) {
        camera_release_source(&running->camera);
        if (!await_first_frame(reload, error)) {
            return false;
        }
    }
    const bool adopts = reload->outcome == RELOAD_SAME_SOURCE;
    const struct input *input = adopts ? &running->camera.input : &next->camera.input;
    if (adopts && input->has_layout &&
        !camera_plan(&next->camera, source_info(input->source), error)) {
        return false;
    }
    const struct camera_info info = camera_info(&next->camera, input);
    if (!sinks_layout(next->sinks, &info, error)) {
        return false;
    }
    if (adopts && input->delivered && next->camera.pipeline && running->camera.pipeline) {
        pipeline_inherit(next->camera.pipeline, running->camera.pipeline);
    }
    if (adopts) {
        const struct source_request request = instance_source_request(next, reload->context);
        input_move(&next->camera.input, &running->camera.input, &request);
    }
    return true;
}

static void commit(struct reload *reload, struct instance *running)
{
    struct instance old = *running;
    camera_inherit(&reload->next.camera, &old.camera);
    pthread_mutex_lock(&reload->context->lock);
    *running = reload->next;
    sinks_start(running->sinks, old.sinks);
    old.sinks = NULL;
    pthread_mutex_unlock(&reload->context->lock);
    instance_close(&old, running);
}

void reload_end(struct reload *reload, struct instance *running)
{
    pthread_join(reload->thread, NULL);
    reload->active = false;
    reload->prepared = false;
    if (reload->cancelled) {
        instance_close(&reload->next, running);
        return;
    }
    const bool taken =
        reload->outcome != RELOAD_REFUSED && hand_over_source(reload, running, &reload->refusal);
    if (taken) {
        commit(reload, running);
        instance_announce(running);
    } else {
        instance_close(&reload->next, running);
    }
    process_trim_memory();
    if (taken) {
        log_info("reloaded the configuration");
    } else {
        log_refusal(reload);
    }
    service_ready();
}
