// Plans cl/objects/regions.cl, which explains the method.
#include "metric/objects/search.h"

#include <math.h>

enum { BLOCK = 4 }; // the side of the blocks that the ground is known in

static int disc_area(double diameter)
{
    return (int)ceil(M_PI_4 * diameter * diameter);
}

// The plane's blocks, opened (or closed, for dark objects) by a square that no object can hold.
static struct sheet plan_ground(const struct objects_search *search, struct gpu_program *program)
{
    const struct sheet half = objects_halve(search, &search->grey, 1);
    struct sheet ground = objects_halve(search, &half, 2);
    const int side = (int)ceil(search->settings->max_diameter / BLOCK) + 2;
    const int window[2] = {MIN(side, ground.width), MIN(side, ground.height)};
    // The square may hang over the border, so that a slope is followed all the way to it: the two
    // erosions each grow the sheet by a window, and the two dilations shrink it again.
    for (int pass = 0; pass < 4; pass++) {
        const int axis = pass % 2;
        const int way = pass < 2 ? -1 : 1;
        struct sheet swept = ground;
        *(axis ? &swept.height : &swept.width) -= way * (window[axis] - 1);
        swept.stride = round_up(swept.width, 64);
        swept = sheet_floats(search->stage.plan, axis ? "ground" : "ground, by rows", &swept);
        SHEET_RUN_KERNEL(&search->stage, program, "sweep", &swept, GPU_SHEET(&ground),
                         GPU_SHEET(&swept), GPU_INT(axis ? 0 : way), GPU_INT(axis ? way : 0),
                         GPU_INT(window[axis]), GPU_FLOAT(way * search->sign));
        ground = swept;
    }
    return ground;
}

void objects_plan_regions(const struct objects_search *search)
{
    const struct objects_settings *settings = search->settings;
    const struct sheet_stage *stage = &search->stage;
    const struct sheet *grey = &search->grey;
    struct gpu_program *program = objects_program(search, "cl/objects/regions.cl");
    const struct sheet ground = plan_ground(search, program);
    const struct sheet marks = sheet_bytes(stage->plan, "regions, marked", grey);
    const struct sheet mask = sheet_bytes(stage->plan, "regions", grey);

#define GPU_LEVELS                                                                                 \
    GPU_MEMORY(ground.floats), GPU_INT(ground.stride), GPU_MEMORY(search->noise),                  \
        GPU_FLOAT(search->sign), GPU_FLOAT(settings->threshold)

    SHEET_RUN_KERNEL(stage, program, "mark", grey, GPU_SHEET(grey), GPU_LEVELS,
                     GPU_MEMORY(marks.bytes));
    SHEET_RUN_KERNEL(stage, program, "vote", grey, GPU_SHEET(&marks), GPU_MEMORY(mask.bytes));
    OBJECTS_TALLY(search, program, "tally_regions", grey->height, GPU_SHEET(grey), GPU_LEVELS,
                  GPU_MEMORY(mask.bytes),
                  GPU_INT(disc_area(settings->min_diameter / OBJECTS_SIZE_TOLERANCE)),
                  GPU_INT(disc_area(settings->max_diameter * OBJECTS_SIZE_TOLERANCE)))
}
