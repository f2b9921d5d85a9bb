#include "metric/stats/stats.h"

#include "cl/stats/shared.h"

#include <math.h>

static const struct option_spec options[] = {METRIC_COMMON_OPTIONS(true)};

const struct option_table stats_options = {OPTION_TABLE(options)};

enum { COUNT, SUM, MINIMUM, MAXIMUM, MEAN, VARIANCE, STD };

static const struct field fields[] = {
    [COUNT] = {"count", "Pixels", "px", "pixels", .whole = true},
    [SUM] = {"sum", "Summed brightness", NULL, "brightness_summed"},
    [MINIMUM] = {"min", "Darkest pixel", NULL, "brightness_min"},
    [MAXIMUM] = {"max", "Brightest pixel", NULL, "brightness_max"},
    [MEAN] = {"mean", "Brightness", NULL, "brightness_mean", .headline = true, .sums_up = true},
    [VARIANCE] = {"variance", "Variance", NULL, "brightness_variance"},
    [STD] = {"std", "Contrast", NULL, "brightness_std", .headline = true},
};

struct stats {
    const struct gpu_results *results; // of an 8-bit plane
    const struct partial *partials;    // of a deep one
    struct zone_map zones;
    int cell_count;
};

struct moments {
    double count, sum, least, greatest;
    double spread; // the sum of squared distances from the mean
};

static void plan_bytes(const struct metric_input *input, const struct gpu_style *style,
                       const struct gpu_defines *defines, struct stats *stats)
{
    struct gpu_plan *plan = input->plan;
    const struct plane *plane = input->plane;
    const char *path = "cl/stats/strip.cl";
    const char *kernel = "stats_strip";
    const int bands = divide_up(plane->height, CELL_HEIGHT);
    int columns = divide_up(plane->width, STRIP_SPAN);
    int rows = bands;
    if (style->tile) {
        path = "cl/stats/tile.cl";
        kernel = "stats_tile";
        columns = divide_up(divide_up(plane->width, 4) * bands, style->group[0] * style->group[1]);
        rows = 1;
    }
    stats->results = gpu_results(plan, STATS_WORDS * zone_map_regions(input->zones));
    struct gpu_program *program = gpu_program(plan, path, style, defines);
    GPU_LAUNCH(plan, program, kernel, columns, rows, GPU_PLANE(plane), GPU_ZONES(input->zones),
               GPU_RESULTS(stats->results));
}

static void plan_deep(const struct metric_input *input, const struct gpu_style *style,
                      const struct gpu_defines *defines, struct stats *stats)
{
    struct gpu_plan *plan = input->plan;
    const struct plane *plane = input->plane;
    stats->zones = *input->zones;
    stats->cell_count = stats->zones.cell_columns * divide_up(plane->height, CELL_HEIGHT);
    const size_t bytes = sizeof(struct partial) * (stats->cell_count + stats->zones.mask_count);
    struct gpu_memory *partials = gpu_scratch(plan, "partial statistics", bytes);
    const int cells_per_item = style->tile ? 1 : stats->zones.cell_columns;
    GPU_LAUNCH(plan, gpu_program(plan, "cl/stats/deep.cl", style, defines), "stats_deep",
               divide_up(stats->cell_count, cells_per_item * style->group[0] * style->group[1]), 1,
               GPU_MEMORY(plane->deep), GPU_INT(plane->width), GPU_INT(plane->height),
               GPU_INT(plane->stride), GPU_ZONES(input->zones), GPU_MEMORY(partials),
               GPU_INT(cells_per_item));
    stats->partials = gpu_read(plan, partials, bytes, GPU_ALWAYS);
}

static void *plan_stats(const struct metric_input *input, const void *values)
{
    const struct stats_settings *settings = values;
    struct stats *stats = gpu_host(input->plan, sizeof *stats);
    if (!stats) {
        return NULL;
    }
    gpu_choose_queue(input->plan, GPU_SECOND_QUEUE_LAST);
    const struct gpu_style style =
        gpu_style(input->plan, settings->common.work_group, "stats.work_group");
    struct gpu_defines defines = {0};
    zone_map_define(input->zones, &defines);
    if (input->plane->deep) {
        plan_deep(input, &style, &defines, stats);
    } else {
        plan_bytes(input, &style, &defines, stats);
    }
    return stats;
}

static struct moments moments_of_bytes(const uint32_t *words)
{
    const uint64_t count = words[WORD_COUNT];
    if (count == 0) {
        return (struct moments){0};
    }
    // Taken about the mean's whole part, the squares stay exact and nothing cancels.
    const uint64_t sum = gpu_wide(words + WORD_SUM);
    const uint64_t whole = sum / count;
    const uint64_t rest = sum % count;
    const uint64_t squares = gpu_wide(words + WORD_SQUARES) - whole * (sum + rest);
    const double white = UINT8_MAX;
    return (struct moments){
        .count = (double)count,
        .sum = (double)sum / white,
        .least = (white - words[WORD_DEPTH]) / white,
        .greatest = words[WORD_GREATEST] / white,
        .spread = ((double)squares - (double)(rest * rest) / (double)count) / (white * white),
    };
}

// Chan, Golub and LeVeque (1979): M = Ma + Mb + delta^2 na nb / n.
static void merge(struct moments *all, const struct partial *part)
{
    if (part->count == 0) {
        return;
    }
    const double scale = ldexp(1, part->exponent);
    const double offset = (double)part->sum / part->count;
    const double mean = part->pivot + scale * offset;
    const double delta = all->count > 0 ? mean - all->sum / all->count : 0;
    all->spread += scale * scale * MAX(part->squares - offset * part->sum, 0) +
                   delta * delta * all->count * part->count / (all->count + part->count);
    all->count += part->count;
    all->sum += mean * part->count;
    all->least = MIN(all->least, part->least);
    all->greatest = MAX(all->greatest, part->greatest);
}

static struct moments moments_of_deep(const struct stats *stats, int region)
{
    struct moments all = {.least = INFINITY, .greatest = -INFINITY};
    if (region == 0) {
        for (int i = 0; i < stats->cell_count; i++) {
            merge(&all, &stats->partials[i]);
        }
        return all;
    }
    const uint32_t zone = 1U << (region - 1);
    for (int i = 0; i < stats->cell_count; i++) {
        const struct zone_cell *cell = &stats->zones.host_cells[i];
        if (cell->inside & zone) {
            merge(&all, &stats->partials[i]);
        } else if (cell->partly & zone) {
            const int mask =
                cell->masks / CELL_WIDTH + __builtin_popcount(cell->partly & (zone - 1));
            merge(&all, &stats->partials[stats->cell_count + mask]);
        }
    }
    return all;
}

static void collect(void *state, int region, double *values)
{
    const struct stats *stats = state;
    struct moments moments;
    if (stats->partials) {
        moments = moments_of_deep(stats, region);
    } else {
        moments = moments_of_bytes(stats->results->words + STATS_WORDS * region);
    }
    values[COUNT] = moments.count;
    if (moments.count == 0) {
        for (int field = SUM; field <= STD; field++) {
            values[field] = NAN;
        }
        return;
    }
    values[SUM] = moments.sum;
    values[MINIMUM] = moments.least;
    values[MAXIMUM] = moments.greatest;
    values[MEAN] = moments.sum / moments.count;
    values[VARIANCE] = moments.spread / moments.count;
    values[STD] = sqrt(values[VARIANCE]);
}

static struct metric_reach reach(const void *settings)
{
    (void)settings;
    return (struct metric_reach){0, 1};
}

const struct metric stats_metric = {
    .name = "stats",
    METRIC_FIELDS(fields),
    .full_depth = true,
    .reach = reach,
    .plan = plan_stats,
    .collect = collect,
};
