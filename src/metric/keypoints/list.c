#include "metric/keypoints/list.h"

enum { SUM_VECTOR = 16 }; // the counts that keypoints_sum takes at a time

enum { DESCRIBE_GROUP_SIDE = 8 }; // work-items

struct list_planner {
    struct gpu_plan *plan;
    const struct scale_space *space;
    const struct keypoints_settings *settings;
    const struct zone_map *zones;
    struct gpu_results *results;
    struct gpu_program *select, *describe;
    struct gpu_memory *extrema; // the positions of the strongest, in order; 0 past the last
    struct gpu_memory *keypoints;
};

static void plan_programs(struct list_planner *planner)
{
    // A work-group takes one keypoint, which has too few samples to keep a large one busy.
    struct gpu_style style = planner->space->style;
    if (style.tile && !planner->settings->common.work_group[0]) {
        style.group[0] = MIN(style.group[0], DESCRIBE_GROUP_SIDE);
        style.group[1] = MIN(style.group[1], DESCRIBE_GROUP_SIDE);
    }
    planner->describe = gpu_program(planner->plan, "cl/keypoints/describe.cl", &style, NULL);

    struct gpu_defines defines = {0};
    scale_space_define(planner->space, &defines);
    zone_map_define(planner->zones, &defines);
    planner->select =
        gpu_program(planner->plan, "cl/keypoints/select.cl", &planner->space->style, &defines);
}

static struct gpu_memory *plan_zeroed_words(struct gpu_plan *plan, const char *label, size_t words)
{
    struct gpu_memory *memory = gpu_scratch(plan, label, words * sizeof(uint32_t));
    gpu_clear(plan, memory);
    return memory;
}

// Turns counts into the sum of those before each.
static void plan_sums(const struct list_planner *planner, struct gpu_memory *counts, int length)
{
    GPU_LAUNCH(planner->plan, planner->select, "keypoints_sum", 1, 1, GPU_MEMORY(counts),
               GPU_INT(length / SUM_VECTOR));
}

static void plan_extrema(struct list_planner *planner)
{
    struct gpu_plan *plan = planner->plan;
    const struct scale_space *space = planner->space;
    const struct keypoints_settings *settings = planner->settings;

    const int mark_groups = (int)(space->samples / 32 / MARK_WORDS_PER_GROUP) + 1;
    struct gpu_memory *marks =
        plan_zeroed_words(plan, "keypoint marks", (size_t)mark_groups * MARK_WORDS_PER_GROUP);
    struct gpu_memory *ranks = plan_zeroed_words(plan, "keypoint ranks", RANKS + SUM_VECTOR);
    planner->extrema = plan_zeroed_words(plan, "keypoint extrema", settings->capacity);

    GPU_LAUNCH(plan, planner->select, "keypoints_find",
               divide_up(space->octaves[0].width, space->block[0]),
               scale_space_block_rows(space, 0, space->octave_count - 1), GPU_SPACE(space),
               GPU_FLOAT(settings->contrast / settings->layers), GPU_FLOAT(settings->edge_ratio),
               GPU_MEMORY(marks), GPU_MEMORY(ranks));
    plan_sums(planner, ranks, RANKS + SUM_VECTOR);
    GPU_LAUNCH(plan, planner->select, "keypoints_sort", mark_groups, 1, GPU_SPACE(space),
               GPU_MEMORY(marks), GPU_MEMORY(ranks), GPU_MEMORY(planner->extrema),
               GPU_INT(settings->capacity), GPU_ZONES(planner->zones),
               GPU_RESULTS(planner->results));
}

static void plan_keypoints(struct list_planner *planner)
{
    struct gpu_plan *plan = planner->plan;
    const int capacity = planner->settings->capacity;
    const int length = round_up(capacity + 1, SUM_VECTOR);

    struct gpu_memory *counts = plan_zeroed_words(plan, "keypoint angle counts", length);
    struct gpu_memory *angles =
        gpu_scratch(plan, "keypoint angles", sizeof(float) * MAX_ANGLES * capacity);
    planner->keypoints = gpu_buffer(plan, "keypoints", sizeof(struct keypoint) * capacity);

    GPU_LAUNCH(plan, planner->describe, "keypoints_orient", capacity, 1, GPU_SPACE(planner->space),
               GPU_MEMORY(planner->extrema), GPU_MEMORY(angles), GPU_MEMORY(counts));
    plan_sums(planner, counts, length);
    GPU_LAUNCH(plan, planner->select, "keypoints_list", divide_up(capacity, KEYPOINTS_PER_GROUP), 1,
               GPU_SPACE(planner->space), GPU_MEMORY(planner->extrema), GPU_MEMORY(angles),
               GPU_MEMORY(counts), GPU_MEMORY(planner->keypoints), GPU_INT(capacity),
               GPU_ZONES(planner->zones), GPU_RESULTS(planner->results));
}

static const uint8_t *plan_descriptors(const struct list_planner *planner)
{
    const int capacity = planner->settings->capacity;
    const size_t bytes = (size_t)DESCRIPTOR_LENGTH * capacity;
    struct gpu_memory *descriptors = gpu_buffer(planner->plan, "keypoint descriptors", bytes);
    GPU_LAUNCH(planner->plan, planner->describe, "keypoints_describe", capacity, 1,
               GPU_SPACE(planner->space), GPU_MEMORY(planner->keypoints), GPU_MEMORY(descriptors),
               GPU_RESULTS(planner->results));
    return gpu_read(planner->plan, descriptors, bytes, GPU_ALWAYS);
}

struct keypoint_list *keypoint_list_plan(const struct metric_input *input,
                                         const struct scale_space *space,
                                         const struct keypoints_settings *settings)
{
    struct keypoint_list *list = gpu_host(input->plan, sizeof(*list));
    if (!list) {
        return NULL;
    }
    struct list_planner planner = {
        .plan = input->plan,
        .space = space,
        .settings = settings,
        .zones = input->zones,
        .results =
            gpu_results(input->plan, (size_t)KEYPOINTS_WORDS * zone_map_regions(input->zones)),
    };
    plan_programs(&planner);
    plan_extrema(&planner);
    plan_keypoints(&planner);

    list->results = planner.results;
    if (input->whole_frame && settings->descriptors) {
        list->descriptors = plan_descriptors(&planner);
    }
    if (input->whole_frame && (settings->descriptors || input->inspectable)) {
        list->keypoints =
            gpu_read(input->plan, planner.keypoints, sizeof(struct keypoint) * settings->capacity,
                     settings->descriptors ? GPU_ALWAYS : GPU_IF_INSPECTING);
    }
    return list;
}
