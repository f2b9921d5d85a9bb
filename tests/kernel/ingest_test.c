// Every kind of layout against the conversions as the standards write them, in double precision.
#include "support/measure.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 75, HEIGHT = 19, STRIDE = 1000, CHROMA = STRIDE * HEIGHT };

struct sample_case {
    const char *name;
    struct layout layout;
    enum channel channel;
    double tolerance; // in grey levels, beyond rounding
};

#define YUYV                                                                                       \
    .model = COLOUR_YUV,                                                                           \
    .components = {{0, 2, STRIDE, 0, 0}, {1, 4, STRIDE, 1, 0}, {3, 4, STRIDE, 1, 0}}
#define NV21                                                                                       \
    .model = COLOUR_YUV,                                                                           \
    .components = {{0, 1, STRIDE, 0, 0}, {CHROMA + 1, 2, STRIDE, 1, 1}, {CHROMA, 2, STRIDE, 1, 1}}
#define BGR(size)                                                                                  \
    .model = COLOUR_RGB, .components = {{2 * (size), 3 * (size), STRIDE, 0, 0},                    \
                                        {size, 3 * (size), STRIDE, 0, 0},                          \
                                        {0, 3 * (size), STRIDE, 0, 0}}

static const struct sample_case cases[] = {
    {"YUYV, limited", {YUYV, .white = 255, .limited = true}, CHANNEL_LUMA, 0},
    {"NV21, full range", {NV21, .white = 255}, CHANNEL_LUMA, 0},
    {"NV21, BT.709, green",
     {NV21, .white = 255, .limited = true, .bt709 = true},
     CHANNEL_GREEN,
     0.01},
    {"BGR", {BGR(1), .white = 255}, CHANNEL_LUMA, 0.01},
    {"10-bit grey",
     {.sample = SAMPLE_U16, .white = 1023, .components = {{0, 2, STRIDE, 0, 0}}},
     CHANNEL_LUMA,
     0},
    {"float BGR, red", {BGR(4), .sample = SAMPLE_F32}, CHANNEL_RED, 1e-4},
};

static union {
    uint8_t bytes[2 * CHROMA];
    uint16_t words[CHROMA];
    float floats[CHROMA / 2];
} frame;

static void fill_frame(const struct layout *layout, uint32_t *seed)
{
    for (size_t i = 0; i < sizeof frame; i++) {
        if (layout->sample == SAMPLE_U8) {
            frame.bytes[i] = random_between(seed, 0, 255);
        } else if (layout->sample == SAMPLE_U16) {
            frame.words[i / 2] = random_between(seed, 0, layout->white);
        } else {
            const int value = random_between(seed, -100, 1100);
            frame.floats[i / 4] = value < -90 ? NAN : (float)value / 1000;
        }
    }
}

static double read_unit(const struct layout *layout, int index, int x, int y)
{
    const struct component *part = &layout->components[index];
    const int at =
        part->offset + (y >> part->shift_y) * part->stride + (x >> part->shift_x) * part->step;
    if (layout->sample == SAMPLE_F32) {
        return frame.floats[at / 4];
    }
    const double raw = layout->sample == SAMPLE_U8 ? frame.bytes[at] : frame.words[at / 2];
    if (layout->model == COLOUR_YUV && index > 0) {
        return (raw - 128) / 224;
    }
    return layout->limited ? (raw - 16) / 219 : raw / layout->white;
}

static double expected_unit(const struct sample_case *c, int x, int y)
{
    const struct layout *layout = &c->layout;
    const double first = read_unit(layout, 0, x, y);
    if (layout->model == COLOUR_RGB && c->channel == CHANNEL_LUMA) {
        return 0.299 * first + 0.587 * read_unit(layout, 1, x, y) +
               0.114 * read_unit(layout, 2, x, y);
    }
    if (c->channel == CHANNEL_GREEN) {
        return first - 0.187324 * read_unit(layout, 1, x, y) -
               0.468124 * read_unit(layout, 2, x, y);
    }
    return first;
}

static void check_case(struct measure *measure, const struct sample_case *c, uint32_t *seed)
{
    struct layout layout = c->layout;
    layout.width = WIDTH;
    layout.height = HEIGHT;
    layout.bytes = sizeof frame;
    fill_frame(&layout, seed);
    measure->settings.plane.channel = c->channel;
    measure_plan(measure, layout);
    const struct picture plane = measure_frame(measure, &frame)->plane;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const double expected = 255 * fmin(fmax(expected_unit(c, x, y), 0), 1);
            const int pixel = plane.pixels[y * plane.stride + x];
            if (fabs(pixel - expected) > 0.5 + c->tolerance) {
                fail_msg("%s: (%d, %d) is %d, not %.3f", c->name, x, y, pixel, expected);
            }
        }
    }
}

static void check_all(enum gpu_family kernels, enum gpu_storage storage)
{
    uint32_t seed = 7;
    struct measure *measure = measure_create();
    measure->settings.opencl.kernels = kernels;
    measure->settings.opencl.storage = storage;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_case(measure, &cases[i], &seed);
    }
    measure_free(measure);
}

static void strips_into_buffers(void **state)
{
    (void)state;
    check_all(FAMILY_STRIP, STORAGE_BUFFER);
}

static void tiles_into_images(void **state)
{
    (void)state;
    check_all(FAMILY_TILE, STORAGE_IMAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_into_buffers),
        cmocka_unit_test(tiles_into_images),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
