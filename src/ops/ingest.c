#include "ops/ingest.h"

#include <math.h>

enum {
    FIXED_ONE = 1 << 16,
    STRIP_ROWS = 32,
};

// In 8-bit levels, from ITU-R BT.601.
enum {
    VIDEO_BLACK = 16,
    VIDEO_LUMA_SPAN = 219,
    VIDEO_CHROMA_SPAN = 224,
    CHROMA_ZERO = 128,
};

// Every conversion is a weighted sum of the three raw samples, plus a bias, on the scale 0..1.
struct mix {
    double weights[3];
    double bias;
};

// The shares of red and blue in luma. Green has the rest.
struct luma_shares {
    double red, blue;
};

static const struct luma_shares BT601_SHARES = {0.299, 0.114};
static const struct luma_shares BT709_SHARES = {0.2126, 0.0722};

// Weights on luma in 0..1 and chroma in -0.5..0.5, from ITU-R BT.601 and BT.709.
static struct mix mix_from_yuv(enum channel channel, bool bt709)
{
    const struct luma_shares shares = bt709 ? BT709_SHARES : BT601_SHARES;
    const double red = shares.red;
    const double blue = shares.blue;
    const double green = 1 - red - blue;
    const struct mix mixes[] = {
        [CHANNEL_LUMA] = {.weights = {1, 0, 0}},
        [CHANNEL_RED] = {.weights = {1, 0, 2 * (1 - red)}},
        [CHANNEL_GREEN] = {.weights = {1, -2 * blue * (1 - blue) / green,
                                       -2 * red * (1 - red) / green}},
        [CHANNEL_BLUE] = {.weights = {1, 2 * (1 - blue), 0}},
    };
    return mixes[channel];
}

static struct mix find_mix(const struct layout *layout, enum channel channel)
{
    struct mix mix = {0};
    if (layout->model == COLOUR_YUV) {
        mix = mix_from_yuv(channel, layout->bt709);
    } else if (layout->model == COLOUR_GREY) {
        mix.weights[0] = 1;
    } else if (channel == CHANNEL_LUMA) {
        mix = (struct mix){.weights = {0.299, 0.587, 0.114}};
    } else {
        mix.weights[channel - CHANNEL_RED] = 1;
    }
    if (layout->sample == SAMPLE_F32) {
        return mix;
    }
    const double level = (layout->white + 1) / 256.0; // one 8-bit step, in raw units
    for (int i = 0; i < 3; i++) {
        const bool chroma = layout->model == COLOUR_YUV && i > 0;
        double span = layout->white;
        double zero = 0;
        if (layout->limited) {
            span = (chroma ? VIDEO_CHROMA_SPAN : VIDEO_LUMA_SPAN) * level;
            zero = VIDEO_BLACK * level;
        }
        if (chroma) {
            zero = CHROMA_ZERO * level;
        }
        mix.weights[i] /= span;
        mix.bias -= mix.weights[i] * zero;
    }
    return mix;
}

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
        const struct mix mix = find_mix(layout, channel);
        for (int i = 0; i < 3; i++) {
            mixes[count++] = UINT8_MAX * mix.weights[i];
        }
        mixes[count++] = UINT8_MAX * mix.bias;
    }
    ingest_define_samples(defines, layout, (const double[]){1, 1, 1});
    gpu_define_floats(defines, "MIXES", mixes, count);
}

static void define_mix(struct gpu_defines *defines, const struct layout *layout,
                       const struct mix *mix)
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
    const struct mix mix = find_mix(layout, channel);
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
