#include "daemon/daemon.h"

#include "base/clock.h"

#include <malloc.h>
#include <math.h>
#include <string.h>
#include <sys/prctl.h>

// Seconds. A source that is slower to answer does not hold up the start.
static const double FIRST_LAYOUT_WAIT = 2;
// Seconds. A frame decoded ahead ages by one frame's work, so a slow pipeline does not do it.
static const double LOOK_AHEAD_LIMIT = 0.1;

// --- Planning.

struct pipeline *daemon_plan(struct daemon *daemon, const struct camera *camera,
                             const struct source_info *info, struct error *error)
{
    // No frame is measured meanwhile, so no window spans the wait.
    sinks_summarise(&daemon->sinks);
    service_compiling();
    const struct source_info copy = *info; // a stop may close the source meanwhile
    signals_enter_device(&daemon->signals);
    struct pipeline *pipeline =
        planning_plan(camera->gpu, camera->config, &copy, planning_inspects(camera->config), error);
    if (pipeline && !pipeline_warm(pipeline, error)) {
        pipeline_free(pipeline);
        pipeline = NULL;
    }
    signals_leave_device(&daemon->signals);
    window_restart(&daemon->sinks.window, clock_monotonic());
    return pipeline;
}

static bool replan(struct daemon *daemon, const struct source_info *info, struct error *error)
{
    struct camera *camera = &daemon->camera;
    const bool first = !camera->pipeline;
    pipeline_free(camera->pipeline);
    camera->pipeline = NULL;
    camera->pipeline = daemon_plan(daemon, camera, info, error);
    if (!camera->pipeline) {
        return false;
    }
    daemon->layout = info->layout;
    if (first) {
        daemon->plan_by = INFINITY;
        service_ready();
    }
    return true;
}

bool daemon_announce(struct daemon *daemon, struct error *error)
{
    const struct camera *camera = &daemon->camera;
    if (!camera->input->has_layout) {
        return true;
    }
    const struct source_info *info = source_info(camera->input->source);
    const struct sink_layout layout = {
        .source = info->name,
        .format = info->format,
        .device = gpu_traits(camera->gpu)->name,
        .width = info->layout.width,
        .height = info->layout.height,
        .fps = info->fps,
        .plan_bytes = pipeline_bytes(camera->pipeline),
        .capture_bytes = info->bytes,
    };
    char status[1024];
    snprintf(status, sizeof status, "%s is measuring %s, %d x %d %s, on %s", camera->config->name,
             layout.source, layout.width, layout.height, layout.format, layout.device);
    if (!camera->input->flapping) {
        log_info("%s", status);
    }
    service_status(status);
    return sinks_layout(&daemon->sinks, &layout, error);
}

static bool take_layout(struct daemon *daemon, struct error *error)
{
    struct camera *camera = &daemon->camera;
    const struct source_info *info = source_info(camera->input->source);
    if (camera->pipeline && layout_equal(&daemon->layout, &info->layout)) {
        pipeline_use_buffers(camera->pipeline, info->buffers, info->buffer_count);
        pipeline_rewind(camera->pipeline);
    } else {
        if (daemon->sinks.camera_online) {
            analyzers_interrupt(camera->analyzers);
        }
        if (!replan(daemon, info, error)) {
            return false;
        }
    }
    return daemon_announce(daemon, error);
}

// --- Frames.

static bool upload_frame(struct daemon *daemon, struct frame *frame, struct error *error)
{
    // Not the file's own time, which starts again when a command does.
    frame->time = clock_monotonic();
    signals_enter_device(&daemon->signals);
    const bool uploaded = pipeline_upload(daemon->camera.pipeline, frame, error);
    signals_leave_device(&daemon->signals);
    return uploaded;
}

static bool start_frame(struct daemon *daemon, const struct frame *frame, struct error *error)
{
    const bool inspect = sinks_want_inspection(&daemon->sinks);
    signals_enter_device(&daemon->signals);
    const bool started = pipeline_start(daemon->camera.pipeline, inspect, error);
    signals_leave_device(&daemon->signals);
    daemon->frame = *frame;
    daemon->under_way = started;
    return started;
}

static bool finish_frame(struct daemon *daemon, struct error *error)
{
    if (!daemon->under_way) {
        return true;
    }
    struct camera *camera = &daemon->camera;
    signals_enter_device(&daemon->signals);
    struct report *report = pipeline_finish(camera->pipeline, error);
    signals_leave_device(&daemon->signals);
    daemon->under_way = false;
    if (!report) {
        return false;
    }
    source_release(camera->input->source, &daemon->frame);
    report->time = daemon->frame.time;
    analyzers_frame(camera->analyzers, report);
    daemon->frame_seconds = clock_monotonic() - daemon->frame.time;
    sinks_frame(&daemon->sinks, report, daemon->frame_seconds);
    return true;
}

// Whether to decode a waiting frame while the kernels run on this one.
static bool looks_ahead(const struct daemon *daemon)
{
    return daemon->frame_seconds < LOOK_AHEAD_LIMIT &&
           strstr(source_info(daemon->camera.input->source)->format, "JPEG");
}

static double next_deadline(const struct daemon *daemon)
{
    return fmin(fmin(window_deadline(&daemon->sinks.window), daemon->service.next_heartbeat),
                daemon->plan_by);
}

static bool lose_source(struct daemon *daemon, enum source_status status, struct error *error)
{
    struct camera *camera = &daemon->camera;
    // Waiting cures an absent camera, but not a wrong setting.
    const bool misconfigured =
        status == SOURCE_FAILED && error->code == EX_CONFIG && !camera->pipeline;
    if (!camera->input->reopenable || misconfigured) {
        daemon->ended = !misconfigured;
        return status == SOURCE_END;
    }
    if (camera->pipeline) {
        pipeline_use_buffers(camera->pipeline, NULL, 0);
    } else {
        daemon->plan_by = 0;
    }
    const char *cause = status == SOURCE_END ? "its stream has ended" : error->message;
    input_lose(camera->input, cause);
    service_status(cause);
    analyzers_interrupt(camera->analyzers);
    sinks_camera(&daemon->sinks, false);
    return true;
}

// Reads once, and keeps the pipeline moving.
static bool turn(struct daemon *daemon, struct error *error)
{
    struct camera *camera = &daemon->camera;
    struct frame frame;
    enum source_status status = SOURCE_WAITING;
    if (!daemon->under_way || looks_ahead(daemon)) {
        status =
            input_read(camera->input, camera->pipeline ? pipeline_staging(camera->pipeline) : NULL,
                       daemon->under_way ? 0 : next_deadline(daemon), &frame, error);
    }
    if (camera->input->source) {
        sinks_drop(&daemon->sinks, source_take_dropped(camera->input->source));
    }
    if ((status == SOURCE_FRAME && !upload_frame(daemon, &frame, error)) ||
        !finish_frame(daemon, error)) {
        return false;
    }
    switch (status) {
    case SOURCE_FRAME:
        return start_frame(daemon, &frame, error);
    case SOURCE_LAYOUT:
        return take_layout(daemon, error);
    case SOURCE_END:
    case SOURCE_FAILED:
        return lose_source(daemon, status, error);
    default:
        return true;
    }
}

// --- The loop.

static bool keep_time(struct daemon *daemon, struct error *error)
{
    const double now = clock_monotonic();
    service_beat(&daemon->service, now);
    if (now >= window_deadline(&daemon->sinks.window)) {
        sinks_summarise(&daemon->sinks);
    }
    if (now >= daemon->plan_by) {
        const struct source_info guess = planning_guess(daemon->camera.config);
        return replan(daemon, &guess, error);
    }
    return true;
}

static bool loop(struct daemon *daemon, struct error *error)
{
    unsigned requests = 0;
    while (!daemon->ended && !daemon->sinks.reader_gone) {
        requests |= signals_take(&daemon->signals);
        if (requests && !finish_frame(daemon, error)) {
            return false;
        }
        if (requests & REQUEST_STOP) {
            break;
        }
        if (requests & REQUEST_RELEARN) {
            requests &= ~REQUEST_RELEARN;
            log_info("learning the scene again, as asked");
            analyzers_relearn(daemon->camera.analyzers);
        }
        if (requests & REQUEST_RELOAD && daemon->camera.pipeline) {
            requests &= ~REQUEST_RELOAD;
            if (!daemon_reload(daemon, error)) {
                return false;
            }
        }
        if (!keep_time(daemon, error) || !turn(daemon, error)) {
            return false;
        }
    }
    return true;
}

// On the signals' thread, while the loop is stuck in the device.
static void say_goodbye(void *context)
{
    struct daemon *daemon = context;
    service_stopping();
    sinks_close(&daemon->sinks, SINK_STOP, &(struct error){0});
    analyzers_close(daemon->camera.analyzers);
    // A camera's buffers may be in use, and the exit releases them; a command must be ended.
    if (daemon->camera.input->settings.command.count > 0) {
        input_close(daemon->camera.input);
    }
}

bool daemon_run(const struct config_origin *origin, const struct config *config, bool prints,
                struct error *error)
{
    // Left to itself, glibc raises this at the first large free; the heap then keeps the large
    // blocks of each old plan and stream.
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
    // Else the kernel, over time, rounds the heap and the stacks up to pages of 2 MiB.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    struct daemon daemon = {.origin = origin, .camera.config = config, .service = service_make()};
    struct camera *camera = &daemon.camera;
    const struct camera none = {0};
    sinks_init(&daemon.sinks, prints);
    if (!signals_open(&daemon.signals, say_goodbye, &daemon, error)) {
        return false;
    }
    bool done = camera_open(camera, &none, daemon.signals.wake_fd, error) &&
                sinks_open(&daemon.sinks, config, state_folder_path(camera->folder), error);
    daemon.plan_by = clock_monotonic() + FIRST_LAYOUT_WAIT;
    done = done && loop(&daemon, error);

    service_stopping();
    const bool drains = daemon.ended && daemon.sinks.telemetry.frames > 0;
    if (!drains) {
        signals_answer_stop(&daemon.signals);
    }
    struct error undelivered;
    if (!sinks_close(&daemon.sinks, drains ? SINK_DRAIN : SINK_STOP, &undelivered) && done) {
        *error = undelivered;
        done = false;
    }
    signals_close(&daemon.signals);
    camera_close(camera, &none);
    return done;
}
