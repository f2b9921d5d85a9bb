// Plans cl/objects/regions.cl, which explains the method.
#include "metric/objects/planner.h"

#include <math.h>

static int disc_area(double diameter)
{
    return (int)ceil(M_PI_4 * diameter * diameter);
}

// The plane's blocks, opened (or closed, for dark objects) by a square that no object can hold.
static struct plane plan_ground(const struct objects_planner *planner, struct gpu_program *program)
{
    const struct plane half = objects_halve(planner, &planner->grey, 1);
    struct plane ground = objects_halve(planner, &half, 2);
    const int side = (int)ceil(planner->settings->max_diameter / GROUND_BLOCK) + 2;
    const int window[2] = {MIN(side, ground.width), MIN(side, ground.height)};
    // The square may hang over the border, so that a slope is followed all the way to it: the two
    // erosions each grow the plane by a window, and the two dilations shrink it again.
    for (int pass = 0; pass < 4; pass++) {
        const int axis = pass % 2;
        const int way = pass < 2 ? -1 : 1;
        struct plane swept = ground;
        *(axis ? &swept.height : &swept.width) -= way * (window[axis] - 1);
        swept.stride = round_up(swept.width, 64);
        swept = scratch_floats(planner->stage.plan, axis ? "ground" : "ground, by rows", &swept);
        FLOAT_LAUNCH(&planner->stage, program, "min_or_max", &swept, GPU_INPUT(&ground),
                     GPU_INPUT(&swept), GPU_INT(axis ? 0 : way), GPU_INT(axis ? way : 0),
                     GPU_INT(window[axis]), GPU_FLOAT(way * planner->sign));
        ground = swept;
    }
    return ground;
}

void objects_plan_regions(const struct objects_planner *planner)
{
    const struct objects_settings *settings = planner->settings;
    const struct float_stage *stage = &planner->stage;
    const struct plane *grey = &planner->grey;
    struct gpu_program *program = objects_program(planner, "cl/objects/regions.cl");
    const struct plane ground = plan_ground(planner, program);
    const struct plane marks = scratch_bytes(stage->plan, "regions, marked", grey);
    const struct plane mask = scratch_bytes(stage->plan, "regions", grey);

#define GPU_LEVELS                                                                                 \
    GPU_MEMORY(ground.deep), GPU_INT(ground.stride), GPU_MEMORY(planner->noise),                   \
        GPU_FLOAT(planner->sign), GPU_FLOAT(settings->threshold)

    FLOAT_LAUNCH(stage, program, "mark", grey, GPU_INPUT(grey), GPU_LEVELS,
                 GPU_MEMORY(marks.pixels));
    FLOAT_LAUNCH(stage, program, "vote", grey, GPU_INPUT(&marks), GPU_MEMORY(mask.pixels));
    OBJECTS_COUNT(planner, program, "count_regions", grey->height, GPU_INPUT(grey), GPU_LEVELS,
                  GPU_MEMORY(mask.pixels),
                  GPU_INT(disc_area(settings->min_diameter / OBJECTS_SIZE_TOLERANCE)),
                  GPU_INT(disc_area(settings->max_diameter * OBJECTS_SIZE_TOLERANCE)))
}
