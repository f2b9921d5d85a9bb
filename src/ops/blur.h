// What the stages built on cl/lib/fixed.cl share: their Gaussian, their threshold and their strips.
#pragma once

#include "cl/lib/blur_shapes.h"
#include "gpu/plan.h"
#include "model/taps.h"

// Rows of an option table, for a struct with these members.
// clang-format off
#define BLUR_OPTIONS(owner, default_sigma)                                                         \
    {OPTION(owner, sigma, REAL), .initial = (default_sigma), .min = 0.3, .max = 16,                \
     .help = "The Gaussian's standard deviation, in pixels."},                                     \
    {OPTION(owner, kernel_size, INT), .min = 3, .max = TAPS_MAX_SIZE, .odd = true,                 \
     .help = "The Gaussian's number of taps; what sigma needs, if not set."}
// clang-format on

// Defines the taps and the shape of a tile's work, and returns the radius. Refuses a work-group
// that the device cannot give tile blurs of this radius.
int blur_define(struct gpu_plan *plan, const struct gpu_style *style, struct gpu_defines *defines,
                double sigma, int kernel_size);
// The greatest fine sample that is not above a threshold on the scale 0..1.
int blur_threshold(double threshold);
// The width of equal strips that cover `width`: a multiple of `unit`, and no more than the style's.
int blur_strip_width(const struct gpu_style *style, int width, int unit);
// Whether tiles have a discrete GPU's work-items, each of which should then take less work.
bool blur_has_large_groups(const struct gpu_style *style);

struct blur_tiles {
    int columns, rows; // of work-groups
};

// The launch for a blur that reads `width` columns and makes `height` rows.
struct blur_tiles blur_tiles(const struct gpu_plan *plan, int width, int height);
