#include "ops/blur.h"

#include <math.h>

enum {
    FINE_STEPS_PER_LEVEL = 128, // in one grey level
    LARGE_GROUP = 256,          // work-items
};

int blur_define(struct gpu_plan *plan, const struct gpu_style *style, struct gpu_defines *defines,
                double sigma, int kernel_size)
{
    const struct paired_taps taps = taps_gauss_paired(sigma, kernel_size);
    // Each work-item holds up to three windows of quads, at 16 bytes a quad.
    gpu_require_private_memory(plan, style, (size_t)3 * 16 * (2 * taps.radius + 4));
    gpu_define(defines, "RADIUS", taps.radius);
    gpu_define_ints(defines, "TAPS", taps.values, taps.radius + 1);
    if (style->tile) {
        gpu_require_local_memory(plan,
                                 sizeof(int16_t) * BAND * TILE_PITCH(TILE_COLUMNS, taps.radius));
        gpu_define(defines, "RUN", blur_has_large_groups(style) ? SHORT_RUN : LONG_RUN);
        gpu_define(defines, "FUSES_PRODUCTS", gpu_plan_traits(plan)->fuses_products);
    }
    return taps.radius;
}

int blur_threshold(double threshold)
{
    return (int)floor(threshold * UINT8_MAX * FINE_STEPS_PER_LEVEL);
}

int blur_strip_width(const struct gpu_style *style, int width, int unit)
{
    return round_up(divide_up(width, divide_up(width, style->strip_width)), unit);
}

bool blur_has_large_groups(const struct gpu_style *style)
{
    return style->group[0] * style->group[1] >= LARGE_GROUP;
}

struct blur_tiles blur_tiles(const struct gpu_plan *plan, int width, int height)
{
    const int columns = divide_up(width, TILE_COLUMNS);
    return (struct blur_tiles){columns, gpu_tile_rows(plan, columns, divide_up(height, BAND))};
}
