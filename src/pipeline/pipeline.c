#include "pipeline/pipeline.h"

#include "base/log.h"
#include "gpu/cache.h"
#include "ops/ingest.h"
#include "ops/patches.h"
#include "ops/reframe.h"
#include "pipeline/compiler.h"
#include "pipeline/crop.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// One metric, planned on one view.
struct measurement {
    struct measurement *next;
    const struct metric *metric;
    void *state;
    bool unknown; // it is of a colour that the source lacks
    int every;
    int value_count;
    int region_count;
    int first_value[1 +
                    MAP_MAX_ZONES]; // each region's place in the report; -1 if it is not reported
};

struct pipeline {
    struct gpu_plan *plan;
    struct pipeline_request request;
    struct plane channels[CHANNEL_BLUE + 1]; // unfiltered, each planned when first needed
    struct measurement *measurements;
    struct picture plane, colour[3];
    bool lacks_colour; // for the view that is being planned

    struct report report;
    uint64_t next_frame;
    double uploaded_time, started_time;
    bool inspecting;
};

static const struct plane *channel_plane(struct pipeline *pipeline, enum channel channel)
{
    const struct layout *layout = &pipeline->request.layout;
    struct plane *plane =
        &pipeline->channels[layout->model == COLOUR_GREY ? CHANNEL_LUMA : channel];
    if (plane->width == 0) {
        gpu_stage(pipeline->plan, "ingest", 1);
        *plane = ingest_plan(pipeline->plan, layout, channel);
    }
    return plane;
}

static struct plane cropped_plane(struct pipeline *pipeline, enum channel channel,
                                  const struct rectangle *area)
{
    const struct layout *layout = &pipeline->request.layout;
    if (area->width == layout->width && area->height == layout->height) {
        return *channel_plane(pipeline, channel);
    }
    const struct layout cropped = layout_cropped(*layout, area);
    gpu_stage(pipeline->plan, "ingest", 1);
    return ingest_plan(pipeline->plan, &cropped, channel);
}

static int find_first_value(const struct schema *schema, const struct metric *metric, int zone)
{
    for (int i = 0; i < schema->value_count; i++) {
        if (schema->values[i].zone == zone && schema->values[i].field == metric->fields) {
            return i;
        }
    }
    return -1;
}

// `zones` has a bit for each of the view's zones to report.
static void plan_metric(struct pipeline *pipeline, int index, const struct metric_input *input,
                        const struct view *view, uint32_t zones)
{
    const struct metric_settings *all = &pipeline->request.settings->metrics;
    const struct metric_common *settings = metric_settings_at(all, index);
    const struct metric *metric = metric_table[index];
    struct measurement *measurement = gpu_host(pipeline->plan, sizeof *measurement);
    if (!measurement) {
        return;
    }
    gpu_stage(pipeline->plan, metric->name, settings->every);
    *measurement = (struct measurement){
        .metric = metric,
        .state = metric->plan(input, settings),
        .unknown = pipeline->lacks_colour && !metric->judges_camera,
        .every = settings->every,
        .value_count = metric_value_count(all, index),
        .region_count = zone_map_regions(input->zones),
    };
    const struct schema *schema = pipeline->request.schema;
    measurement->first_value[0] =
        input->whole_frame ? find_first_value(schema, metric, WHOLE_FRAME) : -1;
    for (int z = 0; z < input->zones->count; z++) {
        measurement->first_value[1 + z] =
            zones >> z & 1 ? find_first_value(schema, metric, view->zones[z]) : -1;
    }
    struct measurement **end = &pipeline->measurements;
    while (*end) {
        end = &(*end)->next;
    }
    *end = measurement;
}

static void plan_camera_metrics(struct pipeline *pipeline)
{
    for (int m = 0; m < METRIC_COUNT; m++) {
        if (metric_table[m]->judges_camera &&
            metric_settings_at(&pipeline->request.settings->metrics, m)->enabled) {
            const struct metric_input input = {
                .plan = pipeline->plan,
                .plane = channel_plane(pipeline, CHANNEL_LUMA),
                .zones = &(const struct zone_map){0},
                .whole_frame = true,
                .inspectable = pipeline->request.inspectable,
            };
            plan_metric(pipeline, m, &input, NULL, 0);
        }
    }
}

static bool lacks_colour(const struct view *view, const struct layout *layout)
{
    return layout->model == COLOUR_GREY && view->channel >= CHANNEL_RED &&
           view->channel <= CHANNEL_BLUE;
}

static struct picture read_picture(struct gpu_plan *plan, const struct plane *plane)
{
    const size_t bytes = (size_t)plane->stride * plane->height;
    return (struct picture){gpu_read(plan, plane->pixels, bytes, GPU_ALWAYS), plane->stride};
}

static void plan_colour(struct pipeline *pipeline)
{
    const struct layout *layout = &pipeline->request.layout;
    gpu_inspection_stage(pipeline->plan, "picture");
    for (int i = 0; i < 3; i++) {
        if (i > 0 && layout->model == COLOUR_GREY) {
            pipeline->colour[i] = pipeline->colour[0];
        } else {
            const struct plane plane = ingest_plan(pipeline->plan, layout, CHANNEL_RED + i);
            pipeline->colour[i] = read_picture(pipeline->plan, &plane);
        }
    }
}

static struct zone_map plan_zones(struct pipeline *pipeline, const struct view *view,
                                  const struct rectangle *area)
{
    const struct pipeline_settings *settings = pipeline->request.settings;
    const struct zone_shape *shapes[MAP_MAX_ZONES] = {0};
    for (int z = 0; z < view->zone_count; z++) {
        shapes[z] = &settings->zones.items[view->zones[z]].shape;
    }
    // Kernels are compiled for their number of zones, so spare ones make room for more.
    const int count = settings->editable ? MAP_MAX_ZONES : view->zone_count;
    return zone_map_plan(pipeline->plan, shapes, count, &pipeline->request.layout, area);
}

static void plan_crop(struct pipeline *pipeline, const struct view *view, const struct crop *crop,
                      bool whole_frame)
{
    struct gpu_plan *plan = pipeline->plan;
    const struct layout *layout = &pipeline->request.layout;
    bool wanted[METRIC_COUNT];
    const bool inspectable = whole_frame && pipeline->request.inspectable;
    struct filter_depths depths = {.bytes = inspectable};
    for (int m = 0; m < METRIC_COUNT; m++) {
        wanted[m] = (whole_frame || crop->zones[m]) && !metric_table[m]->judges_camera &&
                    metric_settings_at(&pipeline->request.settings->metrics, m)->enabled;
        depths.full |= wanted[m] && metric_table[m]->full_depth;
        depths.bytes |= wanted[m] && !metric_table[m]->full_depth;
    }
    const bool automatic = view->channel == CHANNEL_AUTO;
    struct plane plane =
        cropped_plane(pipeline, automatic ? CHANNEL_LUMA : view->channel, &crop->area);
    if (view->filters->count > 0) {
        const struct plane unfiltered = plane;
        gpu_stage(plan, "filters", 1);
        plane = filter_plan(plan, view->filters, &unfiltered, depths);
    }
    if (inspectable) {
        gpu_inspection_stage(plan, "picture");
        pipeline->plane = read_picture(plan, &plane);
    }
    const struct zone_map zones = plan_zones(pipeline, view, &crop->area);
    const struct metric_input input = {
        .plan = plan,
        .plane = &plane,
        .zones = &zones,
        .whole_frame = whole_frame,
        .inspectable = inspectable,
        .colour_frame = automatic && layout->model != COLOUR_GREY ? layout : NULL,
    };
    for (int m = 0; m < METRIC_COUNT; m++) {
        if (wanted[m]) {
            plan_metric(pipeline, m, &input, view, crop->zones[m]);
        }
    }
}

static void plan_view(struct pipeline *pipeline, const struct view *view, bool whole_frame)
{
    const struct pipeline_request *request = &pipeline->request;
    const struct gpu_traits *traits = gpu_plan_traits(pipeline->plan);
    struct crop crops[MAX_CROPS] = {crop_whole(request->settings, view, &request->layout)};
    int count = 1;
    // A discrete GPU's time goes on launches, of which crops need more.
    if (view->own_plane && (traits->cpu || traits->shares_memory)) {
        count = crop_find_all(request->settings, view, &request->layout, crops);
    }
    pipeline->lacks_colour = lacks_colour(view, &request->layout);
    for (int i = 0; i < count; i++) {
        plan_crop(pipeline, view, &crops[i], whole_frame);
    }
}

static struct cutting plan_patches(struct pipeline *pipeline)
{
    const struct zone_list *zones = &pipeline->request.settings->zones;
    const struct zone_shape *shapes[MAX_ZONES];
    int count = 0;
    for (int z = 0; z < zones->count; z++) {
        if (zones->items[z].has_patch) {
            shapes[count++] = &zones->items[z].shape;
        }
    }
    gpu_stage(pipeline->plan, "patches", 1);
    return count ? patches_plan(pipeline->plan, &pipeline->request.layout, shapes, count)
                 : (struct cutting){0};
}

static void plan_frame(struct pipeline *pipeline)
{
    const struct pipeline_request *request = &pipeline->request;
    struct view views[MAX_VIEWS];
    const int view_count = view_find_all(request->settings, views);
    for (int v = 0; v < view_count; v++) {
        plan_view(pipeline, &views[v], v == 0);
    }
    plan_camera_metrics(pipeline);
    if (request->inspectable && request->settings->editable) {
        plan_colour(pipeline);
    }

    const size_t count = request->schema->value_count;
    pipeline->report = (struct report){
        .schema = request->schema,
        .width = request->layout.width,
        .height = request->layout.height,
        .values = gpu_host(pipeline->plan, count * sizeof(double)),
        .fresh = gpu_host(pipeline->plan, count * sizeof(bool)),
        .cutting = plan_patches(pipeline),
    };
}

static struct pipeline *plan_to_fit(struct gpu *gpu, const struct pipeline_request *request,
                                    struct error *error)
{
    struct gpu_plan *plan = gpu_plan_create(gpu, request->layout.bytes);
    if (!plan) {
        error_no_memory(error);
        return NULL;
    }
    struct pipeline *pipeline = gpu_host(plan, sizeof *pipeline);
    if (pipeline) {
        *pipeline = (struct pipeline){.plan = plan, .request = *request};
        pipeline->request.layout = reframe_plan(plan, &request->layout, &request->framing);
        plan_frame(pipeline);
    }
    if (!gpu_plan_seal(plan, error)) {
        const bool again = gpu_plan_worth_retrying(plan);
        gpu_plan_free(plan);
        return again ? plan_to_fit(gpu, request, error) : NULL;
    }
    gpu_use_buffers(plan, request->buffers, request->buffer_count);
    return pipeline;
}

static struct pipeline *plan_here(struct gpu *gpu, const struct pipeline_request *request,
                                  struct error *error)
{
    gpu_start_planning(gpu, compiler_enabled() ? GPU_STORED_ONLY : GPU_COMPILE_IF_MISSING);
    return plan_to_fit(gpu, request, error);
}

static bool compile_in_child(const struct pipeline_request *request, struct error *error)
{
    struct compiler_job *job = calloc(1, sizeof *job);
    if (!job) {
        return error_no_memory(error);
    }
    job->settings = *request->settings;
    job->layout = request->layout;
    job->framing = request->framing;
    job->inspectable = request->inspectable;
    snprintf(job->cache, sizeof job->cache, "%s", gpu_cache_folder());
    const bool done = compiler_run(job, request->progress, error);
    free(job);
    return done;
}

static void warn_of_grey(const struct pipeline_request *request)
{
    struct view views[MAX_VIEWS];
    const int count = view_find_all(request->settings, views);
    bool lacking = false;
    for (int v = 0; v < count; v++) {
        lacking |= lacks_colour(&views[v], &request->layout);
    }
    if (lacking) {
        log_warning(
            "the source is grey, so all that is measured on a red, green or blue channel is "
            "null; have the source send colour, or set channel = \"luma\"");
    }
}

static void warn_of_work_group(const char *owner, const char *device)
{
    log_warning("the work_group of %s selects kernels that are made for a GPU, and can be many "
                "times slower on %s; remove it, or set opencl.kernels = \"strip\"",
                owner, device);
}

static void warn_of_work_groups(const struct gpu_traits *device,
                                const struct pipeline_settings *settings)
{
    if (!device->likes_strips || settings->opencl.kernels != FAMILY_AUTO) {
        return;
    }
    for (int m = 0; m < METRIC_COUNT; m++) {
        const struct metric_common *common = metric_settings_at(&settings->metrics, m);
        if (common->enabled && common->work_group[0]) {
            warn_of_work_group(metric_table[m]->name, device->name);
        }
    }
    struct view views[MAX_VIEWS];
    const int count = view_find_all(settings, views);
    bool shaped = false;
    for (int v = 0; v < count; v++) {
        for (int i = 0; i < views[v].filters->count; i++) {
            shaped |= views[v].filters->items[i].work_group[0] > 0;
        }
    }
    if (shaped) {
        warn_of_work_group("a filter", device->name);
    }
}

struct pipeline *pipeline_plan(struct gpu *gpu, const struct pipeline_request *request,
                               struct error *error)
{
    warn_of_grey(request);
    warn_of_work_groups(gpu_traits(gpu), request->settings);
    struct pipeline *pipeline = plan_here(gpu, request, error);
    if (gpu_lacks_programs(gpu) && (compile_in_child(request, error) || !compiler_enabled())) {
        pipeline = plan_here(gpu, request, error);
    }
    return pipeline;
}

bool pipeline_compile(const struct compiler_job *job, struct error *error)
{
    struct schema schema = {0};
    const struct pipeline_request request = {.settings = &job->settings,
                                             .schema = &schema,
                                             .layout = job->layout,
                                             .framing = job->framing,
                                             .inspectable = job->inspectable};
    pipeline_describe(&job->settings, &schema);
    struct gpu *gpu = gpu_open(&job->settings.opencl, error);
    struct pipeline *pipeline = gpu ? plan_here(gpu, &request, error) : NULL;
    const bool done = pipeline && pipeline_warm(pipeline, error) && gpu_store_programs(gpu, error);
    pipeline_free(pipeline);
    gpu_close(gpu);
    arena_free(&schema.arena);
    return done;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (pipeline) {
        gpu_plan_free(pipeline->plan);
    }
}

static void report_progress(void *context, const char *stage, double seconds)
{
    (void)stage;
    (void)seconds;
    const struct pipeline *pipeline = context;
    if (pipeline->request.progress) {
        pipeline->request.progress();
    }
}

bool pipeline_warm(struct pipeline *pipeline, struct error *error)
{
    const struct gpu_watcher watcher = {report_progress, pipeline};
    const struct frame blank = {.data = pipeline_staging(pipeline), .buffer = -1};
    pipeline_rewind(pipeline);
    return gpu_upload(pipeline->plan, &blank, error) &&
           gpu_start(pipeline->plan, 0, pipeline->request.inspectable, &watcher, error) &&
           gpu_finish(pipeline->plan, error);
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
    report->plane = pipeline->inspecting ? pipeline->plane : (struct picture){0};
    for (int i = 0; i < 3; i++) {
        report->colour[i] = pipeline->inspecting ? pipeline->colour[i] : (struct picture){0};
    }
    report->edges = (struct picture){0};
    report->point_list_count = 0;
    for (const struct measurement *each = pipeline->measurements; each; each = each->next) {
        collect(each, pipeline->inspecting, report);
    }
    return report;
}

size_t pipeline_bytes(const struct pipeline *pipeline)
{
    return gpu_plan_bytes(pipeline->plan);
}

void pipeline_print(const struct pipeline *pipeline, FILE *out)
{
    gpu_plan_print(pipeline->plan, out);
}
