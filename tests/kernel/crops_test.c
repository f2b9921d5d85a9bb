// A zone with a plane of its own, which is cropped, against the same zone on the frame's plane.
#include "model/pixel_format.h"
#include "support/measure.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 1000, HEIGHT = 610, ZONES = 3, ROUNDS = 15, MAX_VALUES = 128 };

static uint32_t seed = 1;
static uint8_t frame[WIDTH * HEIGHT * 3];

static double uniform(double low, double high)
{
    return low + (high - low) * random_between(&seed, 0, 1 << 20) / (1 << 20);
}

// Blocks of many sizes, so that every scale has blobs.
static void draw_frame(const struct layout *layout)
{
    const int stride = layout->components[0].stride;
    const int rows = (int)layout->bytes / stride;
    for (int side = 64; side > 1; side /= 2) {
        for (int count = 0; count < stride * rows / (side * side) / (side < 64 ? 6 : 1); count++) {
            const int x = random_between(&seed, 0, stride - side);
            const int y = random_between(&seed, 0, rows - side);
            const int grey = random_between(&seed, 0, 255);
            for (int row = y; row < y + side; row++) {
                memset(frame + row * stride + x, grey, side);
            }
        }
    }
}

// Some reach the frame's borders.
static void add_zone(struct measure *measure, const char *name)
{
    const double x = uniform(-0.1, 1), y = uniform(-0.1, 1);
    double corners[8] = {x, y, x + 0.13, y + 0.01, x + 0.14, y + 0.15, x, y + 0.15};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        corners[i] = CLAMP(corners[i], 0, 1);
    }
    measure_add_zone(measure, name, corners, 4);
}

static void choose_plane(struct plane_settings *plane, int round)
{
    static const int types[] = {FILTER_GAUSS, FILTER_OPEN, FILTER_FLOW, FILTER_DOG,
                                FILTER_THRESHOLD};
    plane->channel = CHANNEL_RED;
    plane->filters.count = round % 3;
    for (int i = 0; i < plane->filters.count; i++) {
        struct filter_settings *filter = &plane->filters.items[i];
        option_reset(&filter_option, filter);
        filter->type = types[(round + i) % COUNT_OF(types)];
        filter->sigma = uniform(1, 6);
        filter->iterations = filter->type == FILTER_OPEN ? random_between(&seed, 1, 12) : 1;
    }
}

static struct measure *measure_core(void)
{
    struct measure *measure = measure_create();
    struct metric_settings *metrics = &measure->settings.metrics;
    metrics->stats.common.enabled = metrics->entropy.common.enabled = true;
    metrics->edges.common.enabled = metrics->blobs.common.enabled = true;
    metrics->entropy.block = 12;
    return measure;
}

static void a_crop_gives_the_numbers_of_the_whole_plane(void **state)
{
    (void)state;
    struct measure *measure = measure_core();
    struct pipeline_settings *settings = &measure->settings;
    for (int round = 0; round < ROUNDS; round++) {
        const struct layout layout =
            pixel_format_packed(round % 2 ? "YUYV" : "NV12", WIDTH, HEIGHT);
        draw_frame(&layout);
        settings->metrics.blobs.scales = 1 + round % 4;
        settings->zones.count = 0;
        for (int z = 0; z < ZONES; z++) {
            add_zone(measure, (const char *[]){"a", "b", "c"}[z]);
        }
        choose_plane(&settings->plane, round);
        measure_plan(measure, layout);
        double expected[MAX_VALUES];
        const int count = measure->schema.value_count;
        assert_in_range(count, 1, MAX_VALUES);
        memcpy(expected, measure_frame(measure, frame)->values, count * sizeof expected[0]);

        for (int z = 0; z < ZONES; z++) {
            settings->zones.items[z].plane = settings->plane;
        }
        settings->plane = (struct plane_settings){.channel = CHANNEL_LUMA};
        measure_plan(measure, layout);
        const double *values = measure_frame(measure, frame)->values;
        for (int i = 0; i < count; i++) {
            const struct schema_value *value = &measure->schema.values[i];
            const bool same = values[i] == expected[i] || (isnan(values[i]) && isnan(expected[i]));
            if (value->zone != WHOLE_FRAME && !same) {
                fail_msg("round %d: %s is %.17g, not %.17g", round, value->path, values[i],
                         expected[i]);
            }
        }
    }
    measure_free(measure);
}

static void small_zones_far_apart_take_little_memory(void **state)
{
    (void)state;
    struct measure *measure = measure_create();
    measure->settings.metrics.stats.common.enabled = true;
    const struct layout layout = pixel_format_packed("YUYV", 1920, 1080);
    measure_plan(measure, layout);
    const size_t without = pipeline_bytes(measure->pipeline);
    const double corners[2][6] = {{0, 0, 0.1, 0, 0, 0.1}, {1, 1, 0.9, 1, 1, 0.9}};
    measure_add_zone(measure, "a", corners[0], 3)->plane.channel = CHANNEL_RED;
    measure_add_zone(measure, "b", corners[1], 3)->plane.channel = CHANNEL_RED;
    measure_plan(measure, layout);
    const struct gpu_traits *traits = gpu_traits(measure->gpu);
    const bool discrete = !traits->cpu && !traits->shares_memory;
    const size_t more = pipeline_bytes(measure->pipeline) - without;
    measure_free(measure);
    assert_true(discrete || more < 1920 * 1080 / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crop_gives_the_numbers_of_the_whole_plane),
        cmocka_unit_test(small_zones_far_apart_take_little_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
