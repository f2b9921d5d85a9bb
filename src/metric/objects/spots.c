// Plans cl/objects/spots.cl, which explains the method.
#include "metric/objects/planner.h"
#include "ops/passes.h"

#include <math.h>

enum {
    LEVELS_PER_OCTAVE = 3,
    PRUNING_ROUNDS = 5, // odd, so that no two survivors overlap
};

// A disc answers most strongly at a sigma of its diameter over this.
static const double diameter_per_sigma = 2 * M_SQRT2;
// Below this, pixels are too coarse for derivatives.
static const double finest_diameter = 3;
// The plane is halved for as long as that leaves a sigma of this many pixels.
static const double halving_sigma = 1.6;
// What pixels and their differences blur by themselves, as a variance.
static const double pixel_variance = 0.25;
// How far beyond its estimated radius a free spot still prunes what noise raises on its rim.
static const double rim_slack = 1.5;
// In sigmas. Anything smaller is for a finer level to find.
static const double least_diameter_of_level = 2.2;

// At most one spot for each cell, whichever level found it.
struct grid {
    int shift; // a cell's side is 2^shift pixels of the plane
    int columns, rows, stride;
    struct gpu_memory *strengths, *spots;
};

#define GPU_GRID(grid)                                                                             \
    GPU_MEMORY((grid)->strengths), GPU_MEMORY((grid)->spots), GPU_INT((grid)->shift),              \
        GPU_INT((grid)->columns), GPU_INT((grid)->rows), GPU_INT((grid)->stride)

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
    grid.stride = round_up(grid.columns, 16);
    const size_t cells = (size_t)grid.stride * grid.rows;
    grid.strengths = gpu_scratch(plan, "spots' strengths", cells * sizeof(uint16_t));
    grid.spots = gpu_scratch(plan, "spots", cells * sizeof(struct spot));
    gpu_clear(plan, grid.strengths);
    return grid;
}

void objects_plan_spots(const struct objects_planner *planner)
{
    const struct objects_settings *settings = planner->settings;
    const struct float_stage *stage = &planner->stage;
    struct gpu_program *program = objects_program(planner, "cl/objects/spots.cl");
    const double first = MAX(settings->min_diameter, finest_diameter) / diameter_per_sigma;
    const double last = MAX(settings->max_diameter, finest_diameter) / diameter_per_sigma;
    const int steps = (int)ceil(LEVELS_PER_OCTAVE * log2(last / first) - 1e-6);
    const struct grid grid = plan_grid(planner, octave_of(first));

    struct plane base = planner->grey;
    int octave = 0;
    for (int level = 0; level <= steps; level++) {
        const double sigma = first * pow(last / first, (double)level / MAX(steps, 1));
        while (octave < octave_of(sigma)) {
            base = objects_halve(planner, &base, ++octave);
        }
        const double own_sigma = ldexp(sigma, -octave);
        const double least = MAX(settings->min_diameter / OBJECTS_SIZE_TOLERANCE,
                                 level ? least_diameter_of_level * sigma : 0);
        const struct plane blurred = scratch_floats(stage->plan, "objects, blurred", &base);
        pass_blur(stage, sqrt(own_sigma * own_sigma - pixel_variance), &base, &blurred);
        FLOAT_LAUNCH(stage, program, "find_spots", &blurred, GPU_INPUT(&blurred),
                     GPU_MEMORY(planner->grey.pixels), GPU_INT(planner->grey.width),
                     GPU_INT(planner->grey.height), GPU_INT(planner->grey.stride), GPU_GRID(&grid),
                     GPU_MEMORY(planner->noise), GPU_INT(octave), GPU_FLOAT(own_sigma),
                     GPU_FLOAT(planner->sign), GPU_FLOAT(settings->threshold), GPU_FLOAT(least),
                     GPU_INT(settings->touching));
    }

    const int items = stage->style.group[0] * stage->style.group[1];
    for (int round = 1; round <= PRUNING_ROUNDS; round++) {
        GPU_LAUNCH(stage->plan, program, "prune_spots", divide_up(grid.rows, items), 1,
                   GPU_GRID(&grid), GPU_FLOAT(settings->touching ? 0 : rim_slack), GPU_INT(round));
    }
    // In a crowd, neighbours make a spot look larger than it is.
    const double most =
        settings->touching ? INFINITY : settings->max_diameter * OBJECTS_SIZE_TOLERANCE;
    OBJECTS_COUNT(planner, program, "count_spots", grid.rows, GPU_GRID(&grid),
                  GPU_INT(PRUNING_ROUNDS), GPU_FLOAT(most))
}
