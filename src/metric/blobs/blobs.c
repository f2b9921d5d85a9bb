#include "metric/blobs/blobs.h"

#include "cl/blobs/shared.h"
#include "ops/blur.h"

#include <math.h>

enum { MAX_SCALES = 10 };
// The largest level that one work-item of a strip kernel takes alone.
enum { STRIP_TOP_PIXELS = 40000 };
// The first strip kernel makes 32 samples at once, of every other column.
enum { STRIP_UNIT = 64 };

// For tile kernels, in a board's small work-groups and in a discrete GPU's large ones.
enum {
    SMALL_TOP_BYTES = 16 * KIB, // local memory for the levels that one work-group takes whole
    LARGE_TOP_BYTES = 40 * KIB,
    DRIVER_LOCAL_BYTES = 256, // left for the driver's own use
    SMALL_SEARCH_ROWS = 8,    // for each work-item
    LARGE_SEARCH_ROWS = 2,
};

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

static int top_samples(const struct gpu_plan *plan, const struct gpu_style *style)
{
    const size_t wanted = blur_has_large_groups(style) ? LARGE_TOP_BYTES : SMALL_TOP_BYTES;
    const size_t bytes = MIN(wanted, gpu_plan_traits(plan)->local_bytes) - DRIVER_LOCAL_BYTES;
    return (int)(bytes / sizeof(int16_t));
}

static int search_rows(const struct gpu_style *style)
{
    return blur_has_large_groups(style) ? LARGE_SEARCH_ROWS : SMALL_SEARCH_ROWS;
}

static bool fits_top(const struct level *level, int radius, int samples)
{
    const int pitch = TILE_PITCH(round_up(level->width, TILE_PIECE), radius);
    return pitch * round_up(level->height, LONG_RUN) <= samples;
}

static void plan_tiles(struct gpu_plan *plan, struct gpu_program *program, int radius, int samples,
                       const struct blobs *blobs, const struct plane *plane)
{
    struct blur_tiles tiles = blur_tiles(plan, plane->width, blobs->levels[1].height);
    GPU_LAUNCH(plan, program, "blobs_first_tile", tiles.columns, tiles.rows, GPU_PLANE(plane),
               GPU_PYRAMID(blobs));
    const int last = blobs->scales + 1;
    int i = 1;
    for (; i <= last && !fits_top(&blobs->levels[i], radius, samples); i++) {
        tiles = blur_tiles(plan, blobs->levels[i].width, blobs->levels[i].height);
        GPU_LAUNCH(plan, program, "blobs_level_tile", tiles.columns, tiles.rows, GPU_PYRAMID(blobs),
                   GPU_INT(plane->width), GPU_INT(plane->height), GPU_INT(i));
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
    const int strip_width = blur_strip_width(style, plane->width, STRIP_UNIT);
    GPU_LAUNCH(plan, program, "blobs_first_strip", divide_up(plane->width, strip_width),
               divide_up(blobs->levels[1].height, BAND), GPU_PLANE(plane), GPU_PYRAMID(blobs),
               GPU_INT(strip_width));
    for (int first = 1, last = 0; first <= blobs->scales + 1; first = last + 1) {
        const struct level *level = &blobs->levels[first];
        last = first;
        int bands = divide_up(level->height, BAND);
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
    int items = 0;
    for (int i = 1; i <= blobs->scales; i++) {
        bands += divide_up(blobs->levels[i].height, BAND);
        items += (int)search_jobs(blobs->levels[i], search_rows(style));
    }
    const char *kernel = "blobs_search_strip";
    int columns = 1;
    int rows = bands;
    if (style->tile) {
        kernel = "blobs_search_tile";
        columns = divide_up(items, style->group[0] * style->group[1]);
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
    gpu_define(&defines, "TOP_SAMPLES", top_samples(plan, &style));
    gpu_define(&defines, "SEARCH_ROWS", search_rows(&style));
    struct gpu_program *program =
        gpu_program(plan, style.tile ? "cl/blobs/tile.cl" : "cl/blobs/strip.cl", &style, &defines);
    if (style.tile) {
        plan_tiles(plan, program, radius, top_samples(plan, &style), blobs, input->plane);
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
