#include "pipeline/pipeline.h"

#include "ops/reframe.h"
#include "pipeline/stages.h"

#include <math.h>
#include <string.h>

struct pipeline *pipeline_plan(struct gpu *gpu, const struct pipeline_request *request,
                               struct error *error)
{
    struct gpu_plan *plan = gpu_plan_create(gpu, request->layout.bytes);
    if (!plan) {
        error_no_memory(error);
        return NULL;
    }
    if (request->settings->keeps_frames) {
        gpu_keep_frames(plan);
    }
    struct pipeline *pipeline = gpu_host(plan, sizeof *pipeline);
    if (pipeline) {
        *pipeline =
            (struct pipeline){.plan = plan, .request = *request, .source_layout = request->layout};
        pipeline->request.layout = reframe_plan(plan, &request->layout, &request->framing);
        stages_plan(pipeline);
    }
    if (!gpu_plan_seal(plan, error)) {
        const bool again = gpu_plan_worth_retrying(plan);
        gpu_plan_free(plan);
        if (again) {
            return pipeline_plan(gpu, request, error);
        }
        return NULL;
    }
    gpu_use_buffers(plan, request->buffers, request->buffer_count);
    return pipeline;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (pipeline) {
        gpu_plan_free(pipeline->plan);
    }
}

void pipeline_use_buffers(struct pipeline *pipeline, const struct capture_buffer *buffers,
                          int count)
{
    gpu_use_buffers(pipeline->plan, buffers, count);
}

void pipeline_rewind(struct pipeline *pipeline)
{
    pipeline->next_frame = 0;
}

void pipeline_inherit(struct pipeline *pipeline, const struct pipeline *previous)
{
    for (const struct measurement *each = pipeline->measurements; each; each = each->next) {
        for (const struct measurement *old = previous->measurements; old; old = old->next) {
            if (each->metric->inherit && each->metric == old->metric) {
                each->metric->inherit(each->state, old->state);
            }
        }
    }
}

uint8_t *pipeline_staging(struct pipeline *pipeline)
{
    return gpu_staging(pipeline->plan);
}

bool pipeline_upload(struct pipeline *pipeline, const struct frame *frame, struct error *error)
{
    pipeline->uploaded_time = frame->time;
    return gpu_upload(pipeline->plan, frame, error);
}

bool pipeline_start(struct pipeline *pipeline, bool inspect, struct error *error)
{
    return pipeline_start_watched(pipeline, inspect, NULL, error);
}

bool pipeline_start_watched(struct pipeline *pipeline, bool inspect,
                            const struct gpu_watcher *watcher, struct error *error)
{
    pipeline->started_time = pipeline->uploaded_time;
    pipeline->inspecting = inspect && pipeline->request.inspectable;
    return gpu_start(pipeline->plan, pipeline->next_frame, pipeline->inspecting, watcher, error);
}

bool pipeline_awaits_upload(const struct pipeline *pipeline)
{
    return gpu_awaits_upload(pipeline->plan);
}

bool pipeline_continue(struct pipeline *pipeline, struct error *error)
{
    return gpu_continue(pipeline->plan, error);
}

static void collect(const struct measurement *measurement, bool inspected, struct report *report)
{
    const bool ran = report->frame % measurement->every == 0;
    for (int region = 0; region < measurement->region_count; region++) {
        const int first = measurement->first_value[region];
        if (first < 0) {
            continue;
        }
        memset(report->fresh + first, ran, measurement->value_count);
        for (int i = 0; measurement->unknown && i < measurement->value_count; i++) {
            report->values[first + i] = NAN;
        }
        if (ran && !measurement->unknown) {
            measurement->metric->collect(measurement->state, region, report->values + first);
        }
    }
    if (ran && !measurement->unknown && measurement->metric->attach &&
        measurement->first_value[0] >= 0) {
        measurement->metric->attach(measurement->state, inspected, report);
    }
}

struct report *pipeline_finish(struct pipeline *pipeline, struct error *error)
{
    if (!gpu_finish(pipeline->plan, error)) {
        return NULL;
    }
    struct report *report = &pipeline->report;
    report->frame = pipeline->next_frame++;
    report->time = pipeline->started_time;
    report->scene = NULL;
    report->plane = (struct picture){0};
    memset(report->colour, 0, sizeof report->colour);
    if (pipeline->inspecting) {
        report->plane = pipeline->plane;
        memcpy(report->colour, pipeline->colour, sizeof report->colour);
    }
    report->edges = (struct picture){0};
    report->point_list_count = 0;
    for (const struct measurement *each = pipeline->measurements; each; each = each->next) {
        collect(each, pipeline->inspecting, report);
    }
    return report;
}

struct source_frame pipeline_finished_frame(const struct pipeline *pipeline,
                                            const struct frame *frame)
{
    return (struct source_frame){
        .data = gpu_finished_frame(pipeline->plan, frame),
        .layout = &pipeline->source_layout,
        .framing = &pipeline->request.framing,
    };
}

size_t pipeline_bytes(const struct pipeline *pipeline)
{
    return gpu_plan_bytes(pipeline->plan);
}

void pipeline_print(const struct pipeline *pipeline, FILE *out)
{
    gpu_plan_print(pipeline->plan, out);
}
