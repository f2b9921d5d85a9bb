// Plans cl/objects/spots.cl, which explains the method.
#include "cl/objects/cell.h"
#include "metric/objects/planner.h"

#include <math.h>

enum {
    MAX_LEVELS = 12 * LEVELS_PER_OCTAVE + OVERSIZED_LEVELS, // up to FRAME_MAX_SIDE
    CELLS_PER_PAIR = 8,                                     // of room in the list of pairs
};

_Static_assert(MAX_LEVELS <= 1 << CELL_LEVEL_BITS, "a cell must tell all levels apart");

// A disc answers most strongly at a sigma of its diameter over this.
static const double diameter_per_sigma = 2 * M_SQRT2;

// At most one spot for each cell, whichever level found it.
struct grid {
    int shift; // a cell's side is 2^shift pixels of the plane
    int columns, rows, stride;
    struct gpu_memory *taken, *spots;
};

#define GPU_GRID(grid)                                                                             \
    GPU_MEMORY((grid)->taken), GPU_MEMORY((grid)->spots), GPU_INT((grid)->shift),                  \
        GPU_INT((grid)->columns), GPU_INT((grid)->rows), GPU_INT((grid)->stride)

// Levels that are searched in one launch, and the memory that they share.
struct batch {
    struct spot_level levels[MAX_LEVELS];
    int count;
    int samples, maxima_words; // that the levels take
};

static int octave_of(double sigma)
{
    return MAX(0, (int)floor(log2(sigma / HALVING_SIGMA)));
}

// The variance of a level's blur, in the quarters of a pixel squared that blur.cl counts in.
static double blur_variance(double sigma)
{
    return 4 * (sigma * sigma - PIXEL_VARIANCE);
}

// The nearest sigma, in a level's own pixels, that blur.cl can make. From the level `before`, it
// takes only whole steps, which cost least.
static float nearest_sigma(double sigma, const struct spot_level *before)
{
    double variance = round(blur_variance(sigma));
    if (before) {
        const double made = round(blur_variance(before->sigma));
        variance = made + 2 * MAX(round((blur_variance(sigma) - made) / 2), 0);
    }
    return (float)sqrt(variance / 4 + PIXEL_VARIANCE);
}

// Two maxima are never neighbours, so cells of 2 x 2 pixels of the finest level keep them apart.
static struct grid plan_grid(const struct objects_planner *planner, int first_octave)
{
    struct gpu_plan *plan = planner->stage.plan;
    struct grid grid = {.shift = first_octave + 1};
    grid.columns = divide_up(planner->grey.width, 1 << grid.shift);
    grid.rows = divide_up(planner->grey.height, 1 << grid.shift);
    grid.stride = round_up(grid.columns, GRID_WORD);
    const size_t cells = (size_t)grid.stride * grid.rows;
    grid.taken = gpu_scratch(plan, "spots' cells", cells / GRID_WORD * sizeof(uint32_t));
    grid.spots = gpu_scratch(plan, "spots", cells * sizeof(struct spot_cell));
    return grid;
}

static struct spot_level describe_level(const struct objects_planner *planner, double sigma,
                                        int number, bool oversized, const struct spot_level *before)
{
    const struct objects_settings *settings = planner->settings;
    const bool automatic = settings->threshold == OBJECTS_THRESHOLD_AUTO;
    const int octave = octave_of(sigma);
    struct spot_level level = {
        .octave = octave,
        .sigma = nearest_sigma(ldexp(sigma, -octave), before),
        .sign = (float)planner->sign,
        .number = number,
        .oversized = oversized,
        .drop_clutter = settings->drop_clutter,
        .touching = settings->touching,
    };

    const double threshold = automatic ? LEAST_SPOT_THRESHOLD : settings->threshold;
    double weakest = threshold;
    if (sigma >= LARGE_SIGMA) {
        weakest *= automatic ? WEAKEST_AUTOMATIC_SHARE : WEAKEST_SHARE;
    }
    level.threshold = (float)threshold;
    level.weakest = (float)weakest;

    double least = settings->min_diameter / SIZE_TOLERANCE;
    if (number > 0) {
        least = MAX(least, LEAST_DIAMETER_OF_LEVEL * sigma);
    }
    double most = settings->max_diameter * SIZE_TOLERANCE;
    if (settings->touching) {
        most += BLUR_ALLOWANCE;
    }
    level.least_diameter = (float)least;
    level.most_diameter = (float)most;
    return level;
}

// The length of a row of work-groups whose work-items take `each` of so many things.
static int groups_for(const struct gpu_style *style, int things, int each)
{
    return divide_up(things, each * style->group[0] * style->group[1]);
}

static struct gpu_memory *level_samples(struct gpu_plan *plan, const struct batch *batch)
{
    return gpu_scratch(plan, "spots' levels", batch->samples * sizeof(int16_t));
}

// Gives a level its place in the batch's memory, clear of the level `before`, which it is made
// from.
static void place_level(struct spot_level *level, const struct plane *base,
                        const struct spot_level *before, struct batch *batch)
{
    level->width = base->width;
    level->height = base->height;
    level->maxima_start = batch->maxima_words;
    level->maxima_stride = round_up(level->width, LEVEL_ALIGNMENT);
    level->stride = round_up(level->width, LEVEL_PIECE) + LEVEL_ALIGNMENT;
    // The search reads whole bands, and two rows and columns on each side of them.
    const int lead = 2 * level->stride + LEVEL_ALIGNMENT;
    const int size = lead + (round_up(level->height, MAXIMA_ROWS) + 2) * level->stride;
    if (before && before->start == batch->samples + lead) {
        batch->samples += size;
    }
    level->start = batch->samples + lead;
    batch->levels[batch->count++] = *level;
    batch->samples += size;
    batch->maxima_words += level->maxima_stride * divide_up(level->height, MAXIMA_ROWS);
}

// A level is made from the one `before` it. The first of an octave has none, and is made from
// `base`, the plane at its size.
static void plan_blur(const struct float_stage *stage, const struct spot_level *level,
                      const struct spot_level *before, const struct plane *base,
                      const struct batch *batch)
{
    struct gpu_memory *samples = level_samples(stage->plan, batch);
    struct plane source = *base;
    int source_start = 0;
    double variance = blur_variance(level->sigma);
    if (before) {
        source.pixels = samples;
        source.stride = before->stride;
        source_start = before->start;
        variance -= blur_variance(before->sigma);
    }
    struct gpu_defines defines = {0};
    gpu_define(&defines, "VARIANCE", (int)lround(variance));
    gpu_define(&defines, "FROM_BYTES", !before);
    gpu_define(&defines, "INVERTS", !before && level->sign < 0);
    const bool tile = stage->style.tile;
    GPU_LAUNCH(
        stage->plan, gpu_program(stage->plan, "cl/objects/blur.cl", &stage->style, &defines),
        "blur_level", divide_up(level->width, tile ? LEVEL_TILE_COLUMNS : LEVEL_STRIP_COLUMNS),
        divide_up(level->height, tile ? LEVEL_TILE_ROWS : LEVEL_STRIP_ROWS), GPU_PLANE(&source),
        GPU_INT(source_start), GPU_MEMORY(samples), GPU_INT(level->start), GPU_INT(level->stride));
}

// Each level has a row of work-groups, which is as long as the first and largest needs.
static void plan_search(const struct objects_planner *planner, const struct grid *grid,
                        const struct batch *batch)
{
    struct gpu_plan *plan = planner->stage.plan;
    const struct gpu_style *style = &planner->stage.style;
    struct gpu_program *program = gpu_program(plan, "cl/objects/spots.cl", style, NULL);
    struct gpu_memory *levels =
        gpu_constant(plan, "spots' scales", batch->levels, batch->count * sizeof *batch->levels);
    struct gpu_memory *samples = level_samples(plan, batch);
    struct gpu_memory *noises =
        gpu_scratch(plan, "spots' noise", batch->count * sizeof(struct level_noise));
    struct gpu_memory *maxima =
        gpu_scratch(plan, "spots' maxima", batch->maxima_words * sizeof(uint16_t));
    const int bands = divide_up(batch->levels[0].height, MAXIMA_ROWS);
    const int columns = batch->levels[0].maxima_stride;

#define GPU_LEVELS GPU_MEMORY(levels), GPU_MEMORY(samples), GPU_MEMORY(noises)

    GPU_LAUNCH(plan, program, "measure_texture", 1, batch->count, GPU_LEVELS,
               GPU_MEMORY(planner->noise));
    GPU_LAUNCH(plan, gpu_program(plan, "cl/objects/maxima.cl", style, NULL), "mark_maxima",
               bands * divide_up(columns, MAXIMA_COLUMNS), batch->count, GPU_LEVELS,
               GPU_MEMORY(maxima));
    GPU_LAUNCH(plan, program, "find_spots",
               groups_for(style, bands * columns / 2,
                          style->tile ? MAXIMA_TILE_WORDS : MAXIMA_STRIP_WORDS),
               batch->count, GPU_LEVELS, GPU_MEMORY(planner->noise), GPU_MEMORY(maxima),
               GPU_PLANE(&planner->grey), GPU_GRID(grid));
}

static void plan_count(const struct objects_planner *planner, const struct grid *grid)
{
    const struct objects_settings *settings = planner->settings;
    struct gpu_plan *plan = planner->stage.plan;
    const struct gpu_style *style = &planner->stage.style;
    struct gpu_program *program = objects_program(planner, "cl/objects/prune.cl");
    const int cells = grid->stride * grid->rows, pair_capacity = cells / CELLS_PER_PAIR;
    const int groups =
        groups_for(style, cells / GRID_WORD, style->tile ? GRID_TILE_WORDS : GRID_STRIP_WORDS);
    struct gpu_memory *pairs =
        gpu_scratch(plan, "spots that overlap", pair_capacity * sizeof(struct spot_pair));
    struct gpu_memory *census = gpu_scratch(plan, "spots' census", sizeof(struct spot_census));
    gpu_clear(plan, census);
    if (settings->touching) {
        const int bin_width = (int)ceil(2 * settings->max_diameter * SUBPIXELS / SIZE_BINS);
        GPU_LAUNCH(plan, program, "tally_sizes", groups, 1, GPU_GRID(grid), GPU_INT(bin_width),
                   GPU_MEMORY(census));
        GPU_LAUNCH(plan, program, "find_usual_diameter", 1, 1, GPU_INT(bin_width),
                   GPU_MEMORY(census));
    }
    for (int round = 1; round <= PRUNING_ROUNDS; round++) {
        GPU_LAUNCH(plan, program, "prune_spots", groups, 1, GPU_GRID(grid), GPU_MEMORY(census),
                   GPU_MEMORY(pairs), GPU_INT(pair_capacity), GPU_INT(round));
    }
    if (settings->threshold == OBJECTS_THRESHOLD_AUTO) {
        GPU_LAUNCH(plan, program, "tally_contrasts", groups, 1, GPU_GRID(grid),
                   GPU_INT(PRUNING_ROUNDS), GPU_MEMORY(census));
        GPU_LAUNCH(plan, program, "find_typical_contrast", 1, 1, GPU_MEMORY(planner->noise),
                   GPU_FLOAT(settings->fit.share), GPU_FLOAT(settings->fit.least_contrast),
                   GPU_MEMORY(census));
    }
    OBJECTS_COUNT(planner, program, "count_spots", grid->rows, GPU_GRID(grid),
                  GPU_INT(PRUNING_ROUNDS), GPU_MEMORY(census))
    GPU_LAUNCH(plan, program, "clear_spots", groups, 1, GPU_GRID(grid));
}

void objects_plan_spots(const struct objects_planner *planner)
{
    const struct objects_settings *settings = planner->settings;
    const double first = MAX(settings->min_diameter, FINEST_DIAMETER) / diameter_per_sigma;
    const double last = MAX(settings->max_diameter, FINEST_DIAMETER) / diameter_per_sigma;
    const int steps = (int)ceil(LEVELS_PER_OCTAVE * log2(last / first) - 1e-6);
    const struct grid grid = plan_grid(planner, octave_of(first));

    // Without these, the rim of a disc that is too large would count as a clump.
    const int oversized_levels =
        settings->touching && settings->drop_clutter ? OVERSIZED_LEVELS : 0;
    struct plane base = planner->grey;
    struct batch batch = {0};
    struct spot_level last_level = {0};
    int octave = 0;
    for (int i = 0; i <= steps + oversized_levels; i++) {
        const double sigma = i > steps ? last * pow(M_SQRT2, i - steps)
                                       : first * pow(last / first, (double)i / MAX(steps, 1));
        const struct spot_level *before = i > 0 ? &last_level : NULL;
        while (octave < octave_of(sigma)) {
            base = objects_halve(planner, &base, ++octave);
            before = NULL;
        }
        struct spot_level level = describe_level(planner, sigma, i, i > steps, before);
        place_level(&level, &base, before, &batch);
        plan_blur(&planner->stage, &level, before, &base, &batch);
        last_level = level;
        // A CPU searches each level while it is in the cache. A GPU needs them all to keep busy.
        if (!planner->stage.style.tile || i == steps + oversized_levels) {
            plan_search(planner, &grid, &batch);
            batch = (struct batch){0};
        }
    }
    plan_count(planner, &grid);
}
