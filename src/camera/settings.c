#include "camera/settings.h"

#include "analyzer/table.h"
#include "model/pixel_format.h"

static const struct option_spec options[] = {
    {OPTION(struct camera_settings, source, GROUP), .table = &source_options},
    {OPTION(struct camera_settings, pipeline, INLINE), .table = &pipeline_options},
    {OPTION(struct camera_settings, lines, LIST), OPTION_ITEMS(struct line_list, &line_option),
     .help = "Lines whose crossings are counted. A line turns `motion` on."},
    {OPTION(struct camera_settings, classifiers, LIST),
     OPTION_ITEMS(struct classifier_list, &classifier_option),
     .help = "What tells the classes of zones apart, from the examples that `camstat teach` adds."},
    {OPTION(struct camera_settings, rules, LIST), OPTION_ITEMS(struct rule_list, &rule_option),
     .help = "States that follow a reported value, a zone's class, or other states."},
};

const struct option_table camera_options = {OPTION_TABLE(options)};

struct analyzer_settings camera_analyzer_settings(const struct camera_settings *settings)
{
    const struct health_settings *health = &settings->pipeline.metrics.health;
    const struct motion_settings *motion = &settings->pipeline.metrics.motion;
    return (struct analyzer_settings){
        .health = health->common.enabled ? &health->timing : NULL,
        .rules = &settings->rules,
        .tracking = motion->common.enabled ? &motion->tracking : NULL,
        .lines = &settings->lines,
        .classifiers = &settings->classifiers,
    };
}

bool camera_describe(struct camera_settings *settings, struct schema *schema,
                     struct option_problem *problem)
{
    settings->pipeline.metrics.motion.common.enabled |= settings->lines.count > 0;
    const struct analyzer_settings analyzers = camera_analyzer_settings(settings);
    struct zone_list *zones = &settings->pipeline.zones;
    for (int i = 0; i < zones->count; i++) {
        zones->items[i].has_patch =
            classifier_of(&settings->classifiers, zones->items[i].name) >= 0;
    }
    pipeline_describe(&settings->pipeline, schema);
    return pipeline_check_zones(&settings->pipeline, problem) &&
           analyzers_describe(&analyzers, schema, problem) &&
           (!schema->arena.failed || option_refuse(problem, "", "memory is short"));
}

struct source_request camera_source_request(const struct camera_settings *settings,
                                            const char *path)
{
    return (struct source_request){
        .settings = &settings->source,
        .path = path,
        // The tracker follows movers from one frame to the next.
        .every_frame = settings->pipeline.metrics.motion.common.enabled,
        .colour = pipeline_needs_colour(&settings->pipeline),
        .export_buffers = settings->pipeline.opencl.zero_copy,
        .wake_fd = -1,
    };
}

struct source_info camera_guess_source(const struct camera_settings *settings)
{
    const int width = settings->source.width ? settings->source.width : 1920;
    const int height = settings->source.height ? settings->source.height : 1080;
    const struct pixel_format *format = pixel_format_named(settings->source.format);
    if (!format) {
        format = pixel_format_named("YUYV");
    }
    const bool colour = pipeline_needs_colour(&settings->pipeline);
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
