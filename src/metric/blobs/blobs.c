#include "metric/blobs/blobs.h"

#include "cl/blobs/shared.h"
#include "ops/blur.h"

#include <math.h>

enum { MAX_SCALES = 10 };
// The largest level that one work-item of a strip kernel takes alone.
enum { STRIP_TOP_PIXELS = 40000 };

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(true),
    BLUR_OPTIONS(struct blobs_settings, M_SQRT2),
    {OPTION(struct blobs_settings, threshold, REAL), .initial = 0.03, .min = 0, .max = 1,
     .help = "How far a blob must stand out from its blur."},
    {OPTION(struct blobs_settings, scales, INT), .initial = 5, .min = 1, .max = MAX_SCALES,
     .help = "How many halvings of the frame to search."},
};

const struct option_table blobs_options = {OPTION_TABLE(options)};

enum { COUNT, BRIGHT, DARK, BY_SCALE };

static const struct field fields[] = {
    [COUNT] = {"count", "Blobs", NULL, "blobs", .whole = true, .headline = true},
    [BRIGHT] = {"bright", "Bright blobs", NULL, "bright_blobs", .whole = true},
    [DARK] = {"dark", "Dark blobs", NULL, "dark_blobs", .whole = true},
    [BY_SCALE] = {"by_scale", "Blobs at scale", NULL, "scale_blobs", .whole = true, .list = true},
};

struct blobs {
    int scales;
    // The plane, each scale, the layer above the last, the level which that makes, and the end.
    struct level levels[MAX_SCALES + 4];
    struct gpu_memory *level_memory, *layer_memory;
    const struct gpu_results *results;
    const uint32_t *marks;
};

#define GPU_PYRAMID(blobs) GPU_MEMORY((blobs)->level_memory), GPU_MEMORY((blobs)->layer_memory)

// Quads of local memory for the levels that one work-group takes whole.
static int top_quads(const struct gpu_plan *plan, const struct gpu_style *style)
{
    return (int)(blur_local_budget(plan, style) / (4 * sizeof(int16_t)));
}

static bool fits_top(const struct level *level, int radius, int quads)
{
    return (divide_up(level->width, 4) + 2 * divide_up(radius, 4)) * round_up(level->height, 4) <=
           quads;
}

static void plan_tiles(struct gpu_plan *plan, struct gpu_program *program, int radius, int quads,
                       const struct blobs *blobs, const struct plane *plane)
{
    int columns = divide_up(plane->width, TILE_WIDTH);
    GPU_LAUNCH(plan, program, "blobs_first_tile", columns,
               gpu_tile_rows(plan, columns, divide_up(plane->height, TILE_HEIGHT)),
               GPU_PLANE(plane), GPU_PYRAMID(blobs));
    const int last = blobs->scales + 1;
    int i = 1;
    for (; i <= last && !fits_top(&blobs->levels[i], radius, quads); i++) {
        const struct level *level = &blobs->levels[i];
        columns = divide_up(level->width, TILE_WIDTH);
        GPU_LAUNCH(plan, program, "blobs_level_tile", columns,
                   gpu_tile_rows(plan, columns, divide_up(level->height, TILE_HEIGHT)),
                   GPU_PYRAMID(blobs), GPU_INT(plane->width), GPU_INT(plane->height), GPU_INT(i));
    }
    if (i <= last) {
        GPU_LAUNCH(plan, program, "blobs_top_tile", 1, 1, GPU_PYRAMID(blobs), GPU_INT(plane->width),
                   GPU_INT(plane->height), GPU_INT(i), GPU_INT(last));
    }
}

static void plan_strips(struct gpu_plan *plan, struct gpu_program *program,
                        const struct gpu_style *style, const struct blobs *blobs,
                        const struct plane *plane)
{
    const int strip_width = blur_strip_width(style, plane->width);
    GPU_LAUNCH(plan, program, "blobs_first_strip", divide_up(plane->width, strip_width),
               divide_up(blobs->levels[1].height, BLUR_BAND), GPU_PLANE(plane), GPU_PYRAMID(blobs),
               GPU_INT(strip_width));
    for (int first = 1, last = 0; first <= blobs->scales + 1; first = last + 1) {
        const struct level *level = &blobs->levels[first];
        last = first;
        int bands = divide_up(level->height, BLUR_BAND);
        if (level->width * level->height <= STRIP_TOP_PIXELS) {
            // One work-item takes this level and all the smaller ones.
            last = blobs->scales + 1;
            bands = 1;
        }
        GPU_LAUNCH(plan, program, "blobs_levels_strip", 1, bands, GPU_PYRAMID(blobs),
                   GPU_INT(plane->width), GPU_INT(plane->height), GPU_INT(first), GPU_INT(last));
    }
}

static void plan_search(const struct metric_input *input, struct gpu_program *program,
                        const struct gpu_style *style, struct blobs *blobs, double threshold)
{
    struct gpu_plan *plan = input->plan;
    const int places = blobs->levels[blobs->scales + 1].offset;
    const size_t mark_bytes = sizeof(uint32_t) * divide_up(places, MARKS_PER_WORD);
    struct gpu_memory *marks = NULL;
    if (input->inspectable) {
        marks = gpu_buffer(plan, "blob marks", mark_bytes);
        gpu_clear_when(plan, marks, GPU_IF_INSPECTING);
    }
    int bands = 0;
    for (int i = 1; i <= blobs->scales; i++) {
        bands += divide_up(blobs->levels[i].height, BLUR_BAND);
    }
    const char *kernel = "blobs_search_strip";
    int columns = 1;
    int rows = bands;
    if (style->tile) {
        kernel = "blobs_search_tile";
        columns = divide_up(places, 4 * style->group[0] * style->group[1]);
        rows = 1;
    }
    const struct rectangle whole = {0, 0, input->plane->width, input->plane->height};
    const struct rectangle area = input->whole_frame ? whole : input->zones->bounds;
    GPU_LAUNCH(plan, program, kernel, columns, rows, GPU_PLANE(input->plane), GPU_PYRAMID(blobs),
               GPU_ZONES(input->zones), GPU_RESULTS(blobs->results), GPU_INT(blobs->scales),
               GPU_INT(blur_threshold(threshold)), GPU_INSPECTING, GPU_MEMORY(marks),
               GPU_INT(area.left), GPU_INT(area.top), GPU_INT(area.left + area.width),
               GPU_INT(area.top + area.height));
    if (input->inspectable) {
        blobs->marks = gpu_read(plan, marks, mark_bytes, GPU_IF_INSPECTING);
    }
}

static void *plan_blobs(const struct metric_input *input, const void *values)
{
    const struct blobs_settings *settings = values;
    struct gpu_plan *plan = input->plan;
    struct blobs *blobs = gpu_host(plan, sizeof *blobs);
    if (!blobs) {
        return NULL;
    }
    blobs->scales = settings->scales;
    for (int i = 0; i < (int)COUNT_OF(blobs->levels); i++) {
        blobs->levels[i] = level_at(i, input->plane->width, input->plane->height);
    }
    const size_t bytes = sizeof(int16_t) * blobs->levels[blobs->scales + 3].offset;
    blobs->level_memory = gpu_scratch(plan, "blob levels", bytes);
    blobs->layer_memory = gpu_scratch(plan, "blob layers", bytes);
    blobs->results = gpu_results(plan, 2 * blobs->scales * zone_map_regions(input->zones));

    gpu_choose_queue(plan, GPU_FIRST_QUEUE);
    const struct gpu_style style = gpu_style(plan, settings->common.work_group, "blobs.work_group");
    struct gpu_defines defines = {0};
    const int radius = blur_define(plan, &style, &defines, settings->sigma, settings->kernel_size);
    zone_map_define(input->zones, &defines);
    gpu_define(&defines, "TOP_QUADS", top_quads(plan, &style));
    struct gpu_program *program =
        gpu_program(plan, style.tile ? "cl/blobs/tile.cl" : "cl/blobs/strip.cl", &style, &defines);
    if (style.tile) {
        plan_tiles(plan, program, radius, top_quads(plan, &style), blobs, input->plane);
    } else {
        plan_strips(plan, program, &style, blobs, input->plane);
    }
    plan_search(input, program, &style, blobs, settings->threshold);
    return blobs;
}

static void collect(void *state, int region, double *values)
{
    const struct blobs *blobs = state;
    const uint32_t *counts = blobs->results->words + 2 * blobs->scales * region;
    values[BRIGHT] = values[DARK] = 0;
    for (int i = 0; i < blobs->scales; i++) {
        values[BRIGHT] += counts[2 * i];
        values[DARK] += counts[2 * i + 1];
        values[BY_SCALE + i] = counts[2 * i] + counts[2 * i + 1];
    }
    values[COUNT] = values[BRIGHT] + values[DARK];
}

// The cursor is a place in the pyramid.
static bool next_point(const void *owner, size_t *cursor, struct point *point)
{
    const struct blobs *blobs = owner;
    const int end = blobs->levels[blobs->scales + 1].offset;
    for (int place = (int)*cursor; place < end;) {
        const uint32_t rest = blobs->marks[place / MARKS_PER_WORD] >> (place % MARKS_PER_WORD * 2);
        if (rest == 0) {
            place = round_up(place + 1, MARKS_PER_WORD);
            continue;
        }
        const int bit = __builtin_ctz(rest);
        place += bit / 2;
        int scale = 1;
        while (place >= blobs->levels[scale + 1].offset) {
            scale++;
        }
        const struct level *level = &blobs->levels[scale];
        *point = (struct point){
            .x = (float)((place - level->offset) % level->stride << scale),
            .y = (float)((place - level->offset) / level->stride << scale),
            .size = (float)(3 << scale),
            .scale = scale,
            .polarity = bit % 2 ? -1 : 1,
        };
        *cursor = place + 1;
        return true;
    }
    return false;
}

static void attach(void *state, bool inspected, struct report *report)
{
    if (inspected) {
        report_add_points(
            report, (struct point_list){"blobs", POINT_SCALE | POINT_POLARITY, state, next_point});
    }
}

static int list_length(const void *settings)
{
    return ((const struct blobs_settings *)settings)->scales;
}

// A blob is compared with samples of the layer above the last scale, one step away, and that layer
// has been blurred at every level.
static struct metric_reach reach(const void *values)
{
    const struct blobs_settings *settings = values;
    const int radius = taps_radius(settings->sigma, settings->kernel_size);
    const int step = 2 << settings->scales;
    return (struct metric_reach){step + radius * (2 * step - 1), step};
}

const struct metric blobs_metric = {
    .name = "blobs",
    METRIC_FIELDS(fields),
    .list_length = list_length,
    .reach = reach,
    .plan = plan_blobs,
    .collect = collect,
    .attach = attach,
};
