// Plans cl/objects/regions.cl, which explains the method.
#include "metric/objects/planner.h"

#include <math.h>

enum morph_operation { ERODE = -1, DILATE = 1 };

static int disc_area(double diameter)
{
    return (int)ceil(M_PI_4 * diameter * diameter);
}

// Erodes or dilates by a line of `columns` x 1 or of 1 x `rows`. The line may hang over the border,
// so that a slope is followed all the way to it: an erosion grows the plane by the line's length,
// and a dilation shrinks it again.
static struct plane morph(const struct objects_planner *planner, struct gpu_program *program,
                          struct plane in, enum morph_operation operation, int columns, int rows)
{
    const struct plane size = {.width = in.width - operation * (columns - 1),
                               .height = in.height - operation * (rows - 1)};
    const struct plane out =
        scratch_floats(planner->stage.plan, rows > 1 ? "ground" : "ground, by rows", &size);
    FLOAT_LAUNCH(&planner->stage, program, "min_or_max", &out, GPU_INPUT(&in), GPU_MEMORY(out.deep),
                 GPU_INT(out.width), GPU_INT(out.height), GPU_INT(out.stride),
                 GPU_INT(columns > 1 ? operation : 0), GPU_INT(rows > 1 ? operation : 0),
                 GPU_INT(columns * rows), GPU_FLOAT(operation * planner->sign));
    return out;
}

// The plane's blocks, opened (or closed, for dark objects) by a square that no object can hold.
static struct plane plan_ground(const struct objects_planner *planner, struct gpu_program *program)
{
    const struct plane half = objects_halve(planner, &planner->grey, 1);
    struct plane ground = objects_halve(planner, &half, 2);
    const int side = (int)ceil(planner->settings->max_diameter / GROUND_BLOCK) + 2;
    const int columns = MIN(side, ground.width), rows = MIN(side, ground.height);
    ground = morph(planner, program, ground, ERODE, columns, 1);
    ground = morph(planner, program, ground, ERODE, 1, rows);
    ground = morph(planner, program, ground, DILATE, columns, 1);
    ground = morph(planner, program, ground, DILATE, 1, rows);
    if (planner->settings->threshold == OBJECTS_THRESHOLD_AUTO) {
        GPU_LAUNCH(planner->stage.plan, program, "measure_swell", 1, 1, GPU_INPUT(&planner->grey),
                   GPU_MEMORY(ground.deep), GPU_INT(ground.stride), GPU_FLOAT(planner->sign),
                   GPU_MEMORY(planner->noise));
    }
    return ground;
}

void objects_plan_regions(const struct objects_planner *planner)
{
    const struct objects_settings *settings = planner->settings;
    const struct float_stage *stage = &planner->stage;
    const struct plane *grey = &planner->grey;
    struct gpu_program *program = objects_program(planner, "cl/objects/regions.cl");
    const double threshold =
        settings->threshold == OBJECTS_THRESHOLD_AUTO ? REGION_THRESHOLD : settings->threshold;
    const struct plane ground = plan_ground(planner, program);
    const struct plane marks = scratch_bytes(stage->plan, "regions, marked", grey);
    // Not scratch memory: its border must stay 0.
    struct gpu_memory *mask =
        gpu_buffer(stage->plan, "regions",
                   (size_t)(grey->stride + MASK_MARGIN) * (grey->height + 2) + 2 * MASK_MARGIN);

#define GPU_LEVELS                                                                                 \
    GPU_MEMORY(ground.deep), GPU_INT(ground.stride), GPU_MEMORY(planner->noise),                   \
        GPU_FLOAT(planner->sign), GPU_FLOAT(threshold)

    FLOAT_LAUNCH(stage, program, "mark", grey, GPU_INPUT(grey), GPU_LEVELS,
                 GPU_MEMORY(marks.pixels));
    FLOAT_LAUNCH(stage, program, "vote", grey, GPU_INPUT(&marks), GPU_MEMORY(mask));
    OBJECTS_COUNT(planner, program, "count_regions", grey->height, GPU_INPUT(grey), GPU_LEVELS,
                  GPU_MEMORY(mask), GPU_INT(disc_area(settings->min_diameter / SIZE_TOLERANCE)),
                  GPU_INT(disc_area(settings->max_diameter * SIZE_TOLERANCE)))
}
