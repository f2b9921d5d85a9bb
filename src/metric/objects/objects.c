#include "metric/objects/objects.h"

#include "metric/objects/count_lessons.h"
#include "metric/objects/planner.h"
#include "model/frame.h"

struct objects_state {
    const struct gpu_results *results;
    const struct object *list;
    uint32_t capacity;
};

static bool check(const void *group, struct option_problem *problem)
{
    const struct objects_settings *settings = group;
    if (settings->min_diameter > settings->max_diameter) {
        return option_refuse(problem, "min_diameter",
                             "min_diameter is %g, above max_diameter, which is %g; give both, "
                             "around the size of what you count",
                             settings->min_diameter, settings->max_diameter);
    }
    return true;
}

static const char *const methods[] = {"spots", "regions", NULL};
static const char *const polarities[] = {"bright", "dark", NULL};
static const char *const automatic[] = {"auto", NULL};

#define KEY(member, kind) OPTION(struct objects_settings, member, kind)

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(false),
    {KEY(method, CHOICE), .choices = methods, .help = "Round spots, or regions of any shape."},
    {KEY(polarity, CHOICE), .choices = polarities,
     .help = "Whether objects are brighter or darker than the background."},
    {KEY(min_diameter, REAL), .initial = 4, .min = 1, .max = FRAME_MAX_SIDE,
     .help = "The smallest object, in pixels. One up to a tenth smaller still counts."},
    {KEY(max_diameter, REAL), .initial = 40, .min = 1, .max = FRAME_MAX_SIDE,
     .help = "The largest object, in pixels. One up to a tenth larger still counts."},
    {KEY(threshold, REAL), .initial = OBJECTS_THRESHOLD_AUTO, .min = 0.001, .max = 1,
     .choices = automatic,
     .help = "The least contrast with the background, from 0 to 1. \"auto\" chooses it for each "
             "frame, or from the counts that you have taught."},
    {KEY(touching, BOOL), .initial = true, .variants = 1 << OBJECTS_SPOTS,
     .help = "Split clumps into spots; if false, only spots that touch no other are counted."},
    {KEY(drop_clutter, BOOL), .initial = true, .variants = 1 << OBJECTS_SPOTS,
     .help = "Judge each spot's shape, to leave out rims, corners, gaps and coarse grain. If "
             "false, every peak in a crowd counts."},
    {KEY(capacity, INT), .initial = 65536, .min = 1, .max = 1 << 22,
     .help = "The most points to list; the count has no limit."},
};

const struct option_table objects_options = {OPTION_TABLE(options), .check = check};

static struct objects_settings with_fit(const struct objects_settings *settings)
{
    struct objects_settings fitted = *settings;
    if (settings->fit.threshold > 0 && settings->threshold == OBJECTS_THRESHOLD_AUTO) {
        fitted.threshold = settings->fit.threshold;
    }
    if (settings->fit.split_diameter > 0) {
        // In a clump, neighbours make an object's peak narrower than the object.
        const double narrowest = MAX(NARROWEST_SHARE * settings->min_diameter, FINEST_DIAMETER);
        fitted.min_diameter = MIN(settings->min_diameter, narrowest);
        fitted.max_diameter = settings->fit.split_diameter;
        fitted.drop_clutter = false;
    }
    return fitted;
}

// The side of the squares in which roughness is measured. A patch of them must fit in the plane.
static int rough_spacing(const struct objects_settings *settings, const struct plane *plane)
{
    const int most = (MIN(plane->width, plane->height) - 1) / PATCH_SQUARES;
    return MIN(MAX((int)lround(ROUGH_SPACING * settings->min_diameter), 1), most);
}

static void *plan_objects(const struct metric_input *input, const void *group)
{
    const struct objects_settings *settings = group;
    struct gpu_plan *plan = input->plan;
    const bool listed = input->inspectable && input->whole_frame;
    const size_t list_bytes = settings->capacity * sizeof(struct object);
    struct objects_planner planner = {
        .settings = settings,
        .stage = {plan, gpu_style(plan, settings->common.work_group, "objects.work_group")},
        .sign = settings->polarity == OBJECTS_BRIGHT ? 1 : -1,
        .noise = gpu_scratch(plan, "objects, noise", sizeof(struct noise)),
        .zones = input->zones,
        .results = gpu_results(plan, zone_map_regions(input->zones)),
        .row_counts = gpu_scratch(plan, "objects by row", input->plane->height * sizeof(uint32_t)),
        .list = listed ? gpu_buffer(plan, "objects, points", list_bytes) : NULL,
    };
    gpu_clear(plan, planner.row_counts);
    planner.grey = plane_as_buffer(&planner.stage, input->plane);
    if (input->colour_frame) {
        planner.grey = objects_plan_channel(&planner, input->colour_frame);
    }
    GPU_LAUNCH(plan, gpu_program(plan, "cl/objects/noise.cl", &planner.stage.style, NULL),
               "measure_noise", 1, 1, GPU_INPUT(&planner.grey),
               GPU_INT(rough_spacing(settings, &planner.grey)), GPU_MEMORY(planner.noise));
    // The channel is chosen for the configured sizes, so that a fit does not change it.
    const struct objects_settings fitted = with_fit(settings);
    planner.settings = &fitted;
    if (settings->method == OBJECTS_SPOTS) {
        objects_plan_spots(&planner);
    } else {
        objects_plan_regions(&planner);
    }

    struct objects_state *state = gpu_host(plan, sizeof *state);
    if (state) {
        *state = (struct objects_state){
            .results = planner.results,
            .list = listed ? gpu_read(plan, planner.list, list_bytes, GPU_IF_INSPECTING) : NULL,
            .capacity = settings->capacity,
        };
    }
    return state;
}

static void collect(void *opaque, int region, double *values)
{
    const struct objects_state *state = opaque;
    values[0] = state->results->words[region];
    values[1] = state->results->words[0] > state->capacity;
}

static bool next_point(const void *owner, size_t *cursor, struct point *point)
{
    const struct objects_state *state = owner;
    if (*cursor >= MIN(state->results->words[0], state->capacity)) {
        return false;
    }
    const struct object *object = &state->list[(*cursor)++];
    *point = (struct point){.x = object->x, .y = object->y, .size = object->diameter};
    return true;
}

static void attach(void *state, bool inspected, struct report *report)
{
    if (inspected) {
        report_add_points(report, (struct point_list){.metric = "objects",
                                                      .keys = POINT_DIAMETER,
                                                      .owner = state,
                                                      .next = next_point});
    }
}

static const struct field fields[] = {
    {.name = "count",
     .title = "Objects",
     .prometheus = "objects",
     .whole = true,
     .headline = true,
     .sums_up = true,
     .answer = true},
    {.name = "overflow",
     .title = "Object list overflow",
     .prometheus = "objects_overflow",
     .whole = true},
};

const struct metric objects_metric = {
    .name = "objects",
    METRIC_FIELDS(fields),
    .learner = &count_learner,
    .plan = plan_objects,
    .collect = collect,
    .attach = attach,
};
