// Plans cl/objects/spots.cl, which explains the method.
#include "metric/objects/planner.h"
#include "ops/passes.h"

#include <math.h>

enum {
    LEVELS_PER_OCTAVE = 3,
    OVERSIZED_LEVELS = 2, // half an octave apart
    PRUNING_ROUNDS = 5,   // odd, so that no two survivors overlap
};

// A disc answers most strongly at a sigma of its diameter over this.
static const double diameter_per_sigma = 2 * M_SQRT2;
// Below this, pixels are too coarse for derivatives.
static const double finest_diameter = 3;
// The plane is halved for as long as that leaves a sigma of this many pixels.
static const double halving_sigma = 1.25;
// What pixels and their differences blur by themselves, as a variance.
static const double pixel_variance = 0.25;
// How far beyond its estimated radius a free spot still prunes what noise raises on its rim.
static const double rim_slack = 1.5;
// In sigmas. Anything smaller is for a finer level to find.
static const double least_diameter_of_level = 2.2;
// Blur and glow widen an object by up to this many pixels.
static const double blur_allowance = 3;
// The automatic threshold is never lower: about 10 grey levels.
static const double least_threshold = 0.04;
// Bright neighbours weaken a large object's peak, to as little as this share of its contrast.
static const double weakest_share = 0.35;
// The same share of the automatic threshold, which few objects are near.
static const double weakest_automatic_share = 0.6;

// At most one spot for each cell, whichever level found it.
struct grid {
    int shift; // a cell's side is 2^shift pixels of the plane
    int columns, rows, stride;
    struct gpu_memory *taken, *strengths, *spots;
};

#define GPU_GRID(grid)                                                                             \
    GPU_MEMORY((grid)->taken), GPU_MEMORY((grid)->strengths), GPU_MEMORY((grid)->spots),           \
        GPU_INT((grid)->shift), GPU_INT((grid)->columns), GPU_INT((grid)->rows),                   \
        GPU_INT((grid)->stride)

static int octave_of(double sigma)
{
    return MAX(0, (int)floor(log2(sigma / halving_sigma)));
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
    grid.strengths = gpu_scratch(plan, "spots' strengths", cells * sizeof(uint16_t));
    grid.spots = gpu_scratch(plan, "spots", cells * sizeof(struct spot));
    gpu_clear(plan, grid.taken);
    return grid;
}

static struct spot_level describe_level(const struct objects_planner *planner, double sigma,
                                        bool finest, bool oversized)
{
    const struct objects_settings *settings = planner->settings;
    const bool automatic = settings->threshold == OBJECTS_THRESHOLD_AUTO;
    const double threshold = automatic ? least_threshold : settings->threshold;
    const double share = automatic ? weakest_automatic_share : weakest_share;
    return (struct spot_level){
        .octave = octave_of(sigma),
        .sigma = (float)ldexp(sigma, -octave_of(sigma)),
        .sign = (float)planner->sign,
        .threshold = (float)threshold,
        .weakest = (float)(sigma >= LARGE_SIGMA ? share * threshold : threshold),
        .least_diameter = (float)MAX(settings->min_diameter / OBJECTS_SIZE_TOLERANCE,
                                     finest ? 0 : least_diameter_of_level * sigma),
        .most_diameter = (float)(settings->max_diameter * OBJECTS_SIZE_TOLERANCE +
                                 (settings->touching ? blur_allowance : 0)),
        .finest = finest,
        .oversized = oversized,
        .drop_clutter = settings->drop_clutter,
        .touching = settings->touching,
    };
}

// `base` is the plane at the level's size.
static void plan_level(const struct objects_planner *planner, struct gpu_program *program,
                       const struct grid *grid, const struct plane *base,
                       const struct spot_level *level)
{
    const struct float_stage *stage = &planner->stage;
    const struct plane blurred = scratch_floats(stage->plan, "objects, blurred", base);
    pass_blur(stage, sqrt(level->sigma * level->sigma - pixel_variance), base, &blurred);
    GPU_LAUNCH(stage->plan, program, "measure_texture", 1, 1, GPU_INPUT(&blurred),
               GPU_FLOAT(level->sigma), GPU_MEMORY(planner->noise));
    FLOAT_LAUNCH(stage, program, "find_spots", &blurred, GPU_INPUT(&blurred),
                 GPU_MEMORY(planner->grey.pixels), GPU_INT(planner->grey.width),
                 GPU_INT(planner->grey.height), GPU_INT(planner->grey.stride), GPU_GRID(grid),
                 GPU_MEMORY(planner->noise),
                 GPU_MEMORY(gpu_constant(stage->plan, "spots' levels", level, sizeof *level)));
}

static void plan_count(const struct objects_planner *planner, struct gpu_program *program,
                       const struct grid *grid)
{
    const struct objects_settings *settings = planner->settings;
    struct gpu_plan *plan = planner->stage.plan;
    // What no kernel below writes stays 0.
    struct gpu_memory *census = gpu_buffer(plan, "spots' census", sizeof(struct spot_census));
    if (settings->touching) {
        const int bin_width = (int)ceil(2 * settings->max_diameter * SUBPIXELS / SIZE_BINS);
        GPU_LAUNCH(plan, program, "find_usual_diameter", 1, 1, GPU_GRID(grid), GPU_INT(bin_width),
                   GPU_MEMORY(census));
    }
    const int items = planner->stage.style.group[0] * planner->stage.style.group[1];
    for (int round = 1; round <= PRUNING_ROUNDS; round++) {
        GPU_LAUNCH(plan, program, "prune_spots", divide_up(grid->rows, items), 1, GPU_GRID(grid),
                   GPU_MEMORY(census), GPU_FLOAT(settings->touching ? 0 : rim_slack),
                   GPU_INT(round));
    }
    if (settings->threshold == OBJECTS_THRESHOLD_AUTO) {
        GPU_LAUNCH(plan, program, "find_typical_contrast", 1, 1, GPU_GRID(grid),
                   GPU_INT(PRUNING_ROUNDS), GPU_MEMORY(census));
    }
    OBJECTS_COUNT(planner, program, "count_spots", grid->rows, GPU_GRID(grid),
                  GPU_INT(PRUNING_ROUNDS), GPU_MEMORY(census))
}

void objects_plan_spots(const struct objects_planner *planner)
{
    const struct objects_settings *settings = planner->settings;
    struct gpu_program *program = objects_program(planner, "cl/objects/spots.cl");
    const double first = MAX(settings->min_diameter, finest_diameter) / diameter_per_sigma;
    const double last = MAX(settings->max_diameter, finest_diameter) / diameter_per_sigma;
    const int steps = (int)ceil(LEVELS_PER_OCTAVE * log2(last / first) - 1e-6);
    const struct grid grid = plan_grid(planner, octave_of(first));

    // Without these, the rim of a disc that is too large would count as a clump.
    const int oversized_levels =
        settings->touching && settings->drop_clutter ? OVERSIZED_LEVELS : 0;
    struct plane base = planner->grey;
    int octave = 0;
    for (int i = 0; i <= steps + oversized_levels; i++) {
        const double sigma = i > steps ? last * pow(M_SQRT2, i - steps)
                                       : first * pow(last / first, (double)i / MAX(steps, 1));
        const struct spot_level level = describe_level(planner, sigma, i == 0, i > steps);
        while (octave < level.octave) {
            base = objects_halve(planner, &base, ++octave);
        }
        plan_level(planner, program, &grid, &base, &level);
    }
    plan_count(planner, program, &grid);
}
