#include "daemon/planning.h"

#include "daemon/service.h"
#include "model/pixel_format.h"

struct source_info planning_guess(const struct config *config)
{
    const int width = config->source.width ? config->source.width : 1920;
    const int height = config->source.height ? config->source.height : 1080;
    const struct pixel_format *format = pixel_format_named(config->source.format);
    if (!format) {
        format = pixel_format_named("YUYV");
    }
    const bool colour = pipeline_needs_colour(&config->pipeline);
    struct source_info info = {0};
    snprintf(info.format, sizeof info.format, "%s", format->name);
    if (format->coding != CODING_PLAIN) {
        info.layout =
            colour ? pixel_format_packed("RGB24", width, height) : layout_grey(width, height);
        return info;
    }
    const struct pixel_planes planes = pixel_format_planes(format, width, height, 0);
    info.layout = pixel_format_layout(format, width, height, &planes, colour);
    return info;
}

bool planning_inspects(const struct config *config)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        const struct sink_type *type = sink_table[i];
        const void *settings = sink_settings_at(&config->sinks, i);
        if (type->enabled(settings) && type->inspects && type->inspects(settings)) {
            return true;
        }
    }
    return false;
}

struct pipeline *planning_plan(struct gpu *gpu, const struct config *config,
                               const struct source_info *info, bool inspectable,
                               struct error *error)
{
    const struct pipeline_request request = {
        .settings = &config->pipeline,
        .schema = &config->schema,
        .layout = info->layout,
        .buffers = info->buffers,
        .buffer_count = info->buffer_count,
        .inspectable = inspectable,
        .progress = service_compiling,
    };
    return pipeline_plan(gpu, &request, error);
}
