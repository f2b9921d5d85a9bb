#include "metric/health/health.h"

#include "model/scene.h"

#include <math.h>
#include <string.h>

static const struct option_spec timing_rows[] = {
    {OPTION(struct health_timing, learn, REAL), .initial = 10, .min = 0, .max = 3600,
     .help = "Seconds of a lit, steady, textured scene from which the reference is learned."},
    {OPTION(struct health_timing, on_delay, REAL), .initial = 5, .min = 0, .max = 86400,
     .help = "Seconds that a fault must last before its state turns on; at least 1 for frozen."},
    {OPTION(struct health_timing, off_delay, REAL), .initial = 5, .min = 0, .max = 86400,
     .help = "Seconds that a fault must be gone before its state turns off."},
};

static const struct option_table timing = {OPTION_TABLE(timing_rows)};

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(true),
    {OPTION(struct health_settings, timing, INLINE), .table = &timing},
};

const struct option_table health_options = {OPTION_TABLE(options)};

static const struct field fields[HEALTH_FIELD_COUNT] = {
    [HEALTH_SHARPNESS] = {"sharpness", "Sharpness", NULL, "health_sharpness", .headline = true},
    [HEALTH_HIGHLIGHT] = {"highlight", "Highlight level", NULL, "health_highlight"},
    [HEALTH_SHADOW] = {"shadow", "Shadow level", NULL, "health_shadow"},
    [HEALTH_CHANGE] = {"change", "Change from the last frame", NULL, "health_change",
                       .headline = true},
    [HEALTH_SHIFT] = {"shift", "Shift from the reference", "px", "health_shift_pixels"},
    [HEALTH_SIMILARITY] = {"similarity", "Similarity to the reference", NULL, "health_similarity"},
    [HEALTH_FOCUS] = {"focus", "Focus against the reference", NULL, "health_focus"},
    [HEALTH_MATCHED] = {"matched", "Matched keypoints", NULL, "health_matched"},
};

// Matches `struct scene_sums` in cl/lib/scene.cl.
struct scene_sums {
    uint16_t cells[SCENE_CELLS];
    int32_t detail[SCENE_TILES];
    uint32_t detail_fraction[SCENE_TILES];
    uint32_t highlight, shadow_depth;
};

struct health_state {
    const struct gpu_results *results;
    int samples[SCENE_TILE_COLUMNS]; // how many products a tile's sum has
    struct scene scene;
};

static void *plan(const struct metric_input *input, const void *untyped)
{
    const struct health_settings *settings = untyped;
    const struct plane *plane = input->plane;
    struct health_state *state = gpu_host(input->plan, sizeof *state);
    if (!state) {
        return NULL;
    }
    const int lag = scene_lag(plane->width, plane->height);
    for (int i = 0; i < SCENE_TILE_COLUMNS; i++) {
        const int left = i * plane->width / SCENE_TILE_COLUMNS;
        const int right = MIN((i + 1) * plane->width / SCENE_TILE_COLUMNS, plane->width - lag);
        state->samples[i] = (right - left) * SCENE_DETAIL_ROWS / SCENE_TILE_ROWS;
    }
    state->scene.width = plane->width;
    state->scene.height = plane->height;
    state->scene.deep = plane->deep != NULL;
    state->results = gpu_results(input->plan, sizeof(struct scene_sums) / sizeof(uint32_t));

    gpu_choose_queue(input->plan, GPU_FIRST_QUEUE);
    const struct gpu_style style =
        gpu_style(input->plan, settings->common.work_group, "health.work_group");
    if (plane->deep) {
        GPU_LAUNCH(input->plan, gpu_program(input->plan, "cl/health/deep.cl", &style, NULL),
                   "health_deep", SCENE_TILE_COLUMNS, SCENE_DETAIL_ROWS, GPU_MEMORY(plane->deep),
                   GPU_INT(plane->width), GPU_INT(plane->height), GPU_INT(plane->stride),
                   GPU_INT(lag), GPU_RESULTS(state->results));
        return state;
    }
    const char *path = "cl/health/strip.cl";
    int columns = 1;
    int rows = SCENE_TILE_ROWS;
    if (style.tile) {
        path = "cl/health/tile.cl";
        columns = divide_up(SCENE_CELLS, style.group[0] * style.group[1]);
        rows = 1;
    }
    struct gpu_program *program = gpu_program(input->plan, path, &style, NULL);
    GPU_LAUNCH(input->plan, program, "health", columns, rows, GPU_PLANE(plane), GPU_INT(lag),
               GPU_RESULTS(state->results));
    return state;
}

static void read_scene(struct health_state *state)
{
    const struct scene_sums *sums = (const void *)state->results->words;
    struct scene *scene = &state->scene;
    memcpy(scene->cells, sums->cells, sizeof scene->cells);
    for (int i = 0; i < SCENE_TILES; i++) {
        const double sum =
            sums->detail[i] + (double)sums->detail_fraction[i] / (SCENE_LEVEL * SCENE_LEVEL);
        scene->detail[i] = (float)sum / (float)state->samples[i % SCENE_TILE_COLUMNS];
    }
    scene->highlight = (int)sums->highlight;
    scene->shadow = UINT8_MAX - (int)sums->shadow_depth;
}

static void collect(void *untyped, int region, double *values)
{
    (void)region;
    struct health_state *state = untyped;
    read_scene(state);
    values[HEALTH_SHARPNESS] = scene_sharpness(&state->scene);
    values[HEALTH_HIGHLIGHT] = state->scene.highlight / 255.0;
    values[HEALTH_SHADOW] = state->scene.shadow / 255.0;
    for (int i = HEALTH_CHANGE; i < HEALTH_FIELD_COUNT; i++) {
        values[i] = NAN;
    }
}

static void attach(void *untyped, bool inspected, struct report *report)
{
    (void)inspected;
    const struct health_state *state = untyped;
    report->scene = &state->scene;
}

const struct metric health_metric = {
    .name = "health",
    METRIC_FIELDS(fields),
    .judges_camera = true,
    .plan = plan,
    .collect = collect,
    .attach = attach,
};
