#include "ops/reframe.h"

#include "ops/ingest.h"

enum { STRIP_ROWS = 32 };

// A plane for each component, with a sample for every pixel.
static struct layout planar_layout(struct layout layout, const struct framing *framing)
{
    const int stride = plane_stride(framing->width) * layout_sample_bytes(&layout);
    layout.width = framing->width;
    layout.height = framing->height;
    layout.orientation = (struct frame_orientation){0};
    layout.bytes = 0;
    const int components = layout.model == COLOUR_GREY ? 1 : 3;
    for (int i = 0; i < components; i++) {
        layout.components[i] = (struct component){
            .offset = (int)layout.bytes, .step = layout_sample_bytes(&layout), .stride = stride};
        layout.bytes += (size_t)stride * layout.height;
    }
    return layout;
}

struct layout reframe_plan(struct gpu_plan *plan, const struct layout *layout,
                           const struct framing_settings *settings)
{
    struct framing framing;
    struct error error;
    if (!framing_find(settings, layout, &framing, &error)) {
        gpu_fail(plan, error.code, "%s", error.message);
        return *layout;
    }
    if (!framing.changes) {
        return *layout;
    }
    gpu_stage(plan, "reframe", 1);
    const struct layout result = planar_layout(*layout, &framing);
    struct gpu_memory *memory = gpu_buffer(plan, "reframed picture", result.bytes);
    const struct gpu_style style = gpu_style(plan, (const int[]){0, 0}, NULL);
    struct gpu_defines defines = {0};
    ingest_define_samples(&defines, layout, (const double[]){1, 1, 1});
    gpu_define(&defines, "REDUCE", framing.reduce);
    gpu_define_ints(&defines, "ACROSS", framing.across, 2);
    gpu_define_ints(&defines, "DOWN", framing.down, 2);
    gpu_define(&defines, "STRIP_ROWS", STRIP_ROWS);
    int columns = 1;
    int rows = divide_up(result.height, STRIP_ROWS);
    if (style.tile) {
        columns = divide_up(result.width, style.group[0]);
        rows = divide_up(result.height, style.group[1]);
    }
    GPU_LAUNCH(plan, gpu_program(plan, "cl/reframe.cl", &style, &defines), "reframe", columns, rows,
               GPU_FRAME(plan, layout), GPU_INT((int)layout->bytes), GPU_INT(framing.origin[0]),
               GPU_INT(framing.origin[1]), GPU_MEMORY(memory), GPU_INT(result.width),
               GPU_INT(result.height), GPU_INT(plane_stride(result.width)));
    gpu_replace_frame(plan, memory);
    return result;
}
