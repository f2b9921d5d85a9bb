#include "camera/settings.h"

#include "model/pixel_format.h"

// In pixels: the size that is assumed for a source that has not answered.
enum {
    GUESSED_WIDTH = 1920,
    GUESSED_HEIGHT = 1080,
};

static const struct option_spec options[] = {
    {OPTION(struct camera_settings, source, GROUP), .table = &source_options},
    {OPTION(struct camera_settings, pipeline, INLINE), .table = &pipeline_options},
    {OPTION(struct camera_settings, analyzers, INLINE), .table = &analyzer_options},
};

const struct option_table camera_options = {OPTION_TABLE(options)};

struct product_settings camera_products(const struct camera_settings *settings)
{
    const struct metric_settings *metrics = &settings->pipeline.metrics;
    struct product_settings products = {0};
    if (metrics->health.common.enabled) {
        products.scene = &metrics->health.timing;
    }
    if (metrics->motion.common.enabled) {
        products.tracks = &metrics->motion.tracking;
    }
    return products;
}

static unsigned find_needs(const struct camera_settings *settings)
{
    const struct product_settings products = camera_products(settings);
    return analyzers_need(&settings->analyzers, &products);
}

static void enable_products(struct camera_settings *settings)
{
    const unsigned needs = find_needs(settings);
    if (needs & NEEDS_SCENE) {
        settings->pipeline.metrics.health.common.enabled = true;
    }
    if (needs & NEEDS_TRACKS) {
        settings->pipeline.metrics.motion.common.enabled = true;
    }
    struct tracks_settings *tracks = &settings->analyzers.tracks;
    tracks_choose_kinds(tracks, &settings->pipeline.metrics.motion.tracking);
    if (tracks->detector.command.count > 0) {
        settings->pipeline.keeps_frames = true;
    }
}

bool camera_describe(struct camera_settings *settings, struct schema *schema,
                     struct option_problem *problem)
{
    enable_products(settings);
    pipeline_describe(&settings->pipeline, schema);
    const struct product_settings products = camera_products(settings);
    if (!pipeline_check_zones(&settings->pipeline, problem) ||
        !analyzers_describe(&settings->analyzers, &products, schema, problem)) {
        return false;
    }
    if (schema->arena.failed) {
        return option_refuse(problem, "", "memory is short");
    }
    return analyzers_list_patches(&settings->analyzers, &products, schema,
                                  &settings->pipeline.patches, problem);
}

struct source_request camera_source_request(const struct camera_settings *settings,
                                            const char *path)
{
    return (struct source_request){
        .settings = &settings->source,
        .path = path,
        .every_frame = find_needs(settings) & NEEDS_EVERY_FRAME,
        .colour = pipeline_needs_colour(&settings->pipeline),
        .export_buffers = settings->pipeline.opencl.zero_copy,
        .wake_fd = -1,
    };
}

struct source_info camera_guess_source(const struct camera_settings *settings)
{
    const int width = settings->source.width ? settings->source.width : GUESSED_WIDTH;
    const int height = settings->source.height ? settings->source.height : GUESSED_HEIGHT;
    const struct pixel_format *format = pixel_format_named(settings->source.format);
    if (!format) {
        format = pixel_format_named("YUYV");
    }
    const bool colour = pipeline_needs_colour(&settings->pipeline);
    struct source_info info = {.size_guessed = true};
    snprintf(info.format, sizeof info.format, "%s", format->name);
    if (format->coding != CODING_PLAIN) {
        if (colour) {
            info.layout = pixel_format_packed("RGB24", width, height);
        } else {
            info.layout = layout_grey(width, height);
        }
        return info;
    }
    const struct pixel_planes planes = pixel_format_planes(format, width, height, 0);
    info.layout = pixel_format_layout(format, width, height, &planes, colour);
    return info;
}
