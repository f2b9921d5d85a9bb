#include "camera/camera.h"

#include "base/clock.h"
#include "base/process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Seconds. A live frame that is decoded ahead ages by one frame's work, so a slow pipeline does not
// decode ahead.
static const double LOOK_AHEAD_LIMIT = 0.1;
// A gap between live frames counts in full up to source.timeout, or this many times the last gap.
static const double LONGEST_GAP_RATIO = 3;
// Seconds. Only after a longer gap do we check whether the process was suspended.
static const double SHORTEST_SUSPENSION = 0.5;

static bool open_analyzers(struct camera *camera, struct error *error)
{
    const struct camera_request *request = &camera->request;
    camera->tally = tally_create(request->schema);
    if (!camera->tally) {
        return error_no_memory(error);
    }
    const struct analyzers_request analyzers = {
        .settings = &request->settings->analyzers,
        .products = camera_products(request->settings),
        .schema = request->schema,
        .tally = camera->tally,
        .store = request->store,
        .listener = {request->on_event, request->context},
    };
    camera->analyzers = analyzers_open(&analyzers, error);
    return camera->analyzers != NULL;
}

bool camera_open(struct camera *camera, const struct camera_request *request, struct error *error)
{
    *camera = (struct camera){.request = *request};
    if (!device_choice_open(&camera->device, &request->settings->pipeline.opencl, error)) {
        return false;
    }
    return open_analyzers(camera, error);
}

void camera_close(struct camera *camera)
{
    // The pipeline goes first: a frame may be under way, in the source's memory.
    pipeline_free(camera->pipeline);
    input_close(&camera->input);
    lead_in_free(&camera->lead_in);
    analyzers_close(camera->analyzers);
    tally_free(camera->tally);
    device_choice_close(&camera->device);
    *camera = (struct camera){0};
}

void camera_release_source(struct camera *camera)
{
    camera->analyzed = NULL;
    if (camera->pipeline) {
        pipeline_use_buffers(camera->pipeline, NULL, 0);
    }
    lead_in_free(&camera->lead_in);
    input_close(&camera->input);
}

bool camera_restart(struct camera *camera, const struct source_request *request,
                    struct error *error)
{
    camera_release_source(camera);
    camera->time = 0;
    camera->source_time = 0;
    camera->gap = 0;
    camera->continues = false;
    camera->input_start = 0;
    if (camera->frames > 0) {
        tally_clear(camera->tally);
        if (!analyzers_restart(camera->analyzers, error)) {
            return false;
        }
    }
    camera->frames = 0;
    camera->reads_ahead =
        !request->realtime && camera->request.settings->pipeline.metrics.motion.common.enabled;
    return input_open(&camera->input, request, error);
}

bool camera_continue(struct camera *camera, const struct source_request *request,
                     struct error *error)
{
    camera_release_source(camera);
    camera->continues = true;
    camera->input_start = camera->recording_end;
    return input_open(&camera->input, request, error);
}

static bool check_size(const struct camera *camera, const struct layout *layout,
                       struct error *error)
{
    struct framing framing;
    return framing_find(&camera->request.settings->source.framing, layout, &framing, error) &&
           analyzers_check_size(camera->analyzers, framing.width, framing.height, error);
}

bool camera_plan(struct camera *camera, const struct source_info *info, struct error *error)
{
    camera->analyzed = NULL;
    const struct device_demands demands = {
        .fps = camera->request.keeps_pace ? info->fps : 0,
        .warm = camera->request.warm,
        .retry_failures = camera->request.retries_devices,
    };
    if (camera->pipeline && layout_equal(&camera->layout, &info->layout) &&
        device_choice_suits(&camera->device, demands.fps)) {
        pipeline_use_buffers(camera->pipeline, info->buffers, info->buffer_count);
        if (!camera->continues) {
            pipeline_rewind(camera->pipeline);
        }
        return true;
    }
    if (!info->size_guessed && !check_size(camera, &info->layout, error)) {
        return false;
    }
    const struct pipeline_request request = {
        .settings = &camera->request.settings->pipeline,
        .schema = camera->request.schema,
        .layout = info->layout,
        .framing = camera->request.settings->source.framing,
        .buffers = info->buffers,
        .buffer_count = info->buffer_count,
        .inspectable = camera->request.inspectable,
        .progress = camera->request.progress,
    };
    if (request.progress) {
        request.progress();
    }
    pipeline_free(camera->pipeline);
    camera->layout = info->layout;
    camera->pipeline = device_choice_plan(&camera->device, &request, &demands, error);
    return camera->pipeline;
}

bool camera_take_layout(struct camera *camera, struct error *error)
{
    const struct source_info *info = source_info(camera->input.source);
    if (info->layout.width != camera->layout.width ||
        info->layout.height != camera->layout.height) {
        analyzers_interrupt(camera->analyzers);
    }
    return camera_plan(camera, info, error);
}

struct camera_info camera_info(const struct camera *camera, const struct input *input)
{
    if (!input->has_layout) {
        return (struct camera_info){0};
    }
    const struct source_info *source = source_info(input->source);
    struct framing framing;
    framing_find(&camera->request.settings->source.framing, &source->layout, &framing,
                 &(struct error){0});
    struct camera_info info = {
        .width = framing.width,
        .height = framing.height,
        .fps = source->fps_guessed ? NAN : source->fps,
        .plan_bytes = pipeline_bytes(camera->pipeline),
        .capture_bytes = source->bytes,
    };
    snprintf(info.source, sizeof info.source, "%s", source->name);
    snprintf(info.format, sizeof info.format, "%s", source->format);
    snprintf(info.device, sizeof info.device, "%s", gpu_traits(camera->device.gpu)->name);
    return info;
}

// The daemon's analyzers outlast any one source, and count only the time during which the camera
// was watched. So their time is the sum of the gaps between frames. A very long gap is cut short,
// and so is one in which the process was suspended.
static double watched_time(struct camera *camera, double source_time)
{
    const double gap = MAX(source_time - camera->source_time, 0);
    double longest = MAX(LONGEST_GAP_RATIO * camera->gap, camera->request.settings->source.timeout);
    if (gap > SHORTEST_SUSPENSION && process_was_suspended()) {
        longest = camera->gap;
    }
    camera->source_time = source_time;
    camera->gap = gap;
    camera->time += MIN(gap, longest);
    return camera->time;
}

static bool keeps_frames(const struct camera *camera)
{
    return camera->request.settings->pipeline.keeps_frames;
}

static bool analyze_report(struct camera *camera, struct error *error)
{
    struct report *report = camera->report;
    if (!report) {
        return true;
    }
    camera->report = NULL;
    if (camera->input.request.realtime) {
        report->time = watched_time(camera, report->time);
    }
    if (camera->input.recorded) {
        report->unix_time = NAN;
    } else {
        report->unix_time = clock_unix_if_set();
    }
    analyzers_frame(camera->analyzers, report);
    camera->analyzed = report;
    camera->latency = clock_monotonic() - report->read_at;
    const bool reported = camera->request.on_report(camera->request.context, report, error);
    if (keeps_frames(camera)) {
        report->source.data = NULL;
        source_release(camera->input.source, &camera->reported_frame);
    }
    return reported;
}

// Waits for the frame that is under way, if any, and keeps its report for the analyzers.
static bool take_report(struct camera *camera, struct error *error)
{
    if (!camera->under_way) {
        return true;
    }
    camera->under_way = false;
    if (!analyze_report(camera, error)) {
        return false;
    }
    camera->report = pipeline_finish(camera->pipeline, error);
    if (!camera->report) {
        return false;
    }
    camera->report->frame = camera->number;
    camera->report->time = camera->frame.time;
    camera->report->read_at = camera->read_at;
    if (keeps_frames(camera)) {
        camera->reported_frame = camera->frame;
        camera->report->source = pipeline_finished_frame(camera->pipeline, &camera->frame);
    } else {
        source_release(camera->input.source, &camera->frame);
    }
    return true;
}

bool camera_finish(struct camera *camera, struct error *error)
{
    return take_report(camera, error) && analyze_report(camera, error);
}

bool camera_observe(const struct camera *camera, struct lesson *lessons, int count,
                    struct error *error)
{
    for (int i = 0; i < count; i++) {
        lessons[i].answer = camera->analyzed->values[lessons[i].index];
        if (!analyzers_observe(camera->analyzers, camera->analyzed, &lessons[i], error)) {
            return false;
        }
    }
    return true;
}

static void copy_frame(struct camera *camera, const struct frame *frame)
{
    *camera->copy = (struct frame_copy){true, camera->layout, malloc(camera->layout.bytes)};
    if (camera->copy->data) {
        memcpy(camera->copy->data, frame->data, camera->layout.bytes);
    }
    camera->copy = NULL;
}

bool camera_submit(struct camera *camera, const struct frame *frame, struct error *error)
{
    const struct camera_request *request = &camera->request;
    const double read_at = clock_monotonic();
    if (camera->copy) {
        copy_frame(camera, frame);
    }
    if (!pipeline_upload(camera->pipeline, frame, error) || !take_report(camera, error)) {
        return false;
    }
    const bool inspect = !request->wants_inspection || request->wants_inspection(request->context);
    camera->frame = *frame;
    camera->read_at = read_at;
    camera->number = camera->frames++;
    camera->under_way = pipeline_start_watched(camera->pipeline, inspect, camera->watcher, error);
    if (!camera->under_way) {
        return false;
    }
    // While the upload is still running, return and read the next frame meanwhile. That is not
    // possible if frames are kept, since the next would overwrite the one that the report still
    // needs.
    if (pipeline_awaits_upload(camera->pipeline) && !keeps_frames(camera)) {
        return true;
    }
    // The device works on this frame while the host analyzes the previous one.
    if (!analyze_report(camera, error)) {
        return false;
    }
    return pipeline_continue(camera->pipeline, error);
}

// Whether to read a frame that is waiting while the kernels run on this one.
static bool looks_ahead(const struct camera *camera)
{
    if (!camera->input.request.realtime) {
        return true;
    }
    return camera->latency < LOOK_AHEAD_LIMIT &&
           strstr(source_info(camera->input.source)->format, "JPEG");
}

static bool read_lead_in(struct camera *camera, struct error *error)
{
    camera->reads_ahead = false;
    if (!lead_in_read(&camera->lead_in, &camera->input, camera->later_parts, error)) {
        return false;
    }
    const int every = camera->request.settings->pipeline.metrics.motion.common.every;
    return lead_in_teach(&camera->lead_in, camera->pipeline, every, error);
}

static enum source_status read_frame(struct camera *camera, double deadline, struct frame *frame,
                                     struct error *error)
{
    uint8_t *staging = NULL;
    if (camera->input.has_layout) {
        staging = pipeline_staging(camera->pipeline);
    }
    if (lead_in_is_pending(&camera->lead_in)) {
        return lead_in_next(&camera->lead_in, staging, frame, error);
    }
    // An idle source must not hold back the report that is under way.
    return input_read(&camera->input, staging, camera->under_way ? 0 : deadline, frame, error);
}

bool camera_step(struct camera *camera, double deadline, enum source_status *status,
                 struct error *error)
{
    struct frame frame;
    *status = SOURCE_WAITING;
    if (camera->paused && camera->input.reopenable) {
        clock_sleep(camera->input.request.wake_fd, deadline);
        return true;
    }
    if (camera->reads_ahead && camera->input.has_layout && !read_lead_in(camera, error)) {
        return false;
    }
    if (!camera->under_way || looks_ahead(camera)) {
        *status = read_frame(camera, deadline, &frame, error);
    }
    if (*status == SOURCE_FRAME && camera->paused) {
        source_release(camera->input.source, &frame);
        *status = SOURCE_WAITING;
    }
    if (*status == SOURCE_FRAME) {
        frame.time += camera->input_start;
        camera->recording_end = frame.time + 1 / source_info(camera->input.source)->fps;
        return camera_submit(camera, &frame, error);
    }
    if (*status == SOURCE_CORRUPT) {
        camera->frames++;
    }
    return camera_finish(camera, error);
}

bool camera_pause(struct camera *camera, struct error *error)
{
    if (!camera_finish(camera, error)) {
        return false;
    }
    camera->paused = true;
    if (camera->input.reopenable) {
        camera_release_source(camera);
    }
    return true;
}

void camera_resume(struct camera *camera)
{
    camera->paused = false;
    if (camera->pipeline) {
        pipeline_rewind(camera->pipeline);
    }
}

void camera_inherit(struct camera *camera, const struct camera *previous)
{
    const bool same_frames = camera->layout.width == previous->layout.width &&
                             camera->layout.height == previous->layout.height;
    tally_inherit(camera->tally, previous->tally);
    analyzers_inherit(camera->analyzers, previous->analyzers, same_frames);
    camera->time = previous->time;
    camera->source_time = previous->source_time;
    camera->gap = previous->gap;
}
