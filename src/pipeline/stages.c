#include "pipeline/stages.h"

#include "ops/ingest.h"
#include "ops/patches.h"
#include "pipeline/crop.h"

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
    for (int region = 0; region < measurement->region_count; region++) {
        measurement->first_value[region] = -1;
    }
    if (input->whole_frame) {
        measurement->first_value[0] = find_first_value(schema, metric, WHOLE_FRAME);
    }
    for (int z = 0; z < input->zones->count; z++) {
        if (zones >> z & 1) {
            measurement->first_value[1 + z] = find_first_value(schema, metric, view->zones[z]);
        }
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
        if (!wanted[m]) {
            continue;
        }
        if (metric_table[m]->full_depth) {
            depths.full = true;
        } else {
            depths.bytes = true;
        }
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
    pipeline->lacks_colour = view_lacks_colour(view, &request->layout);
    for (int i = 0; i < count; i++) {
        plan_crop(pipeline, view, &crops[i], whole_frame);
    }
}

static struct patch_batch plan_patches(struct pipeline *pipeline)
{
    const struct pipeline_settings *settings = pipeline->request.settings;
    const struct zone_shape *shapes[MAX_ZONES] = {0};
    for (int z = 0; z < settings->zones.count; z++) {
        shapes[z] = &settings->zones.items[z].shape;
    }
    gpu_stage(pipeline->plan, "patches", 1);
    return patches_plan(pipeline->plan, &pipeline->request.layout, &settings->patches, shapes);
}

void stages_plan(struct pipeline *pipeline)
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
        .patches = plan_patches(pipeline),
    };
}
