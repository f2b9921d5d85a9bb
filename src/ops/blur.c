#include "ops/blur.h"

#include "ops/zone_map.h"

#include <math.h>

enum {
    STEPS_PER_LEVEL = 128,    // fixed-point steps in one grey level
    LARGE_GROUP = 256,        // work-items
    SMALL_BUDGET = 16 * KIB,  // bytes of local memory
    LARGE_BUDGET = 40 * KIB,  // bytes of local memory
    DRIVER_LOCAL_BYTES = 256, // left for the driver's own use
};

int blur_define(struct gpu_plan *plan, const struct gpu_style *style, struct gpu_defines *defines,
                double sigma, int kernel_size)
{
    const int radius = taps_radius(sigma, kernel_size);
    // Each work-item holds up to three windows of quads, at 16 bytes a quad.
    gpu_require_private_memory(plan, style, (size_t)3 * 16 * (2 * radius + 4));
    int taps[TAPS_MAX_RADIUS + 1];
    gpu_define(defines, "EXTRA_BITS", taps_gauss_fixed(sigma, radius, taps));
    gpu_define(defines, "RADIUS", radius);
    gpu_define_ints(defines, "TAPS", taps, radius + 1);
    return radius;
}

int blur_threshold(double threshold)
{
    return (int)floor(threshold * UINT8_MAX * STEPS_PER_LEVEL);
}

int blur_strip_width(const struct gpu_style *style, int width)
{
    return round_up(divide_up(width, divide_up(width, style->strip_width)), CELL_WIDTH);
}

size_t blur_local_budget(const struct gpu_plan *plan, const struct gpu_style *style)
{
    const int work_items = style->group[0] * style->group[1];
    const size_t wanted = work_items >= LARGE_GROUP ? LARGE_BUDGET : SMALL_BUDGET;
    return MIN(wanted, gpu_plan_traits(plan)->local_bytes) - DRIVER_LOCAL_BYTES;
}
