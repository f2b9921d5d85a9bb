// A plane on the device: what the filters and the metrics work on.
#pragma once

#include "gpu/plan.h"
#include "model/colour_mix.h"

struct plane {
    int width, height;
    int stride;                // in pixels, of both memories
    struct gpu_memory *pixels; // 8 bits, full range; read it through cl/lib/plane.cl
    struct gpu_memory *deep; // floats on the scale 0..1, unclamped; NULL if 8 bits is all there is
};

// Matches PLANE_PARAMS and PLANE_OUT_PARAMS in cl/lib/plane.cl.
#define GPU_PLANE(plane)                                                                           \
    GPU_MEMORY((plane)->pixels), GPU_INT((plane)->width), GPU_INT((plane)->height),                \
        GPU_INT((plane)->stride)

// Every plane's rows are padded, so that kernels may read and write whole vectors.
static inline int plane_stride(int width)
{
    return round_up(width, 64);
}

struct plane plane_plan(struct gpu_plan *plan, const char *label, int width, int height, bool deep);
