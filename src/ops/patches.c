#include "ops/patches.h"

#include "ops/ingest.h"
#include "ops/patch_map.h"

// Along each side of a patch's pixel.
enum { FINE_SAMPLES = 4, COARSE_SAMPLES = 2 };

// The patches that one program cuts.
struct patch_group {
    int width, height;
    bool coarse;
    int count;
    int members[MAX_PATCHES]; // indexes into the list
};

static void find_group(struct patch_group *group, const struct patch_list *list, int first)
{
    group->width = list->items[first].width;
    group->height = list->items[first].height;
    group->coarse = list->items[first].coarse;
    group->count = 0;
    for (int i = first; i < list->count; i++) {
        const struct patch_spec *spec = &list->items[i];
        if (spec->width == group->width && spec->height == group->height &&
            spec->coarse == group->coarse) {
            group->members[group->count++] = i;
        }
    }
}

// The size of a struct that ends in pixels. The device pads it to the alignment of its ints.
static size_t padded_size(size_t head_bytes, size_t pixel_bytes, const struct patch_group *group)
{
    const int bytes = (int)pixel_bytes * group->width * group->height;
    return head_bytes + round_up(bytes, sizeof(int32_t));
}

static struct gpu_memory *plan_maps(struct gpu_plan *plan, const struct layout *layout,
                                    const struct patch_group *group, const struct patch_list *list,
                                    const struct zone_shape *const *zones)
{
    const size_t map_bytes = padded_size(sizeof(struct patch_map), sizeof(uint16_t), group);
    uint8_t *maps = gpu_host(plan, group->count * map_bytes);
    for (int i = 0; maps && i < group->count; i++) {
        const struct patch_spec *spec = &list->items[group->members[i]];
        const struct zone_shape *zone = spec->zone == PATCH_NO_ZONE ? NULL : zones[spec->zone];
        patch_map_make((void *)(maps + i * map_bytes), spec, zone, layout->width, layout->height);
    }
    return gpu_constant(plan, "patches", maps, group->count * map_bytes);
}

// Fills in the group's items of `patches`.
static void plan_group(struct gpu_plan *plan, const struct layout *layout,
                       const struct patch_group *group, struct gpu_memory *maps,
                       struct patch_slot *patches)
{
    const size_t result_bytes = padded_size(sizeof(struct patch_result), 3, group);
    const size_t all_requests = group->count * sizeof(struct patch_request);
    const size_t all_results = group->count * result_bytes;
    struct gpu_memory *device_requests = gpu_buffer(plan, "patches", all_requests);
    struct gpu_memory *device_results = gpu_buffer(plan, "patches", all_results);

    struct gpu_defines defines = {0};
    ingest_define_channels(&defines, layout);
    gpu_define(&defines, "PATCH_WIDTH", group->width);
    gpu_define(&defines, "PATCH_HEIGHT", group->height);
    gpu_define(&defines, "SAMPLES", group->coarse ? COARSE_SAMPLES : FINE_SAMPLES);
    gpu_define(&defines, "PIXEL_PARTS", PATCH_PIXEL_PARTS);
    const struct gpu_style style = gpu_style(plan, (const int[]){0, 0}, NULL);

    struct patch_request *requests = gpu_write(plan, device_requests, all_requests);
    GPU_LAUNCH(plan, gpu_program(plan, "cl/patches.cl", &style, &defines), "cut_patches",
               group->count, 1, GPU_FRAME(plan, layout), GPU_INT(layout->width),
               GPU_INT(layout->height), GPU_FRAME_NUMBER, GPU_MEMORY(maps),
               GPU_MEMORY(device_requests), GPU_MEMORY(device_results));
    const uint8_t *results = gpu_read(plan, device_results, all_results, GPU_ALWAYS);
    for (int i = 0; requests && results && i < group->count; i++) {
        patches[group->members[i]] = (struct patch_slot){
            group->width, group->height, &requests[i], (const void *)(results + i * result_bytes)};
    }
}

struct patch_batch patches_plan(struct gpu_plan *plan, const struct layout *layout,
                                const struct patch_list *list,
                                const struct zone_shape *const *zones)
{
    if (list->count <= 0) {
        return (struct patch_batch){0};
    }
    struct patch_slot *patches = gpu_host(plan, list->count * sizeof *patches);
    if (!patches) {
        return (struct patch_batch){0};
    }
    for (int i = 0; i < list->count; i++) {
        if (!patches[i].result) {
            struct patch_group group;
            find_group(&group, list, i);
            plan_group(plan, layout, &group, plan_maps(plan, layout, &group, list, zones), patches);
        }
    }
    return (struct patch_batch){list->count, patches};
}
