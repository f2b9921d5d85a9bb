#include "ops/plane.h"

struct plane plane_plan(struct gpu_plan *plan, const char *label, int width, int height, bool deep)
{
    const int stride = plane_stride(width);
    struct plane plane = {
        .width = width,
        .height = height,
        .stride = stride,
        .pixels = gpu_pixels(plan, label, stride, height),
    };
    if (deep) {
        plane.deep = gpu_buffer(plan, "deep plane", sizeof(float) * stride * height);
    }
    return plane;
}
