#include "daemon/loop.h"

#include "base/clock.h"
#include "base/process.h"
#include "daemon/observation.h"

#include <sys/eventfd.h>

// All in seconds.
static const double FIRST_LAYOUT_WAIT = 2; // a slower source does not hold up the start
static const double CORRUPT_WARNING_INTERVAL = 60;
static const double DRAIN_WAIT = 10; // how long to wait for a broker that makes no progress
static const double DRAIN_POLL_PERIOD = 0.01;

// If this thread is late for a stop, the main thread closes the outputs, keeps the lock and exits.
static struct outputs *lock_outputs(struct loop *loop)
{
    pthread_mutex_lock(&loop->context.lock);
    return &loop->context.outputs;
}

static void unlock_outputs(struct loop *loop)
{
    pthread_mutex_unlock(&loop->context.lock);
}

static bool wants_inspection(void *loop)
{
    const bool wanted = outputs_want_inspection(lock_outputs(loop));
    unlock_outputs(loop);
    return wanted;
}

static void on_event(void *loop, const struct event *event)
{
    outputs_event(lock_outputs(loop), event);
    unlock_outputs(loop);
}

static bool on_report(void *context, struct report *report, struct error *error)
{
    (void)error;
    struct loop *loop = context;
    ledger_exchange(loop->instance.ledger, loop->instance.camera.tally, report->values);
    struct outputs *outputs = lock_outputs(loop);
    if (outputs_want_marks(outputs) && !report->marks) {
        analyzers_draw(loop->instance.camera.analyzers, report);
    }
    outputs_frame(outputs, report);
    unlock_outputs(loop);
    return true;
}

void loop_init(struct loop *loop)
{
    loop->service = service_make();
    loop->context.callbacks = (struct camera_request){
        .warm = true,
        .keeps_pace = true,
        .progress = service_busy,
        .context = loop,
        .wants_inspection = wants_inspection,
        .on_event = on_event,
        .on_report = on_report,
    };
}

// Plans the pipeline for the source's layout or, until the source has one, for a guessed layout.
static bool plan(struct loop *loop, struct error *error)
{
    struct camera *camera = &loop->instance.camera;
    const bool first = !camera->pipeline;
    // No frame is measured while planning, so the summary's window is ended first.
    outputs_summarise(lock_outputs(loop));
    unlock_outputs(loop);
    const struct source_info guess = camera_guess_source(camera->request.settings);
    if (camera->input.has_layout) {
        if (!camera_take_layout(camera, error)) {
            return false;
        }
    } else if (!camera_plan(camera, &guess, error)) {
        return false;
    }
    const struct camera_info info = camera_info(camera, &camera->input);
    struct output_setup *setup = lock_outputs(loop)->setup;
    window_restart(&setup->window, clock_monotonic());
    const bool planned = outputs_layout(setup, &info, camera->layout.bytes, error);
    unlock_outputs(loop);
    loop->plan_by = INFINITY;
    if (planned) {
        process_trim_memory();
        instance_announce(&loop->instance);
    }
    if (planned && first) {
        service_ready();
    }
    return planned;
}

static void go_offline(struct loop *loop)
{
    analyzers_interrupt(loop->instance.camera.analyzers);
    loop->instance.camera.analyzed = NULL;
    outputs_camera(lock_outputs(loop), false);
    unlock_outputs(loop);
}

static bool lose_source(struct loop *loop, enum source_status status, struct error *error)
{
    struct camera *camera = &loop->instance.camera;
    // An absent camera may come back, but a wrong setting will not fix itself.
    const bool misconfigured =
        status == SOURCE_FAILED && error->code == EX_CONFIG && !camera->pipeline;
    if (!camera->input.reopenable || misconfigured) {
        loop->ended = !misconfigured;
        return status == SOURCE_END;
    }
    if (status == SOURCE_END) {
        error_set(error, EX_IOERR, "its stream has ended");
    }
    input_note_loss(&camera->input, error);
    camera_release_source(camera);
    loop->plan_by = camera->pipeline ? INFINITY : 0;
    service_status(error->message);
    go_offline(loop);
    return true;
}

// Returns when something is next due.
static double poll_timers(struct loop *loop)
{
    const double now = clock_monotonic();
    service_beat(&loop->service, now);
    struct source *source = loop->instance.camera.input.source;
    ledger_exchange(loop->instance.ledger, loop->instance.camera.tally, NULL);
    struct outputs *outputs = lock_outputs(loop);
    outputs_drop(outputs, source ? source_take_dropped(source) : 0);
    const double due = fmin(outputs_poll(outputs), observation_due(&loop->context));
    unlock_outputs(loop);
    return fmin(fmin(due, loop->service.next_heartbeat), loop->plan_by);
}

static bool step(struct loop *loop, struct error *error)
{
    if (clock_monotonic() >= loop->plan_by && !plan(loop, error)) {
        return false;
    }
    enum source_status status;
    if (!camera_step(&loop->instance.camera, poll_timers(loop), &status, error)) {
        return false;
    }
    if (status == SOURCE_CORRUPT && clock_monotonic() >= loop->next_corrupt_warning) {
        loop->next_corrupt_warning = clock_monotonic() + CORRUPT_WARNING_INTERVAL;
        log_warning("dropped a frame: %s", error->message);
    }
    if (status == SOURCE_SILENT) {
        log_warning("the camera is offline: %s", error->message);
        go_offline(loop);
    }
    if (status == SOURCE_END || status == SOURCE_FAILED) {
        poll_timers(loop); // to count the source's last drops
        return lose_source(loop, status, error);
    }
    if (status == SOURCE_LAYOUT) {
        return plan(loop, error);
    }
    return true;
}

static bool pause_camera(struct loop *loop, struct error *error)
{
    struct camera *camera = &loop->instance.camera;
    if (!camera->paused) {
        if (!camera_pause(camera, error)) {
            return false;
        }
        if (!camera->pipeline && camera->input.reopenable) {
            loop->plan_by = 0; // a paused camera gives no layout, so plan for a guess at once
        }
        instance_announce(&loop->instance);
    }
    // A reload that began before the pause may still have a camera open, so the pause is announced
    // only once that reload has ended.
    if (!loop->reload.active || loop->reload.paused) {
        outputs_pause(lock_outputs(loop), true);
        unlock_outputs(loop);
    }
    go_offline(loop);
    return true;
}

static void resume_camera(struct loop *loop)
{
    if (loop->instance.camera.paused) {
        log_info("resuming, as asked");
        camera_resume(&loop->instance.camera);
        instance_announce(&loop->instance);
    }
    outputs_pause(lock_outputs(loop), false);
    unlock_outputs(loop);
}

static bool follow_pause(struct loop *loop, struct error *error)
{
    const bool wanted = loop->context.wants_pause;
    if (wanted == loop->instance.camera.paused &&
        wanted == loop->context.outputs.telemetry.paused) {
        return true;
    }
    if (wanted) {
        return pause_camera(loop, error);
    }
    resume_camera(loop);
    return true;
}

static bool obey_commands(struct loop *loop, struct error *error)
{
    struct camera *camera = &loop->instance.camera;
    eventfd_read(loop->context.wake_fd, &(eventfd_t){0});
    if ((loop->context.stopping || loop->reload.prepared) && !camera_finish(camera, error)) {
        return false;
    }
    if (loop->reload.prepared) {
        reload_end(&loop->reload, &loop->instance);
    }
    if (!follow_pause(loop, error) || !observation_serve(&loop->context, &loop->instance, error)) {
        return false;
    }
    if (atomic_exchange(&loop->context.relearns, false)) {
        log_info("learning the scene again, as asked");
        analyzers_relearn(camera->analyzers);
    }
    if (camera->pipeline && !loop->reload.active &&
        atomic_exchange(&loop->context.reloads, false)) {
        reload_begin(&loop->reload, &loop->instance, &loop->context);
    }
    return true;
}

// Waits until all output is delivered: for the broker as long as it makes progress, for the
// actions, and for a reader of stdout however slow it is.
static bool drain(struct loop *loop, struct error *error)
{
    const struct writer *printer = loop->context.outputs.printer;
    uint64_t before = UINT64_MAX;
    for (double deadline = 0; !loop->context.stopping;) {
        struct outputs *outputs = lock_outputs(loop);
        const uint64_t left = outputs_drain(outputs, error);
        const bool busy = alerts_are_busy(outputs->setup->alerts) || (printer && printer->used > 0);
        unlock_outputs(loop);
        const double now = clock_monotonic();
        if (left < before) {
            deadline = now + DRAIN_WAIT;
        }
        before = left;
        if ((left == 0 || now >= deadline) && !busy) {
            return left == 0;
        }
        service_beat(&loop->service, now);
        clock_sleep(-1, now + DRAIN_POLL_PERIOD);
    }
    return true;
}

bool loop_run(struct loop *loop, struct error *error)
{
    loop->plan_by = clock_monotonic() + FIRST_LAYOUT_WAIT;
    bool working = true;
    while (working && !loop->ended) {
        working = obey_commands(loop, error);
        if (loop->context.stopping) {
            break;
        }
        if (working) {
            working = step(loop, error);
        }
    }
    struct error undelivered;
    if (loop->ended && loop->context.outputs.telemetry.frames > 0 && !drain(loop, &undelivered) &&
        working) {
        *error = undelivered;
        working = false;
    }
    if (loop->reload.active) {
        loop->reload.cancelled = true;
        eventfd_write(loop->context.wake_fd, 1); // its source may be waiting
        reload_end(&loop->reload, &loop->instance);
    }
    analyzers_finish(loop->instance.camera.analyzers);
    return working;
}
