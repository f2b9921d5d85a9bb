#include "ops/ingest.h"

#include <math.h>

enum {
    FIXED_ONE = 1 << 16,
    STRIP_ROWS = 32,
};

static bool is_deep(const struct layout *layout)
{
    return layout->sample != SAMPLE_U8 || layout->white != UINT8_MAX;
}

void ingest_define_samples(struct gpu_defines *defines, const struct layout *layout,
                           const double weights[3])
{
    int steps[3];
    int shifts_x[3];
    int shifts_y[3];
    for (int i = 0; i < 3; i++) {
        const struct component none = {0};
        const struct component *used = weights[i] != 0 ? &layout->components[i] : &none;
        steps[i] = used->step / layout_sample_bytes(layout);
        shifts_x[i] = used->shift_x;
        shifts_y[i] = used->shift_y;
    }
    gpu_define(defines, "SAMPLE_BYTES", layout_sample_bytes(layout));
    gpu_define_ints(defines, "STEPS", steps, 3);
    gpu_define_ints(defines, "SHIFTS_X", shifts_x, 3);
    gpu_define_ints(defines, "SHIFTS_Y", shifts_y, 3);
}

void ingest_define_channels(struct gpu_defines *defines, const struct layout *layout)
{
    double mixes[4 * (CHANNEL_BLUE + 1)];
    int count = 0;
    for (enum channel channel = CHANNEL_LUMA; channel <= CHANNEL_BLUE; channel++) {
        const struct colour_mix mix = colour_mix_find(layout, channel);
        for (int i = 0; i < 3; i++) {
            mixes[count++] = UINT8_MAX * mix.weights[i];
        }
        mixes[count++] = UINT8_MAX * mix.bias;
    }
    ingest_define_samples(defines, layout, (const double[]){1, 1, 1});
    gpu_define_floats(defines, "MIXES", mixes, count);
}

static void define_mix(struct gpu_defines *defines, const struct layout *layout,
                       const struct colour_mix *mix)
{
    int fixed[3];
    for (int i = 0; i < 3; i++) {
        fixed[i] = (int)lround(mix->weights[i] * UINT8_MAX * FIXED_ONE);
    }
    ingest_define_samples(defines, layout, mix->weights);
    gpu_define(defines, "DEEP", is_deep(layout));
    if (is_deep(layout)) {
        gpu_define_floats(defines, "WEIGHTS", mix->weights, 3);
        gpu_define_floats(defines, "BIAS", &mix->bias, 1);
    } else {
        gpu_define_ints(defines, "WEIGHTS", fixed, 3);
        gpu_define(defines, "BIAS", (int)lround((mix->bias * UINT8_MAX + 0.5) * FIXED_ONE));
    }
}

static bool is_8_bit_luma(const struct layout *layout, enum channel channel)
{
    const bool luma =
        layout->model == COLOUR_GREY || (layout->model == COLOUR_YUV && channel == CHANNEL_LUMA);
    return luma && !is_deep(layout);
}

static bool is_plane_already(const struct layout *layout, enum channel channel)
{
    const struct component *first = &layout->components[0];
    return is_8_bit_luma(layout, channel) && !layout->limited && first->offset == 0 &&
           first->step == 1 && first->stride == plane_stride(layout->width) &&
           layout->bytes == (size_t)first->stride * layout->height;
}

struct plane ingest_plan(struct gpu_plan *plan, const struct layout *layout, enum channel channel)
{
    const int width = layout->width;
    const int height = layout->height;
    if (is_plane_already(layout, channel) && gpu_frame_as_plane(plan, plane_stride(width))) {
        return (struct plane){width, height, plane_stride(width), gpu_frame(plan), NULL};
    }
    const struct plane plane = plane_plan(plan, "plane", width, height, is_deep(layout));
    const struct colour_mix mix = colour_mix_find(layout, channel);
    struct gpu_defines defines = {0};
    define_mix(&defines, layout, &mix);
    gpu_define(&defines, "LUMA", is_8_bit_luma(layout, channel));
    gpu_define(&defines, "LIMITED", layout->limited);
    gpu_define(&defines, "STRIP_ROWS", STRIP_ROWS);

    const struct gpu_style style = gpu_style(plan, (const int[]){0, 0}, NULL);
    int columns = 1;
    int rows = divide_up(height, STRIP_ROWS);
    if (style.tile) {
        columns = divide_up(width, 4 * style.group[0]);
        rows = divide_up(height, style.group[1]);
    }
    GPU_LAUNCH(plan, gpu_program(plan, "cl/ingest.cl", &style, &defines), "ingest", columns, rows,
               GPU_FRAME(plan, layout), GPU_INT((int)layout->bytes), GPU_PLANE(&plane),
               GPU_MEMORY(plane.deep));
    return plane;
}
