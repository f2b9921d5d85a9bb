#include "metric/objects/search.h"

struct sheet objects_halve(const struct objects_search *search, const struct sheet *sheet,
                           int level)
{
    struct sheet half = {.width = divide_up(sheet->width, 2),
                         .height = divide_up(sheet->height, 2)};
    half.stride = round_up(half.width, 64);
    half = sheet_floats(search->stage.plan,
                        level % 2 ? "objects, half size" : "objects, quarter size", &half);
    SHEET_LAUNCH(&search->stage, "cl/objects/objects.cl", "halve", &half, GPU_SHEET(sheet),
                 GPU_MEMORY(half.floats), GPU_INT(half.stride));
    return half;
}

struct gpu_program *objects_program(const struct objects_search *search, const char *path)
{
    struct gpu_defines defines = {0};
    zone_map_define(search->zones, &defines);
    return gpu_program(search->stage.plan, path, &search->stage.style, &defines);
}
