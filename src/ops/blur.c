#include "ops/blur.h"

#include "ops/zone_map.h"

#include <math.h>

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
    return (int)floor(threshold * UINT8_MAX * 128);
}

int blur_strip_width(const struct gpu_style *style, int width)
{
    return round_up(divide_up(width, divide_up(width, style->strip_width)), CELL_WIDTH);
}

size_t blur_local_budget(const struct gpu_plan *plan, const struct gpu_style *style)
{
    // A little is left for what a driver keeps there itself.
    const size_t wanted = style->group[0] * style->group[1] >= 256 ? 40 * KIB : 16 * KIB;
    return MIN(wanted, gpu_plan_traits(plan)->local_bytes) - 256;
}
