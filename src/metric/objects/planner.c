#include "metric/objects/planner.h"

struct plane objects_halve(const struct objects_planner *planner, const struct plane *plane,
                           int level)
{
    const struct plane size = {.width = divide_up(plane->width, 2),
                               .height = divide_up(plane->height, 2)};
    const struct plane half = scratch_floats(
        planner->stage.plan, level % 2 ? "objects, half size" : "objects, quarter size", &size);
    FLOAT_LAUNCH_FILE(&planner->stage, "cl/objects/objects.cl", "halve", &half, GPU_INPUT(plane),
                      GPU_MEMORY(half.deep), GPU_INT(half.stride));
    return half;
}

struct gpu_program *objects_program(const struct objects_planner *planner, const char *path)
{
    struct gpu_defines defines = {0};
    zone_map_define(planner->zones, &defines);
    return gpu_program(planner->stage.plan, path, &planner->stage.style, &defines);
}
