#include "metric/objects/planner.h"

struct plane objects_halve(const struct objects_planner *planner, const struct plane *plane,
                           int level)
{
    const struct plane size = {.width = divide_up(plane->width, 2),
                               .height = divide_up(plane->height, 2)};
    const struct plane half = scratch_bytes(
        planner->stage.plan, level % 2 ? "objects, half size" : "objects, quarter size", &size);
    FLOAT_LAUNCH_FILE(&planner->stage, "cl/objects/halve.cl", "halve", &half, GPU_PLANE(plane),
                      GPU_PLANE(&half));
    return half;
}

struct gpu_program *objects_program(const struct objects_planner *planner, const char *path)
{
    struct gpu_defines defines = {0};
    zone_map_define(planner->zones, &defines);
    return gpu_program(planner->stage.plan, path, &planner->stage.style, &defines);
}
