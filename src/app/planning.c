#include "app/planning.h"

struct source_info planning_guess(const struct config *config)
{
    const int width = config->source.width ? config->source.width : 1920;
    const int height = config->source.height ? config->source.height : 1080;
    const int stride = 2 * round_up(width, 2);
    return (struct source_info){
        .format = "YUYV",
        .layout =
            {
                .width = width,
                .height = height,
                .model = COLOUR_YUV,
                .white = UINT8_MAX,
                .limited = true,
                .components = {{0, 2, stride, 0, 0}, {1, 4, stride, 1, 0}, {3, 4, stride, 1, 0}},
                .bytes = (size_t)stride * height,
            },
    };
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
    };
    return pipeline_plan(gpu, &request, error);
}
