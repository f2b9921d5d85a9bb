#include "metric/motion/motion.h"

#include "cl/motion/shared.h"

#include <math.h>

static const struct option_spec tracking_rows[] = {
    {OPTION(struct tracking_settings, min_size, REAL), .initial = 0.001, .min = 0, .max = 1,
     .help = "The least share of the picture that a mover covers."},
    {OPTION(struct tracking_settings, on_delay, REAL), .initial = 0.2, .min = 0, .max = 86400,
     .help = "Seconds that there must be a mover before the state turns on."},
    {OPTION(struct tracking_settings, off_delay, REAL), .initial = 10, .min = 0, .max = 86400,
     .help = "Seconds that there must be none before the state turns off."},
    {OPTION(struct tracking_settings, absorb, REAL), .initial = 60, .min = 1, .max = 86400,
     .help = "Seconds until what has stopped becomes background."},
};

static const struct option_table tracking = {OPTION_TABLE(tracking_rows)};

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(false),
    {OPTION(struct motion_settings, tracking, INLINE), .table = &tracking},
};

const struct option_table motion_options = {OPTION_TABLE(options)};

static const struct field fields[MOTION_FIELD_COUNT] = {
    [MOTION_SHARE] = {"share", "Moving share", NULL, "motion_share", .headline = true},
    [MOTION_TRACKS] = {"tracks", "Movers", NULL, "motion_tracks", .whole = true, .headline = true},
    [MOTION_OVERFLOW] = {"overflow", "Too many movers", NULL, "motion_overflow", .whole = true},
};

_Static_assert(MOTION_VECTOR == 2 * MOTION_CELL && MOTION_MAX_SIDE % MOTION_VECTOR == 0,
               "a kernel's vector spans two cells");

struct motion_planner {
    struct gpu_plan *plan;
    struct gpu_style style;
    struct motion *motion;
    struct gpu_memory *planes;
};

// Matches MODEL_PARAMS in cl/motion/planes.cl.
#define GPU_MODEL(planner)                                                                         \
    GPU_MEMORY((planner)->planes), GPU_INT((planner)->motion->width),                              \
        GPU_INT((planner)->motion->height), GPU_INT((planner)->motion->stride)

#define LAUNCH_BANDS(planner, program, kernel, ...)                                                \
    GPU_LAUNCH((planner)->plan, program, kernel, 1,                                                \
               divide_up((planner)->motion->height, MOTION_BAND), __VA_ARGS__)

static size_t plane_bytes(const struct motion *motion)
{
    return (size_t)motion->stride * (motion->height + 2 * MOTION_BORDER);
}

// The rows and columns that make no whole block are left out.
static void plan_picture(struct motion_planner *planner, const struct plane *plane)
{
    const int factor = divide_up(MAX(plane->width, plane->height), MOTION_MAX_SIDE);
    const int factor_x = MIN(factor, plane->width), factor_y = MIN(factor, plane->height);
    struct motion *motion = planner->motion;
    motion->width = plane->width / factor_x;
    motion->height = plane->height / factor_y;
    motion->stride = round_up(motion->width, MOTION_VECTOR) + MOTION_VECTOR;
    planner->planes = gpu_buffer(planner->plan, "motion", PLANE_COUNT * plane_bytes(motion));

    struct gpu_defines defines = {0};
    gpu_define(&defines, "FACTOR_X", factor_x);
    gpu_define(&defines, "FACTOR_Y", factor_y);
    struct gpu_program *program =
        gpu_program(planner->plan, "cl/motion/reduce.cl", &planner->style, &defines);
    LAUNCH_BANDS(planner, program, "reduce", GPU_PLANE(plane), GPU_MODEL(planner));
}

static void plan_marks(const struct motion_planner *planner, struct gpu_memory *guide)
{
    struct gpu_memory *gain = gpu_buffer(planner->plan, "motion", sizeof(int32_t));
    struct gpu_defines defines = {0};
    gpu_define(&defines, "CELL", MOTION_CELL);
    gpu_define(&defines, "CELLS_ACROSS", MOTION_CELLS_ACROSS);
    gpu_define(&defines, "LEARNING_FRAMES", MOTION_LEARNING_FRAMES);
    struct gpu_program *program =
        gpu_program(planner->plan, "cl/motion/background.cl", &planner->style, &defines);

#define GPU_GUIDED_MODEL GPU_MODEL(planner), GPU_MEMORY(guide), GPU_FRAME_NUMBER

    GPU_LAUNCH(planner->plan, program, "find_gain", 1, 1, GPU_GUIDED_MODEL, GPU_MEMORY(gain));
    LAUNCH_BANDS(planner, program, "expose", GPU_GUIDED_MODEL, GPU_MEMORY(gain));
    LAUNCH_BANDS(planner, program, "classify", GPU_GUIDED_MODEL, GPU_MEMORY(gain));
    LAUNCH_BANDS(planner, program, "learn", GPU_GUIDED_MODEL);
}

static void plan_mask(const struct motion_planner *planner)
{
    struct gpu_program *program =
        gpu_program(planner->plan, "cl/motion/clean.cl", &planner->style, NULL);
    LAUNCH_BANDS(planner, program, "vote", GPU_MODEL(planner));
    LAUNCH_BANDS(planner, program, "dilate_and_invert", GPU_MODEL(planner), GPU_INT(PLANE_MASK),
                 GPU_INT(PLANE_SPARE));
    LAUNCH_BANDS(planner, program, "dilate_and_invert", GPU_MODEL(planner), GPU_INT(PLANE_SPARE),
                 GPU_INT(PLANE_MASK));
}

static void plan_reading(const struct motion_planner *planner)
{
    struct motion *motion = planner->motion;
    const size_t bytes = plane_bytes(motion);
    uint8_t *planes = gpu_read(planner->plan, planner->planes, PLANE_MARKS * bytes, GPU_ALWAYS);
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
    struct motion *motion = gpu_host(input->plan, sizeof *motion);
    if (!motion) {
        return NULL;
    }
    struct motion_planner planner = {
        .plan = input->plan,
        .style = gpu_style(input->plan, settings->common.work_group, "motion.work_group"),
        .motion = motion,
    };
    struct gpu_memory *guide = gpu_buffer(input->plan, "motion", sizeof *motion->guide);
    motion->guide = gpu_write(input->plan, guide, sizeof *motion->guide);
    plan_picture(&planner, input->plane);
    plan_marks(&planner, guide);
    plan_mask(&planner);
    plan_reading(&planner);
    return motion;
}

static void collect(void *state, int region, double *values)
{
    (void)state, (void)region;
    for (int i = 0; i < MOTION_FIELD_COUNT; i++) {
        values[i] = NAN;
    }
}

static void attach(void *state, bool inspected, struct report *report)
{
    (void)inspected;
    report->motion = state;
    // The kernels start again with an input's first frame, whatever the guide said.
    if (report->frame == 0) {
        report->motion->guide->age = 0;
    }
}

const struct metric motion_metric = {
    .name = "motion",
    METRIC_FIELDS(fields),
    .judges_camera = true,
    .plan = plan,
    .collect = collect,
    .attach = attach,
};
