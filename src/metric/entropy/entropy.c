#include "metric/entropy/entropy.h"

#include "cl/entropy/shared.h"

#include <math.h>

static const struct option_spec options[] = {
    METRIC_COMMON_OPTIONS(true),
    {OPTION(struct entropy_settings, block, INT), .initial = 16, .min = 2, .max = 256,
     .help = "The side of the square blocks, in pixels."},
};

const struct option_table entropy_options = {OPTION_TABLE(options)};

static const struct field fields[] = {
    {"bits", "Entropy", "bit", "entropy", .headline = true},
};

struct entropy {
    const struct gpu_results *results;
    double one; // in fixed point
};

static uint32_t fixed_term(int count, double one)
{
    if (count == 0) {
        return 0;
    }
    return (uint32_t)llround(count * log2(count) * one);
}

static struct gpu_memory *plan_table(struct gpu_plan *plan, int pixels, double one)
{
    const size_t bytes = sizeof(uint32_t) * (2 * pixels + 1);
    uint32_t *table = gpu_host(plan, bytes);
    for (int count = 0; table && count < pixels; count++) {
        table[pixels + count + 1] = fixed_term(count + 1, one);
        table[count] = table[pixels + count + 1] - table[pixels + count];
    }
    return gpu_constant(plan, "entropy table", table, bytes);
}

static void *plan_entropy(const struct metric_input *input, const void *values)
{
    const struct entropy_settings *settings = values;
    struct gpu_plan *plan = input->plan;
    const struct plane *plane = input->plane;
    struct entropy *entropy = gpu_host(plan, sizeof *entropy);
    if (!entropy) {
        return NULL;
    }
    const int block = settings->block;
    // The finest fixed-point scale at which a tile's blocks, at 8 bits a pixel, sum within 32 bits.
    entropy->one = ldexp(1, ilogb(0x1p31 / (8.0 * TILE_BLOCKS * block * block)));
    entropy->results = gpu_results(plan, ENTROPY_WORDS * zone_map_regions(input->zones));

    gpu_choose_queue(plan, GPU_SECOND_QUEUE_LAST);
    const struct gpu_style style =
        gpu_style(plan, settings->common.work_group, "entropy.work_group");
    struct gpu_defines defines = {0};
    gpu_define(&defines, "BLOCK", block);
    zone_map_define(input->zones, &defines);
    const char *path = "cl/entropy/strip.cl";
    const char *kernel = "entropy_strip";
    int columns = 1;
    int rows = divide_up(plane->height, block);
    if (style.tile) {
        path = "cl/entropy/tile.cl";
        kernel = "entropy_tile";
        columns = divide_up(plane->width, TILE_BLOCKS * block);
        rows = gpu_tile_rows(plan, columns, rows);
    }
    struct gpu_program *program = gpu_program(plan, path, &style, &defines);
    GPU_LAUNCH(plan, program, kernel, columns, rows, GPU_PLANE(plane), GPU_ZONES(input->zones),
               GPU_RESULTS(entropy->results),
               GPU_MEMORY(plan_table(plan, block * block, entropy->one)));
    return entropy;
}

static void collect(void *state, int region, double *values)
{
    const struct entropy *entropy = state;
    const uint32_t *words = entropy->results->words + ENTROPY_WORDS * region;
    if (words[PIXELS] == 0) {
        values[0] = NAN;
        return;
    }
    values[0] = (double)gpu_wide(words + BITS) / entropy->one / words[PIXELS];
}

static struct metric_reach reach(const void *values)
{
    const struct entropy_settings *settings = values;
    return (struct metric_reach){settings->block, settings->block};
}

const struct metric entropy_metric = {
    .name = "entropy",
    METRIC_FIELDS(fields),
    .reach = reach,
    .plan = plan_entropy,
    .collect = collect,
};
