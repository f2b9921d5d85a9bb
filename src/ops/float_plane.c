#include "ops/float_plane.h"

struct sheet sheet_bytes(struct gpu_plan *plan, const char *label, const struct sheet *like)
{
    return (struct sheet){like->width, like->height, like->stride,
                          .bytes = gpu_scratch(plan, label, sheet_area(like))};
}

struct sheet sheet_floats(struct gpu_plan *plan, const char *label, const struct sheet *like)
{
    return (struct sheet){like->width, like->height, like->stride,
                          .floats = gpu_scratch(plan, label, sizeof(float) * sheet_area(like))};
}

struct sheet sheet_from_pixels(const struct sheet_stage *stage, const struct plane *plane)
{
    struct sheet sheet = {plane->width, plane->height, plane->stride, .bytes = plane->pixels};
    if (gpu_uses_images(stage->plan)) {
        sheet = sheet_bytes(stage->plan, "plane as a buffer", &sheet);
        SHEET_LAUNCH(stage, "cl/filters/image_copy.cl", "image_to_sheet", &sheet, GPU_PLANE(plane),
                     GPU_MEMORY(sheet.bytes));
    }
    return sheet;
}

void sheet_to_image(const struct sheet_stage *stage, const struct sheet *sheet,
                    const struct plane *plane)
{
    SHEET_LAUNCH(stage, "cl/filters/image_copy.cl", "sheet_to_image", sheet,
                 GPU_MEMORY(sheet->bytes), GPU_PLANE(plane));
}
