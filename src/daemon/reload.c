#include "daemon/reload.h"

#include "base/clock.h"
#include "base/process.h"
#include "base/thread.h"
#include "base/url.h"
#include "daemon/edits_store.h"
#include "daemon/service.h"
#include "daemon/total_changes.h"
#include "model/pixel_format.h"

#include <sys/eventfd.h>
#include <sys/stat.h>

// Opens the new instance's source, plans for it, and starts its first frame.
static bool await_first_frame(struct reload *reload, struct error *error)
{
    struct camera *camera = &reload->next.camera;
    const struct source_request request = instance_source_request(&reload->next, reload->context);
    const double timeout = source_first_frame_timeout(request.settings);
    double deadline = clock_monotonic() + timeout;
    enum source_status status = SOURCE_WAITING;
    bool working = camera_restart(camera, &request, error);
    while (working && status != SOURCE_FRAME) {
        service_busy();
        working = camera_step(camera, deadline, &status, error) && status != SOURCE_FAILED;
        if (status == SOURCE_CORRUPT && error->code == EX_CONFIG) {
            working = false; // its pictures do not suit the new settings
        }
        if (working && status == SOURCE_LAYOUT) {
            working = camera_take_layout(camera, error);
            deadline = clock_monotonic() + timeout;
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

// The address is known to work, and its camera may serve only one client at a time. So it is opened
// only after the commit, and until then the plan is for pictures of the same size.
static bool prepare_to_reopen(struct reload *reload, const struct source_request *request,
                              struct error *error)
{
    struct source_info expected = reload->source;
    if (request->colour) {
        expected.layout =
            pixel_format_packed("RGB24", expected.layout.width, expected.layout.height);
        expected.layout.orientation = reload->source.layout.orientation;
    }
    if (!camera_restart(&reload->next.camera, request, error)) {
        return false;
    }
    return camera_plan(&reload->next.camera, &expected, error);
}

// Whether a new source may have failed only because the old one is open.
static bool seems_busy(const struct source_settings *settings, const struct error *failure,
                       double seconds_taken)
{
    // A network camera may leave a second client waiting, but a device says so at once.
    if (settings->command.count == 0 && url_is(settings->path)) {
        return failure->code != EX_NOPERM && failure->code != EX_NOINPUT;
    }
    return seconds_taken < settings->timeout;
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
    reload->outcome = RELOAD_NEW_SOURCE;
    // A paused camera must not be opened, not even to try it.
    if (reload->paused) {
        return camera_restart(camera, &new, error) && camera_plan(camera, &reload->source, error);
    }
    if (relation == SOURCES_SAME_REOPENED) {
        return prepare_to_reopen(reload, &new, error);
    }
    const double start = clock_monotonic();
    if (await_first_frame(reload, error)) {
        return true;
    }
    if (!camera->input.reopenable || error->code == EX_CONFIG) {
        return false;
    }
    if (relation == SOURCES_MAY_SHARE_DEVICE && reload->online &&
        seems_busy(new.settings, error, clock_monotonic() - start)) {
        reload->outcome = RELOAD_SAME_DEVICE;
    } else if (reload->online) {
        return false;
    }
    // The new source has failed, but the reload goes on: either it will be tried again once the old
    // one is closed, or the old one is not working either.
    return camera_plan(camera, &reload->source, error);
}

static bool load_config(struct reload *reload, struct error *error)
{
    // A pipe that has been read is empty, and would pass for the defaults.
    struct config_origin origin = *reload->context->origin;
    for (int i = 0; i < origin.path_count; i++) {
        const char *path = origin.paths[i];
        struct stat status;
        if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) {
            return error_set(error, EX_CONFIG, "%s is a pipe, and cannot be read again", path);
        }
    }
    origin.edit = reload->edit ? &reload->edit->edit : NULL;
    struct config_draft *draft = config_begin(&origin, error);
    if (!draft) {
        return false;
    }
    const struct folder_query query = config_query(draft);
    struct camera_folder folder;
    if (folder_find_next(&query, &reload->running->config->folder, &folder)) {
        reload->next.ledger = reload->running->ledger;
        folder_link_home(&folder);
    }
    reload->next.config = config_finish(draft, &folder, error);
    if (!reload->next.config) {
        folder_unlink_home(&folder);
    }
    return reload->next.config;
}

// This is the last step, so that only a setup that has passed every check reaches the disk.
static bool save_edit(const struct reload *reload, struct error *error)
{
    const struct config *config = reload->next.config;
    if (reload->edit && !config->camera.pipeline.editable) {
        return error_set(error, EX_NOPERM, "the configuration file has turned http.edit off");
    }
    if (reload->edit) {
        return edits_save(&config->edits, ledger_store(reload->next.ledger), error);
    }
    edits_keep(&config->edits, ledger_store(reload->next.ledger));
    return true;
}

static void *prepare(void *argument)
{
    struct reload *reload = argument;
    struct error *error = &reload->refusal;
    if (!load_config(reload, error) || !instance_open(&reload->next, reload->context, error) ||
        !prepare_source(reload, error) || !save_edit(reload, error)) {
        reload->outcome = RELOAD_REFUSED;
    }
    reload->prepared = true;
    eventfd_write(reload->context->wake_fd, 1);
    return NULL;
}

static void report_outcome(const struct reload *reload, bool taken)
{
    if (taken) {
        log_info("reloaded the configuration%s",
                 reload->edit ? ", with an edit from the page" : "");
    } else {
        log_error("keeping the old configuration: %s", reload->refusal.message);
    }
    service_ready();
    if (reload->edit) {
        reload->edit->taken = taken;
        reload->edit->refusal = reload->refusal;
        sem_post(&reload->edit->done);
    }
}

void reload_begin(struct reload *reload, const struct instance *running,
                  struct daemon_context *context)
{
    service_reloading();
    *reload = (struct reload){
        .context = context,
        .running = running,
        .edit = atomic_exchange(&context->edit, NULL),
        .source.layout = running->camera.layout,
        .source.fps = running->camera.device.fps,
        .online = running->camera.input.delivered,
        .paused = running->camera.paused,
    };
    reload->active = thread_start(&reload->thread, "reload", prepare, reload, &reload->refusal);
    if (!reload->active) {
        report_outcome(reload, false);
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
    if (!outputs_layout(next->setup, &info, next->camera.layout.bytes, error)) {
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
    running->camera.paused = reload->paused && old.camera.paused;
    if (reload->edit) {
        total_changes_follow(running->ledger, &reload->edit->edit, &running->config->schema);
    }
    instance_commit(running, reload->context);
    pthread_mutex_unlock(&reload->context->lock);
    instance_close(&old, running);
    if (!running->config->camera.pipeline.editable) {
        review_queue_clear(reload->context->review_queue);
    }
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
        if (reload->edit && reload->outcome != RELOAD_REFUSED) {
            edits_undo(&reload->next.config->edits, ledger_store(reload->next.ledger));
        }
        instance_close(&reload->next, running);
    }
    process_trim_memory();
    report_outcome(reload, taken);
}
