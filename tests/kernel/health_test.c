// Holds the health kernels against the plain reference, on seeded random sizes and pixels.
#include "metric/plain/scene.h"
#include "support/measure.h"
#include "support/near.h"

#include <string.h>

enum { MAX_PIXELS = 1030 * 150, RANDOM_SIZES = 8 };

struct variant {
    enum gpu_family kernels;
    enum gpu_storage storage;
    int work_group[2];
};

static uint8_t pixels[MAX_PIXELS];

static void check_frame(struct measure *measure, int width, int height)
{
    measure_plan(measure, layout_grey(width, height));
    const struct scene *scene = measure_frame(measure, pixels)->scene;
    static struct scene expected;
    plain_scene(pixels, width, height, &expected);
    assert_memory_equal(scene->cells, expected.cells, sizeof expected.cells);
    assert_memory_equal(scene->detail, expected.detail, sizeof expected.detail);
    assert_int_equal(scene->highlight, expected.highlight);
    assert_int_equal(scene->shadow, expected.shadow);
}

static void check_noise(struct measure *measure, uint32_t *seed, int width, int height)
{
    const int low = random_between(seed, -100, 100), high = random_between(seed, 150, 350);
    for (int i = 0; i < width * height; i++) {
        const int value = random_between(seed, low, high);
        pixels[i] = CLAMP(value, 0, UINT8_MAX);
    }
    check_frame(measure, width, height);
}

// An 8-bit picture in 16-bit samples. At this size both kernels take every pixel.
static void check_deep(struct measure *measure, uint32_t *seed)
{
    enum { WIDTH = 301, HEIGHT = 101, WIDEN = UINT16_MAX / UINT8_MAX };
    static uint16_t samples[WIDTH * HEIGHT];
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        pixels[i] = random_between(seed, 10, 250);
        samples[i] = pixels[i] * WIDEN;
    }
    struct layout layout = layout_grey(WIDTH, HEIGHT);
    layout.sample = SAMPLE_U16;
    layout.white = UINT16_MAX;
    layout.components[0] = (struct component){.step = 2, .stride = 2 * WIDTH};
    layout.bytes = sizeof samples;
    measure_plan(measure, layout);
    const struct scene *scene = measure_frame(measure, (const uint8_t *)samples)->scene;
    static struct scene expected;
    plain_scene(pixels, WIDTH, HEIGHT, &expected);
    assert_true(scene->deep);
    assert_memory_equal(scene->cells, expected.cells, sizeof expected.cells);
    assert_memory_equal(scene->detail, expected.detail, sizeof expected.detail);
    assert_int_equal(scene->highlight, expected.highlight);
    assert_int_equal(scene->shadow, expected.shadow);
}

static void matches_reference(void **state)
{
    const struct variant *variant = *state;
    struct measure *measure = measure_create();
    measure->settings.opencl.kernels = variant->kernels;
    measure->settings.opencl.storage = variant->storage;
    measure->settings.metrics.health.common =
        (struct metric_common){true, 1, {variant->work_group[0], variant->work_group[1]}};

    uint32_t seed = 5 + variant->kernels;
    check_noise(measure, &seed, FRAME_MIN_SIDE, FRAME_MIN_SIDE);
    check_noise(measure, &seed, FRAME_MAX_SIDE, FRAME_MIN_SIDE);
    check_noise(measure, &seed, 1030, 150);
    for (int i = 0; i < RANDOM_SIZES; i++) {
        const int width = random_between(&seed, FRAME_MIN_SIDE, i % 2 ? 150 : 1200);
        check_noise(measure, &seed, width, random_between(&seed, FRAME_MIN_SIDE, 130));
    }
    // The tallest cells, all white, have the largest sums of a column.
    memset(pixels, UINT8_MAX, sizeof pixels);
    check_frame(measure, 17, FRAME_MAX_SIDE);
    assert_near(scene_mean(measure->report->scene), UINT8_MAX, 0.01);
    check_deep(measure, &seed);
    measure_free(measure);
}

#define VARIANT(name, ...)                                                                         \
    {                                                                                              \
        name, matches_reference, .initial_state = &(struct variant)                                \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        VARIANT("strips on a buffer", FAMILY_STRIP, STORAGE_BUFFER, {0}),
        VARIANT("strips on an image", FAMILY_STRIP, STORAGE_IMAGE, {0}),
        VARIANT("tiles on an image", FAMILY_TILE, STORAGE_IMAGE, {8, 8}),
        VARIANT("odd tiles on a buffer", FAMILY_TILE, STORAGE_BUFFER, {5, 1}),
    };
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
