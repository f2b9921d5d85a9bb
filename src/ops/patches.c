#include "ops/patches.h"

#include "ops/ingest.h"
#include "ops/patch_map.h"

struct patch_batch patches_plan(struct gpu_plan *plan, const struct layout *layout,
                                const struct zone_shape *const *shapes, int count)
{
    struct patch_map *maps = gpu_host(plan, count * sizeof *maps);
    for (int i = 0; maps && i < count; i++) {
        patch_map_make(&maps[i], shapes[i], layout->width, layout->height);
    }
    const size_t request_bytes = count * sizeof(struct patch_request);
    const size_t result_bytes = count * sizeof(struct patch_result);
    struct gpu_memory *requests = gpu_buffer(plan, "patches", request_bytes);
    struct gpu_memory *results = gpu_buffer(plan, "patches", result_bytes);

    struct gpu_defines defines = {0};
    ingest_define_channels(&defines, layout);
    gpu_define(&defines, "PATCH_SIDE", PATCH_SIDE);
    gpu_define(&defines, "PIXEL_PARTS", PATCH_PIXEL_PARTS);
    const struct gpu_style style = gpu_style(plan, (const int[]){0, 0}, NULL);

    struct patch_batch patches = {.requests = gpu_write(plan, requests, request_bytes)};
    GPU_LAUNCH(plan, gpu_program(plan, "cl/patches.cl", &style, &defines), "cut_patches", count, 1,
               GPU_FRAME(plan, layout), GPU_INT(layout->width), GPU_INT(layout->height),
               GPU_FRAME_NUMBER,
               GPU_MEMORY(gpu_constant(plan, "patches", maps, count * sizeof *maps)),
               GPU_MEMORY(requests), GPU_MEMORY(results));
    patches.results = gpu_read(plan, results, result_bytes, GPU_ALWAYS);
    return patches;
}
