// The passes that filters and the objects metric are made of. Each plans the launches that turn
// one sheet into another of the same size, in other memory.
#pragma once

#include "ops/filter.h"
#include "ops/float_plane.h"

// A Gaussian, or a difference of two that is centred on 0.5.
void pass_gaussians(const struct sheet_stage *stage, const struct filter_gaussians *gaussians,
                    const struct sheet *in, const struct sheet *out);
// A Gaussian with all the radius that it needs.
void pass_blur(const struct sheet_stage *stage, double sigma, const struct sheet *in,
               const struct sheet *out);

// The same numbers as in cl/filters/stencil.cl.
enum stencil_operation { STENCIL_SUM, STENCIL_MIN, STENCIL_MAX };

struct stencil {
    int width, height;
    int frames;            // 1, or 3 for the last three inputs
    const double *weights; // row by row, the oldest frame first; not all 0
};

// A minimum or maximum of bytes writes bytes alone.
void pass_stencil(const struct sheet_stage *stage, const struct stencil *stencil,
                  enum stencil_operation operation, const struct sheet *in,
                  const struct sheet *out);

// `out` must have floats.
void pass_flow(const struct sheet_stage *stage, const struct filter_settings *filter,
               const struct sheet *in, const struct sheet *out);

// `level` is in 0..1, or FILTER_LEVEL_OTSU.
void pass_threshold(const struct sheet_stage *stage, double level, const struct sheet *in,
                    const struct sheet *out);
