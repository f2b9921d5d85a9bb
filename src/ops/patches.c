#include "ops/patches.h"

#include "ops/ingest.h"
#include "ops/patch_map.h"

struct cutting patches_plan(struct gpu_plan *plan, const struct layout *layout,
                            const struct zone_shape *const *shapes, int count)
{
    struct patch_map *maps = gpu_host(plan, count * sizeof *maps);
    for (int i = 0; maps && i < count; i++) {
        patch_map_make(&maps[i], shapes[i], layout->width, layout->height);
    }
    const size_t order_bytes = count * sizeof(struct cut_order);
    const size_t cut_bytes = count * sizeof(struct cut);
    struct gpu_memory *orders = gpu_buffer(plan, "patches", order_bytes);
    struct gpu_memory *cuts = gpu_buffer(plan, "patches", cut_bytes);

    struct gpu_defines defines = {0};
    ingest_define_channels(&defines, layout);
    gpu_define(&defines, "PATCH_SIDE", PATCH_SIDE);
    gpu_define(&defines, "PIXEL_PARTS", PATCH_PIXEL_PARTS);
    const struct gpu_style style = gpu_style(plan, (const int[]){0, 0}, NULL);

    struct cutting cutting = {.orders = gpu_write(plan, orders, order_bytes)};
    GPU_LAUNCH(plan, gpu_program(plan, "cl/patches.cl", &style, &defines), "cut_patches", count, 1,
               GPU_FRAME(plan, layout), GPU_INT(layout->width), GPU_INT(layout->height),
               GPU_FRAME_NUMBER,
               GPU_MEMORY(gpu_constant(plan, "patches", maps, count * sizeof *maps)),
               GPU_MEMORY(orders), GPU_MEMORY(cuts));
    cutting.cuts = gpu_read(plan, cuts, cut_bytes, GPU_ALWAYS);
    return cutting;
}
