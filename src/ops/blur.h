// What the stages built on cl/lib/fixed.cl share: their Gaussian, their threshold and their strips.
#pragma once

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

// How many rows a strip kernel takes at a time.
enum { BLUR_BAND = 16 };

// Defines RADIUS, TAPS and EXTRA_BITS, and returns the radius. Refuses a work-group that the device
// cannot give tile blurs of this radius.
int blur_define(struct gpu_plan *plan, const struct gpu_style *style, struct gpu_defines *defines,
                double sigma, int kernel_size);
// The greatest fixed-point value that is not above a threshold on the scale 0..1.
int blur_threshold(double threshold);
// The width of equal strips that cover `width`, none wider than the style's.
int blur_strip_width(const struct gpu_style *style, int width);
// The local memory that a tile should stay within: more only with enough work-items to use it.
size_t blur_local_budget(const struct gpu_plan *plan, const struct gpu_style *style);
