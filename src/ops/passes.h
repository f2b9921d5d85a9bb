// The passes that filters and the objects metric are made of. Each plans the launches that turn
// one float plane into another of the same size, in other memory.
#pragma once

#include "ops/filter.h"
#include "ops/float_plane.h"
#include "ops/stencils.h"

// A Gaussian, or a difference of two that is centred on 0.5.
void pass_gaussians(const struct float_stage *stage, const struct filter_gaussians *gaussians,
                    const struct plane *in, const struct plane *out);
// A Gaussian with all the radius that it needs.
void pass_blur(const struct float_stage *stage, double sigma, const struct plane *in,
               const struct plane *out);

// `operation` is STENCIL_SUM, STENCIL_MIN or STENCIL_MAX. The last two, of bytes, write bytes
// alone.
void pass_stencil(const struct float_stage *stage, const struct stencil *stencil, int operation,
                  const struct plane *in, const struct plane *out);

// `out` must have floats.
void pass_flow(const struct float_stage *stage, const struct filter_settings *filter,
               const struct plane *in, const struct plane *out);

// `level` is in 0..1, or FILTER_LEVEL_OTSU for an input with no floats.
void pass_threshold(const struct float_stage *stage, double level, const struct plane *in,
                    const struct plane *out);
