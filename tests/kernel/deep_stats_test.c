// Statistics of float planes, where a plain float sum would fail.
#include "ref/stats.h"
#include "support/measure.h"

#include <math.h>

enum { WIDTH = 131, HEIGHT = 53, PIXELS = WIDTH * HEIGHT };

static float floats[PIXELS];
static double doubles[PIXELS];
static bool inside[PIXELS];

static int set_up(void **state)
{
    struct measure *measure = measure_create();
    measure->settings.metrics.stats.common.enabled = true;
    const struct zone_settings *zone =
        measure_add_zone(measure, "z", (const double[]){0.1, 0, 1, 0, 0.9, 1, 0, 0.8}, 4);
    for (int y = 0; y < HEIGHT; y++) {
        zone_fill_row(&zone->shape, WIDTH, HEIGHT, y, inside + y * WIDTH);
    }
    measure_plan(measure, (struct layout){WIDTH, HEIGHT, .sample = SAMPLE_F32,
                                          .components = {{.step = 4, .stride = 4 * WIDTH}},
                                          .bytes = sizeof floats});
    *state = measure;
    return 0;
}

static int tear_down(void **state)
{
    measure_free(*state);
    return 0;
}

static void check_region(const double *values, const bool *region)
{
    const struct ref_stats expected = ref_stats(doubles, PIXELS, region);
    const double std = sqrt(expected.variance);
    assert_true(values[0] == expected.count && expected.count < PIXELS);
    assert_true(fabs(values[1] / expected.sum - 1) < 1e-7);
    assert_true(values[2] == expected.min && values[3] == expected.max);
    assert_true(fabs(values[4] - expected.mean) < 1e-5 * std);
    assert_true(fabs(values[6] / std - 1) < 1e-5);
}

static void check(struct measure *measure, double centre, double spread)
{
    uint32_t seed = 11;
    for (int i = 0; i < PIXELS; i++) {
        const int draw = random_between(&seed, -1000, 1050);
        const float hole = draw % 2 ? NAN : draw % 4 ? INFINITY : -INFINITY;
        // The first cell has nothing valid at all.
        const bool empty = i % WIDTH < 32 && i / WIDTH < 16;
        floats[i] = draw > 1000 || empty ? hole : (float)(centre + spread * draw / 1000);
        doubles[i] = floats[i];
    }
    const struct report *report = measure_frame(measure, floats);
    check_region(report->values, NULL);
    check_region(report->values + schema_find(report->schema, "zones.z.stats.count"), inside);
}

static void a_small_spread_survives_a_large_offset(void **state)
{
    check(*state, 10000, 0.01);
}

static void values_of_any_size_are_measured(void **state)
{
    check(*state, 0.5, 0.5);
    check(*state, -1e38, 2e38);
    check(*state, 2e-25, 1e-25);
}

static void no_valid_pixel_gives_nulls(void **state)
{
    for (int i = 0; i < PIXELS; i++) {
        floats[i] = NAN;
    }
    const struct report *report = measure_frame(*state, floats);
    assert_true(report->values[0] == 0);
    for (int i = 1; i < 7; i++) {
        assert_true(isnan(report->values[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_spread_survives_a_large_offset),
        cmocka_unit_test(values_of_any_size_are_measured),
        cmocka_unit_test(no_valid_pixel_gives_nulls),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
