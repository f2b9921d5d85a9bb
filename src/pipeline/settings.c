#include "pipeline/settings.h"

#include "pipeline/view.h"

#include <stdio.h>
#include <string.h>

static const char *const channels[] = {"luma", "red", "green", "blue", "auto", NULL};

static const struct option_spec frame_plane_rows[] = {
    {OPTION(struct plane_settings, channel, CHOICE), .choices = channels, .initial = CHANNEL_AUTO,
     .help =
         "Which channel of the frame is measured. \"auto\" means luma (brightness), except that "
         "objects are counted in the channel that shows them best if there are no filters."},
    {OPTION(struct plane_settings, filters, LIST),
     OPTION_ITEMS(struct filter_chain, &filter_option),
     .help = "Filters to apply, in order, before the metrics."},
};
static const struct option_table frame_plane = {OPTION_TABLE(frame_plane_rows)};

static const struct option_spec zone_plane_rows[] = {
    {OPTION(struct plane_settings, channel, CHOICE), .choices = channels, .initial = -1,
     .help = "The zone's own channel, instead of the frame's."},
    {OPTION(struct plane_settings, filters, LIST),
     OPTION_ITEMS(struct filter_chain, &filter_option), .initial = -1,
     .help = "The zone's own filters, instead of the frame's."},
};
static const struct option_table zone_plane = {OPTION_TABLE(zone_plane_rows)};

static const struct option_spec coordinate = {.type = OPTION_REAL,
                                              .size = sizeof(double),
                                              .min = 0,
                                              .max = 1,
                                              .help = "A share of the frame's width or height."};
static const struct option_spec vertex = {.type = OPTION_LIST,
                                          .size = sizeof(struct vertex),
                                          OPTION_ITEMS(struct vertex, &coordinate),
                                          .min = 2,
                                          .help = "A point, (x, y)."};
static const struct option_spec polygon = {.type = OPTION_LIST,
                                           .size = sizeof(struct polygon),
                                           OPTION_ITEMS(struct polygon, &vertex),
                                           .min = 3,
                                           .help = "A list of points."};

static const struct option_spec shape_rows[] = {
    {OPTION(struct zone_shape, polygon, LIST), OPTION_ITEMS(struct polygon, &vertex), .min = 3,
     .help = "The corners, as (x, y) in 0..1 from the top left; the whole frame if not set."},
    {OPTION(struct zone_shape, exclude, LIST), OPTION_ITEMS(struct polygon_list, &polygon),
     .help = "Polygons to leave out."},
};
static const struct option_table shape = {OPTION_TABLE(shape_rows)};

#define METRIC_NAME(name) #name,
static const char *const metric_names[] = {EACH_METRIC(METRIC_NAME) NULL};
static const struct option_spec metric_choice = {
    .type = OPTION_CHOICE, .size = sizeof(int), .choices = metric_names, .help = "A metric."};

static const struct option_spec zone_rows[] = {
    {OPTION(struct zone_settings, name, NAME), .required = true,
     .help = "The zone's key in reports."},
    {OPTION_TITLE(struct zone_settings)},
    {OPTION(struct zone_settings, shape, INLINE), .table = &shape},
    {OPTION(struct zone_settings, plane, INLINE), .table = &zone_plane},
    {OPTION(struct zone_settings, metrics, LIST),
     OPTION_ITEMS(struct metric_choices, &metric_choice), .initial = -1,
     .help = "The metrics to measure in it, or [] for none. If not set, all that are enabled."},
    {OPTION(struct zone_settings, ignore_motion, BOOL),
     .help =
         "Whether motion and lines ignore what moves in this zone, such as a tree or a screen."},
};
static const struct option_table zone_table = {OPTION_TABLE(zone_rows)};
static const struct option_spec zone_option = {
    .type = OPTION_GROUP, .size = sizeof(struct zone_settings), .table = &zone_table};

static bool check_zone_names(const void *values, struct option_problem *problem)
{
    const struct zone_list *zones = &((const struct pipeline_settings *)values)->zones;
    for (int i = 0; i < zones->count; i++) {
        for (int earlier = 0; earlier < i; earlier++) {
            if (strcmp(zones->items[i].name, zones->items[earlier].name) == 0) {
                char key[32];
                snprintf(key, sizeof key, "zones.[%d].name", i);
                return option_refuse(problem, key, "duplicate zone name \"%s\": give each its own",
                                     zones->items[i].name);
            }
        }
    }
    return true;
}

static const struct option_spec rows[] = {
    {OPTION(struct pipeline_settings, opencl, GROUP), .table = &gpu_options},
    {OPTION(struct pipeline_settings, plane, INLINE), .table = &frame_plane},
    {OPTION(struct pipeline_settings, metrics, INLINE), .table = &metric_options},
    {OPTION(struct pipeline_settings, zones, LIST), OPTION_ITEMS(struct zone_list, &zone_option),
     .help = "Named parts of the frame, which are measured or classified."},
};

const struct option_table pipeline_options = {OPTION_TABLE(rows), .check = check_zone_names};

bool pipeline_needs_colour(const struct pipeline_settings *settings)
{
    struct view views[MAX_VIEWS];
    const int count = view_find_all(settings, views);
    bool colour = settings->editable || settings->keeps_frames || settings->patches.count > 0;
    for (int v = 0; v < count; v++) {
        if (views[v].channel != CHANNEL_LUMA) {
            colour = true;
        }
    }
    return colour;
}

bool zone_wants(const struct zone_settings *zone, int metric)
{
    if (zone->metrics.count < 0) {
        return true;
    }
    for (int i = 0; i < zone->metrics.count; i++) {
        if (zone->metrics.items[i] == metric) {
            return true;
        }
    }
    return false;
}

bool pipeline_check_zones(const struct pipeline_settings *settings, struct option_problem *problem)
{
    for (int z = 0; z < settings->zones.count; z++) {
        const struct metric_choices *chosen = &settings->zones.items[z].metrics;
        char key[32];
        snprintf(key, sizeof key, "zones.[%d].metrics", z);
        for (const int *metric = chosen->items; metric < chosen->items + MAX(chosen->count, 0);
             metric++) {
            if (*metric == METRIC_health) {
                return option_refuse(
                    problem, key, "health is measured only for the whole picture; remove it here");
            }
            if (!metric_settings_at(&settings->metrics, *metric)->enabled) {
                return option_refuse(problem, key, "it needs %s.enabled = true",
                                     metric_names[*metric]);
            }
        }
    }
    return true;
}

static void describe_region(const struct pipeline_settings *all, struct schema *schema, int zone)
{
    const struct metric_settings *settings = &all->metrics;
    for (int m = 0; m < METRIC_COUNT; m++) {
        const struct metric *metric = metric_table[m];
        const bool reported = metric_settings_at(settings, m)->enabled &&
                              (zone == WHOLE_FRAME ||
                               (!metric->judges_camera && zone_wants(&all->zones.items[zone], m)));
        for (int i = 0; reported && i < metric_value_count(settings, m); i++) {
            const int field = MIN(i, metric->field_count - 1);
            schema_add(schema, zone, metric->name, &metric->fields[field], i - field);
        }
    }
}

void pipeline_describe(const struct pipeline_settings *settings, struct schema *schema)
{
    describe_region(settings, schema, WHOLE_FRAME);
    schema->zones = arena_alloc(&schema->arena, settings->zones.count * sizeof *schema->zones);
    for (int z = 0; schema->zones && z < settings->zones.count; z++) {
        const struct zone_settings *item = &settings->zones.items[z];
        schema->zones[schema->zone_count++] = (struct schema_zone){
            item->name, &item->shape, .skips_motion = !zone_wants(item, METRIC_motion),
            .ignores_motion = item->ignore_motion};
        describe_region(settings, schema, z);
    }
}
