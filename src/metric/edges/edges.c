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

struct tile {
    int width, height;
};

// As the kernel lays it out.
static size_t tile_bytes(struct tile tile, int radius, int regions)
{
    const int margin = 2 * round_up(radius, 4);
    const int columns = tile.width + 8 + margin;
    const int rows = round_up(round_up(tile.height + 2, 4) + 2 * radius, 4);
    return sizeof(int16_t) * rows * (2 * columns + margin) + sizeof(uint32_t) * regions;
}

// A larger tile spends less on its margins.
static struct tile choose_tile(struct gpu_plan *plan, const struct gpu_style *style, int radius,
                               int regions)
{
    static const struct tile tiles[] = {{64, 64}, {64, 32}, {32, 32}, {32, 16}, {16, 16}};
    const size_t budget = blur_local_budget(plan, style);
    size_t i = 0;
    while (i + 1 < COUNT_OF(tiles) && tile_bytes(tiles[i], radius, regions) > budget) {
        i++;
    }
    gpu_require_local_memory(plan, tile_bytes(tiles[i], radius, regions));
    return tiles[i];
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
    const struct gpu_style style = gpu_style(plan, settings->common.work_group, "edges.work_group");
    struct gpu_defines defines = {0};
    const int radius = blur_define(plan, &style, &defines, settings->sigma, settings->kernel_size);
    const int threshold = blur_threshold(settings->threshold);
    zone_map_define(input->zones, &defines);
    if (style.tile) {
        const struct tile tile = choose_tile(plan, &style, radius, regions);
        gpu_define(&defines, "TILE_WIDTH", tile.width);
        gpu_define(&defines, "TILE_HEIGHT", tile.height);
        const int columns = divide_up(plane->width, tile.width);
        GPU_LAUNCH(plan, gpu_program(plan, "cl/edges/tile.cl", &style, &defines), "edges_tile",
                   columns, gpu_tile_rows(plan, columns, divide_up(plane->height, tile.height)),
                   GPU_PLANE(plane), GPU_ZONES(input->zones), GPU_RESULTS(edges->results),
                   GPU_INT(threshold), GPU_INSPECTING, GPU_MEMORY(map));
    } else {
        // Each cut across the strips repeats some rows, so cut only until the cores share evenly.
        const int strip_width = blur_strip_width(&style, plane->width);
        const int strips = divide_up(plane->width, strip_width);
        const int cores = gpu_plan_traits(plan)->compute_units;
        int pieces = 1;
        while (strips * pieces % cores != 0 && bands / (pieces + 1) >= MIN_STRIP_BANDS) {
            pieces++;
        }
        const int strip_height = divide_up(bands, pieces) * CELL_HEIGHT;
        GPU_LAUNCH(plan, gpu_program(plan, "cl/edges/strip.cl", &style, &defines), "edges_strip",
                   strips, divide_up(plane->height, strip_height), GPU_PLANE(plane),
                   GPU_ZONES(input->zones), GPU_RESULTS(edges->results), GPU_INT(threshold),
                   GPU_INSPECTING, GPU_MEMORY(map), GPU_INT(strip_width), GPU_INT(strip_height));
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
