#include "model/colour_mix.h"

// In 8-bit levels, from ITU-R BT.601.
enum {
    VIDEO_BLACK = 16,
    VIDEO_LUMA_SPAN = 219,
    VIDEO_CHROMA_SPAN = 224,
    CHROMA_ZERO = 128,
};

// The shares of red and blue in luma. Green has the rest.
struct luma_shares {
    double red, blue;
};

static const struct luma_shares BT601_SHARES = {0.299, 0.114};
static const struct luma_shares BT709_SHARES = {0.2126, 0.0722};

// Weights on luma in 0..1 and chroma in -0.5..0.5, from ITU-R BT.601 and BT.709.
static struct colour_mix mix_from_yuv(enum channel channel, bool bt709)
{
    const struct luma_shares shares = bt709 ? BT709_SHARES : BT601_SHARES;
    const double red = shares.red;
    const double blue = shares.blue;
    const double green = 1 - red - blue;
    const struct colour_mix mixes[] = {
        [CHANNEL_LUMA] = {.weights = {1, 0, 0}},
        [CHANNEL_RED] = {.weights = {1, 0, 2 * (1 - red)}},
        [CHANNEL_GREEN] = {.weights = {1, -2 * blue * (1 - blue) / green,
                                       -2 * red * (1 - red) / green}},
        [CHANNEL_BLUE] = {.weights = {1, 2 * (1 - blue), 0}},
    };
    return mixes[channel];
}

struct colour_mix colour_mix_find(const struct layout *layout, enum channel channel)
{
    struct colour_mix mix = {0};
    if (layout->model == COLOUR_YUV) {
        mix = mix_from_yuv(channel, layout->bt709);
    } else if (layout->model == COLOUR_GREY) {
        mix.weights[0] = 1;
    } else if (channel == CHANNEL_LUMA) {
        mix = (struct colour_mix){.weights = {0.299, 0.587, 0.114}}; // ITU-R BT.601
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
