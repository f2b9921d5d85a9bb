#include "metric/edges/edges.h"

#include "ops/blur.h"

#include <math.h>

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(true),
    BLUR_OPTIONS(struct edges_settings, 2.0),
    {OPTION(struct edges_settings, threshold, REAL), .initial = 0.01, .min = 0, .max = 1,
     .help = "How far the difference must swing on each side of an edge."},
};

const struct option_table edges_options = {OPTION_TABLE(options)};

enum { COUNT, DENSITY };

static const struct field fields[] = {
    [COUNT] = {"count", "Edges", "px", "edges", .whole = true, .headline = true},
    [DENSITY] = {"density", "Edge density", NULL, "edge_density", .headline = true,
                 .redundant = true},
};

struct edges {
    struct plane plane;
    struct zone_map zones;
    const struct gpu_results *results;
    const uint16_t *map; // a word for each column of each row of cells, a bit for each row
    uint8_t *picture;
};

enum { MIN_STRIP_BANDS = 4 }; // rows of cells in each piece of a strip

// What both families launch with.
struct edges_launch {
    struct gpu_style style;
    struct gpu_defines defines;
    int threshold;
    const struct gpu_results *results;
    struct gpu_memory *map;
};

#define GPU_SHAPE(plane) GPU_INT((plane)->width), GPU_INT((plane)->height), GPU_INT((plane)->stride)

static void plan_tiles(const struct metric_input *input, const struct edges_launch *launch)
{
    struct gpu_plan *plan = input->plan;
    const struct plane *plane = input->plane;
    const size_t samples = (size_t)plane->stride * plane->height;
    struct gpu_memory *once = gpu_scratch(plan, "edges' blur", sizeof(int16_t) * samples);
    struct gpu_memory *signs =
        gpu_scratch(plan, "edges' signs", sizeof(uint32_t) * samples / TILE_PIECE);
    struct gpu_program *program =
        gpu_program(plan, "cl/edges/tile.cl", &launch->style, &launch->defines);
    const struct blur_tiles tiles = blur_tiles(plan, plane->width, plane->height);
    GPU_LAUNCH(plan, program, "edges_blur_tile", tiles.columns, tiles.rows, GPU_PLANE(plane),
               GPU_MEMORY(once));
    GPU_LAUNCH(plan, program, "edges_signs_tile", tiles.columns, tiles.rows, GPU_MEMORY(once),
               GPU_SHAPE(plane), GPU_INT(launch->threshold), GPU_MEMORY(signs));
    const int items = divide_up(plane->width, TILE_PIECE) * divide_up(plane->height, CELL_HEIGHT);
    GPU_LAUNCH(plan, program, "edges_count_tile",
               divide_up(items, launch->style.group[0] * launch->style.group[1]), 1,
               GPU_MEMORY(signs), GPU_SHAPE(plane), GPU_ZONES(input->zones),
               GPU_RESULTS(launch->results), GPU_INSPECTING, GPU_MEMORY(launch->map));
}

static void plan_strips(const struct metric_input *input, const struct edges_launch *launch)
{
    struct gpu_plan *plan = input->plan;
    const struct plane *plane = input->plane;
    // Each cut across the strips repeats some rows, so cut only until the cores share evenly.
    const int strip_width = blur_strip_width(&launch->style, plane->width, CELL_WIDTH);
    const int strips = divide_up(plane->width, strip_width);
    const int bands = divide_up(plane->height, CELL_HEIGHT);
    const int cores = gpu_plan_traits(plan)->compute_units;
    int pieces = 1;
    while (strips * pieces % cores != 0 && bands / (pieces + 1) >= MIN_STRIP_BANDS) {
        pieces++;
    }
    const int strip_height = divide_up(bands, pieces) * CELL_HEIGHT;
    GPU_LAUNCH(plan, gpu_program(plan, "cl/edges/strip.cl", &launch->style, &launch->defines),
               "edges_strip", strips, divide_up(plane->height, strip_height), GPU_PLANE(plane),
               GPU_ZONES(input->zones), GPU_RESULTS(launch->results), GPU_INT(launch->threshold),
               GPU_INSPECTING, GPU_MEMORY(launch->map), GPU_INT(strip_width),
               GPU_INT(strip_height));
}

static void *plan_edges(const struct metric_input *input, const void *values)
{
    const struct edges_settings *settings = values;
    struct gpu_plan *plan = input->plan;
    const struct plane *plane = input->plane;
    struct edges *edges = gpu_host(plan, sizeof *edges);
    if (!edges) {
        return NULL;
    }
    const int regions = zone_map_regions(input->zones);
    *edges = (struct edges){*plane, *input->zones, .results = gpu_results(plan, regions)};
    const int bands = divide_up(plane->height, CELL_HEIGHT);
    const size_t map_bytes = sizeof(uint16_t) * plane->stride * bands;
    struct gpu_memory *map = NULL;
    if (input->inspectable) {
        map = gpu_buffer(plan, "edge map", map_bytes);
    }

    gpu_choose_queue(plan, GPU_SECOND_QUEUE);
    struct edges_launch launch = {
        .style = gpu_style(plan, settings->common.work_group, "edges.work_group"),
        .threshold = blur_threshold(settings->threshold),
        .results = edges->results,
        .map = map,
    };
    blur_define(plan, &launch.style, &launch.defines, settings->sigma, settings->kernel_size);
    zone_map_define(input->zones, &launch.defines);
    if (launch.style.tile) {
        plan_tiles(input, &launch);
    } else {
        plan_strips(input, &launch);
    }
    if (input->inspectable) {
        edges->map = gpu_read(plan, map, map_bytes, GPU_IF_INSPECTING);
        edges->picture = gpu_host(plan, (size_t)plane->stride * plane->height);
    }
    return edges;
}

static void collect(void *state, int region, double *values)
{
    const struct edges *edges = state;
    const double pixels = edges->zones.pixels[region];
    values[COUNT] = edges->results->words[region];
    values[DENSITY] = pixels > 0 ? values[COUNT] / pixels : NAN;
}

static void attach(void *state, bool inspected, struct report *report)
{
    const struct edges *edges = state;
    if (!inspected) {
        return;
    }
    const size_t stride = edges->plane.stride;
    for (int y = 0; y < edges->plane.height; y++) {
        const uint16_t *restrict words = edges->map + y / CELL_HEIGHT * stride;
        uint8_t *restrict row = edges->picture + y * stride;
        const uint16_t bit = 1U << y % CELL_HEIGHT;
        for (size_t x = 0; x < stride; x += CELL_WIDTH) {
            // A loop of fixed length is vectorised even at -O2.
            for (size_t i = x; i < x + CELL_WIDTH; i++) {
                row[i] = words[i] & bit ? UINT8_MAX : 0;
            }
        }
    }
    report->edges = (struct picture){edges->picture, stride};
}

static struct metric_reach reach(const void *values)
{
    const struct edges_settings *settings = values;
    return (struct metric_reach){2 * taps_radius(settings->sigma, settings->kernel_size) + 1, 1};
}

const struct metric edges_metric = {
    .name = "edges",
    METRIC_FIELDS(fields),
    .reach = reach,
    .plan = plan_edges,
    .collect = collect,
    .attach = attach,
};
