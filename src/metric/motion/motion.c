#include "metric/motion/motion.h"

#include "cl/motion/shared.h"

#include <math.h>
#include <string.h>

static const struct option_spec kind = {
    .type = OPTION_NAME, .size = KIND_NAME_SIZE, .help = "A kind, such as \"car\"."};

static const struct option_spec tracking_rows[] = {
    {OPTION(struct tracking_settings, min_size, REAL), .initial = 0.001, .min = 0, .max = 1,
     .on_page = true, .help = "The least share of the picture that a mover covers."},
    {OPTION(struct tracking_settings, on_delay, REAL), .initial = 0.2, .min = 0, .max = 86400,
     .in_seconds = true, .on_page = true,
     .help = "Seconds that there must be a mover before the state turns on."},
    {OPTION(struct tracking_settings, off_delay, REAL), .initial = 10, .min = 0, .max = 86400,
     .in_seconds = true, .on_page = true,
     .help = "Seconds that there must be none before the state turns off."},
    {OPTION(struct tracking_settings, absorb, REAL), .initial = 60, .min = 1, .max = 86400,
     .in_seconds = true, .on_page = true,
     .help = "Seconds until what has stopped becomes background."},
    {OPTION(struct tracking_settings, kinds, LIST), OPTION_ITEMS(struct kind_list, &kind),
     .initial = -1, .on_page = true,
     .help = "The kinds that each line counts apart, whether taught or detected. If not set, there "
             "are none or, with a detector, people and vehicles."},
};

static bool check_kinds(const void *values, struct option_problem *problem)
{
    const struct kind_list *kinds = &((const struct tracking_settings *)values)->kinds;
    for (int i = 0; i < kinds->count; i++) {
        if (strcmp(kinds->items[i], KIND_NONE) == 0 || strcmp(kinds->items[i], KIND_UNKNOWN) == 0) {
            return option_refuse(problem, "kinds", "\"%s\" is no kind to count; leave it out",
                                 kinds->items[i]);
        }
        for (int earlier = 0; earlier < i; earlier++) {
            if (strcmp(kinds->items[i], kinds->items[earlier]) == 0) {
                return option_refuse(problem, "kinds", "it has \"%s\" twice; remove one",
                                     kinds->items[i]);
            }
        }
    }
    return true;
}

static const struct option_table tracking = {OPTION_TABLE(tracking_rows), .check = check_kinds};

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(false),
    {OPTION(struct motion_settings, tracking, INLINE), .table = &tracking},
};

const struct option_table motion_options = {OPTION_TABLE(options)};

static const struct field fields[MOTION_FIELD_COUNT] = {
    [MOTION_SHARE] = {"share", "Moving share", NULL, "motion_share", .headline = true},
    [MOTION_TRACKS] = {"tracks", "Movers", NULL, "motion_tracks", .whole = true, .headline = true,
                       .sums_up = true, .answer_in_zones = true},
    [MOTION_OVERFLOW] = {"overflow", "Too many movers", NULL, "motion_overflow", .whole = true},
};

_Static_assert(MOTION_VECTOR == 2 * MOTION_CELL && MOTION_MAX_SIDE % MOTION_VECTOR == 0,
               "a kernel's vector spans two cells");

struct motion_state {
    struct gpu_plan *plan;
    struct gpu_style style;
    struct motion motion;
    struct gpu_memory *planes;
};

// Matches MODEL_PARAMS in cl/motion/planes.cl.
#define GPU_MODEL(state)                                                                           \
    GPU_MEMORY((state)->planes), GPU_INT((state)->motion.width), GPU_INT((state)->motion.height),  \
        GPU_INT((state)->motion.stride)

#define LAUNCH_BANDS(state, program, kernel, ...)                                                  \
    GPU_LAUNCH((state)->plan, program, kernel, 1, divide_up((state)->motion.height, MOTION_BAND),  \
               __VA_ARGS__)

static size_t plane_bytes(const struct motion *motion)
{
    return (size_t)motion->stride * (motion->height + 2 * MOTION_BORDER);
}

// The rows and columns that make no whole block are left out.
static void plan_picture(struct motion_state *state, const struct plane *plane)
{
    const int factor = divide_up(MAX(plane->width, plane->height), MOTION_MAX_SIDE);
    const int factor_x = MIN(factor, plane->width), factor_y = MIN(factor, plane->height);
    struct motion *motion = &state->motion;
    motion->width = plane->width / factor_x;
    motion->height = plane->height / factor_y;
    motion->stride = round_up(motion->width, MOTION_VECTOR) + MOTION_VECTOR;
    state->planes = gpu_buffer(state->plan, "motion", PLANE_COUNT * plane_bytes(motion));

    struct gpu_defines defines = {0};
    gpu_define(&defines, "FACTOR_X", factor_x);
    gpu_define(&defines, "FACTOR_Y", factor_y);
    struct gpu_program *program =
        gpu_program(state->plan, "cl/motion/reduce.cl", &state->style, &defines);
    LAUNCH_BANDS(state, program, "reduce", GPU_PLANE(plane), GPU_MODEL(state));
}

static void plan_marks(const struct motion_state *state, struct gpu_memory *guide)
{
    struct gpu_memory *gain = gpu_buffer(state->plan, "motion", sizeof(int32_t));
    struct gpu_defines defines = {0};
    gpu_define(&defines, "CELL", MOTION_CELL);
    gpu_define(&defines, "CELLS_ACROSS", MOTION_CELLS_ACROSS);
    gpu_define(&defines, "LEARNING_FRAMES", MOTION_LEARNING_FRAMES);
    struct gpu_program *program =
        gpu_program(state->plan, "cl/motion/background.cl", &state->style, &defines);

#define GPU_GUIDED_MODEL GPU_MODEL(state), GPU_MEMORY(guide), GPU_FRAME_NUMBER

    GPU_LAUNCH(state->plan, program, "find_gain", 1, 1, GPU_GUIDED_MODEL, GPU_MEMORY(gain));
    LAUNCH_BANDS(state, program, "expose", GPU_GUIDED_MODEL, GPU_MEMORY(gain));
    LAUNCH_BANDS(state, program, "classify", GPU_GUIDED_MODEL, GPU_MEMORY(gain));
    LAUNCH_BANDS(state, program, "learn", GPU_GUIDED_MODEL);
}

static void plan_mask(const struct motion_state *state)
{
    struct gpu_program *program =
        gpu_program(state->plan, "cl/motion/clean.cl", &state->style, NULL);
    LAUNCH_BANDS(state, program, "vote", GPU_MODEL(state));
    LAUNCH_BANDS(state, program, "dilate_and_invert", GPU_MODEL(state), GPU_INT(PLANE_MASK),
                 GPU_INT(PLANE_SPARE));
    LAUNCH_BANDS(state, program, "dilate_and_invert", GPU_MODEL(state), GPU_INT(PLANE_SPARE),
                 GPU_INT(PLANE_MASK));
}

static void plan_reading(struct motion_state *state)
{
    struct motion *motion = &state->motion;
    const size_t bytes = plane_bytes(motion);
    uint8_t *planes = gpu_read(state->plan, state->planes, PLANE_MARKS * bytes, GPU_ALWAYS);
    if (planes) {
        planes += MOTION_BORDER * motion->stride;
        motion->picture = planes + PLANE_PICTURE * bytes;
        motion->background = planes + PLANE_BACKGROUND * bytes;
        motion->margins = planes + PLANE_MARGINS * bytes;
        motion->mask = planes + PLANE_MASK * bytes;
    }
}

static void *plan(const struct metric_input *input, const void *untyped)
{
    const struct motion_settings *settings = untyped;
    struct motion_state *state = gpu_host(input->plan, sizeof *state);
    if (!state) {
        return NULL;
    }
    state->plan = input->plan;
    state->style = gpu_style(input->plan, settings->common.work_group, "motion.work_group");
    struct gpu_memory *guide = gpu_buffer(input->plan, "motion", sizeof(struct motion_guide));
    state->motion.guide = gpu_write(input->plan, guide, sizeof(struct motion_guide));
    plan_picture(state, input->plane);
    plan_marks(state, guide);
    plan_mask(state);
    plan_reading(state);
    return state;
}

static void collect(void *state, int region, double *values)
{
    (void)state;
    (void)region;
    for (int i = 0; i < MOTION_FIELD_COUNT; i++) {
        values[i] = NAN;
    }
}

static void attach(void *untyped, bool inspected, struct report *report)
{
    (void)inspected;
    struct motion_state *state = untyped;
    struct motion_guide *guide = state->motion.guide;
    report->motion = &state->motion;
    // The kernels start again with an input's first frame, unless they have inherited a background.
    if (report->frame == 0 && !guide->inherited) {
        guide->age = 0;
    }
    guide->inherited = false;
}

// If this fails, the background is learned again.
static void inherit(void *untyped, const void *untyped_previous)
{
    struct motion_state *state = untyped;
    const struct motion_state *previous = untyped_previous;
    if (state->motion.width == previous->motion.width &&
        state->motion.height == previous->motion.height &&
        gpu_copy_across(state->plan, state->planes, previous->plan, previous->planes)) {
        *state->motion.guide = *previous->motion.guide;
        state->motion.guide->inherited = true;
    }
}

const struct metric motion_metric = {
    .name = "motion",
    METRIC_FIELDS(fields),
    .judges_camera = true,
    .plan = plan,
    .collect = collect,
    .attach = attach,
    .inherit = inherit,
};
