#include "ops/float_plane.h"

struct plane scratch_bytes(struct gpu_plan *plan, const char *label, const struct plane *like)
{
    return (struct plane){like->width, like->height, plane_stride(like->width),
                          .pixels = gpu_scratch(plan, label, plane_area(like))};
}

struct plane scratch_floats(struct gpu_plan *plan, const char *label, const struct plane *like)
{
    return (struct plane){like->width, like->height, plane_stride(like->width),
                          .deep = gpu_scratch(plan, label, sizeof(float) * plane_area(like))};
}

struct plane plane_as_buffer(const struct float_stage *stage, const struct plane *plane)
{
    struct plane buffer = {plane->width, plane->height, plane->stride, .pixels = plane->pixels};
    if (gpu_uses_images(stage->plan)) {
        buffer = scratch_bytes(stage->plan, "plane as a buffer", &buffer);
        FLOAT_LAUNCH_FILE(stage, "cl/filters/image_copy.cl", "image_to_buffer", &buffer,
                          GPU_PLANE(plane), GPU_MEMORY(buffer.pixels));
    }
    return buffer;
}

void buffer_to_image(const struct float_stage *stage, const struct plane *buffer,
                     const struct plane *image)
{
    FLOAT_LAUNCH_FILE(stage, "cl/filters/image_copy.cl", "buffer_to_image", buffer,
                      GPU_MEMORY(buffer->pixels), GPU_PLANE(image));
}
