#include "model/element.h"
#include "ref/filters.h"
#include "support/measure.h"
#include "support/near.h"

#include <math.h>
#include <string.h>

enum { MAX_SAMPLES = 40000, ROUNDS = 12 };

// In grey levels, beyond the half that rounding to 8 bits takes.
static const double exact = 1e-4;
static const double nearly = 0.05;

// One for all the tests, so that each kernel is built once.
static struct measure *measure;
static uint32_t seed = 1;
static double values[MAX_SAMPLES];
static uint8_t results[MAX_SAMPLES];

static double uniform(double low, double high)
{
    return low + (high - low) * random_between(&seed, 0, 1 << 20) / (1 << 20);
}

static int odd_up_to(int low, int high)
{
    return random_between(&seed, low / 2, high / 2) * 2 + 1;
}

static struct filter_settings *add_filter(enum filter_type type)
{
    struct filter_chain *chain = &measure->settings.plane.filters;
    struct filter_settings *filter = &chain->items[chain->count++];
    option_reset(&filter_option, filter);
    filter->type = type;
    return filter;
}

static struct filter_settings *only_filter(enum filter_type type)
{
    measure->settings.plane.filters.count = 0;
    return add_filter(type);
}

static struct clip flat_clip(int width, int height, int frames, int grey)
{
    assert_true(width * height * frames <= MAX_SAMPLES);
    for (int i = 0; i < width * height * frames; i++) {
        values[i] = grey / 255.0;
    }
    return (struct clip){width, height, frames, values};
}

// Waves and noise. A deep clip has floats that go beyond 0..1.
static struct clip noisy_clip(int width, int height, int frames, bool deep)
{
    const struct clip clip = flat_clip(width, height, frames, 0);
    const double pace[2] = {uniform(0.1, 0.6), uniform(0.1, 0.6)};
    for (int i = 0; i < width * height * frames; i++) {
        const int row = i / width;
        const double value =
            uniform(0.2, 0.8) + 0.4 * sin(pace[0] * (i % width)) * cos(pace[1] * row);
        values[i] = deep ? (float)value : ref_grey(value) / 255.0;
    }
    return clip;
}

static struct clip random_clip(int frames, bool deep)
{
    return noisy_clip(random_between(&seed, 16, 140), random_between(&seed, 16, 30), frames, deep);
}

// Fills `results` with every frame's filtered plane.
static void play(const struct clip *clip, bool deep)
{
    static float floats[MAX_SAMPLES];
    static uint8_t bytes[MAX_SAMPLES];
    const int area = clip->width * clip->height;
    for (int frame = 0; frame < clip->frames; frame++) {
        for (int i = 0; i < area; i++) {
            floats[i] = (float)clip->values[frame * area + i];
            bytes[i] = ref_grey(clip->values[frame * area + i]);
        }
        const struct picture plane = measure_frame(measure, deep ? (void *)floats : bytes)->plane;
        for (int y = 0; y < clip->height; y++) {
            memcpy(results + frame * area + y * clip->width, plane.pixels + y * plane.stride,
                   clip->width);
        }
    }
}

static void run(const struct clip *clip, bool deep)
{
    struct layout layout = layout_grey(clip->width, clip->height);
    if (deep) {
        layout.sample = SAMPLE_F32;
        layout.components[0].step *= sizeof(float);
        layout.components[0].stride *= sizeof(float);
        layout.bytes *= sizeof(float);
    }
    measure_plan(measure, layout);
    play(clip, deep);
}

// Leaves the reference's result in the clip. Returns how many pixels that had no value for.
static int compare(const struct clip *clip, bool deep, double tolerance)
{
    run(clip, deep);
    const struct filter_chain *chain = &measure->settings.plane.filters;
    for (int i = 0; i < chain->count; i++) {
        ref_filter(&chain->items[i], clip);
    }
    int unknown = 0;
    for (int i = 0; i < clip->width * clip->height * clip->frames; i++) {
        if (isnan(values[i]) && chain->items[0].type == FILTER_FLOW) {
            unknown++;
        } else if (fabs(results[i] - 255 * fmin(fmax(values[i], 0), 1)) > 0.5 + tolerance) {
            fail_msg("(%d, %d) of %d x %d is %d, not %.3f", i % clip->width, i / clip->width,
                     clip->width, clip->height, results[i], 255 * values[i]);
        }
    }
    return unknown;
}

static void gauss_and_dog_match_the_reference(void **state)
{
    (void)state;
    for (int round = 0; round < 2 * ROUNDS; round++) {
        struct filter_settings *filter = only_filter(round < ROUNDS ? FILTER_GAUSS : FILTER_DOG);
        filter->sigma = uniform(0.3, 3);
        if (filter->type == FILTER_DOG) {
            filter->sigma_a = uniform(0.3, 2);
            filter->sigma_b = uniform(0.5, 3);
            filter->sensitivity = round % 4 ? uniform(0, 2) : 1;
            filter->axis = random_between(&seed, -1, 1);
        }
        if (round % 3 == 0) {
            filter->kernel_size[0] = odd_up_to(3, 31);
            filter->kernel_size[1] = odd_up_to(3, 31);
        }
        const struct clip clip = random_clip(1, round % 2);
        compare(&clip, round % 2, nearly);
    }
}

static void give_random_taps(struct filter_settings *filter)
{
    filter->width = odd_up_to(1, 9);
    filter->height = odd_up_to(1, 7);
    filter->taps.count = filter->width * filter->height * (filter->dims == 3 ? 3 : 1);
    for (int i = 0; i < filter->taps.count; i++) {
        filter->taps.items[i] = random_between(&seed, 0, 1) * uniform(-6, 8) / filter->taps.count;
    }
    filter->taps.items[random_between(&seed, 0, filter->taps.count - 1)] = 0.5;
}

static void convolution_and_morphology_match_the_reference(void **state)
{
    (void)state;
    const int types[] = {FILTER_CONVOLVE, FILTER_ERODE, FILTER_DILATE, FILTER_OPEN, FILTER_CLOSE};
    for (size_t type = 0; type < COUNT_OF(types); type++) {
        for (int round = 0; round < ROUNDS; round++) {
            struct filter_settings *filter = only_filter(types[type]);
            filter->dims = 2 + round % 2;
            filter->iterations = type ? random_between(&seed, 1, 2) : 1;
            if (round / 2 <= ELEMENT_MEAN) {
                filter->element = round / 2;
            } else {
                give_random_taps(filter);
            }
            const bool deep = random_between(&seed, 0, 1);
            const struct clip clip = random_clip(filter->dims == 3 ? 6 : 1, deep);
            compare(&clip, deep, type ? exact : nearly);
        }
    }
}

// Boxes and diamonds are grown in a few passes, with their cells far apart.
static void repeated_morphology_matches_the_reference(void **state)
{
    (void)state;
    for (int round = 0; round < 3 * ROUNDS; round++) {
        struct filter_settings *filter = only_filter(round % 2 ? FILTER_ERODE : FILTER_DILATE);
        filter->iterations = 3 + round / 3;
        filter->element = (int[]){ELEMENT_CUBE, ELEMENT_CROSS, -1}[round % 3];
        filter->dims = round % 5 ? 2 : 3;
        if (filter->element < 0) {
            filter->width = odd_up_to(1, 7);
            filter->height = odd_up_to(1, 5);
            filter->taps.count = filter->width * filter->height * (filter->dims == 3 ? 3 : 1);
            for (int i = 0; i < filter->taps.count; i++) {
                filter->taps.items[i] = 1;
            }
        }
        const bool deep = round % 4 < 2;
        const int width = random_between(&seed, 16, 200), height = random_between(&seed, 16, 66);
        const struct clip clip = flat_clip(width, height, filter->dims == 3 ? 3 : 1, 0);
        // Rare specks, each of which grows into the shape.
        for (int i = 0; i < width * height * clip.frames; i++) {
            values[i] = ref_grey(0.5 + pow(uniform(-1, 1), 301) / 2) / 255.0;
        }
        compare(&clip, deep, exact);
    }
}

static void flow_matches_the_reference(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        struct filter_settings *filter = only_filter(FILTER_FLOW);
        filter->sigma = uniform(0.5, 2.5);
        filter->direction = round / 2 % 2;
        filter->tensor_sigma = round % 5 ? 0 : 1.5;
        if (round % 3 == 0) {
            filter->sigma_a = uniform(0.5, 1.5);
            filter->sensitivity = uniform(0.5, 1.2);
        }
        const struct clip clip = random_clip(1, round % 2);
        assert_true(compare(&clip, round % 2, nearly) < clip.width * clip.height / 25);
    }
}

static void thresholds_match_the_reference(void **state)
{
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        // A level that is itself a grey level, since that one must come out as 0.
        only_filter(FILTER_THRESHOLD)->level =
            round % 3 ? FILTER_LEVEL_OTSU : random_between(&seed, 0, 255) / 255.0;
        const struct clip clip = random_clip(2, round % 2);
        compare(&clip, round % 2, exact);
    }
    const struct clip flat = flat_clip(20, 20, 1, 90);
    compare(&flat, false, exact);
    assert_int_equal(results[0], 0);
}

static void the_widest_kernels_cross_the_seams_of_a_wide_frame(void **state)
{
    (void)state;
    struct filter_settings *filter = only_filter(FILTER_GAUSS);
    filter->sigma = 40;
    filter->kernel_size[0] = 127;
    filter->kernel_size[1] = 3;
    add_filter(FILTER_DILATE);
    const int widths[] = {16, 2049, 2200};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const struct clip clip = noisy_clip(widths[i], 16, 1, false);
        compare(&clip, false, nearly);
    }
}

static void depth_is_kept_along_the_chain_and_for_stats(void **state)
{
    (void)state;
    only_filter(FILTER_DOG);
    struct filter_settings *gain = add_filter(FILTER_CONVOLVE);
    gain->width = gain->height = gain->taps.count = 1;
    gain->taps.items[0] = 8;
    add_filter(FILTER_OPEN);
    measure->settings.metrics.stats.common.enabled = true;
    const struct clip clip = random_clip(1, false);
    compare(&clip, false, nearly);
    double sum = 0;
    for (int i = 0; i < clip.width * clip.height; i++) {
        sum += values[i];
    }
    assert_true(measure_value(measure, "stats.min") > 1);
    assert_near(measure_value(measure, "stats.mean"), sum / clip.width / clip.height, 1e-5);
    measure->settings.metrics.stats.common.enabled = false;
}

static void flat_areas_stay_exactly_flat(void **state)
{
    (void)state;
    for (int grey = 0; grey <= 255; grey += 17) {
        const struct clip clip = flat_clip(16, 16, 1, grey);
        only_filter(FILTER_GAUSS)->sigma = 1.7;
        add_filter(FILTER_THRESHOLD)->level = grey / 255.0;
        run(&clip, false);
        assert_int_equal(results[0], 0);
        only_filter(FILTER_DOG)->sensitivity = 0.7;
        run(&clip, false);
        assert_int_equal(results[0], 128);
    }
}

static void holes_spread_in_sums_and_shrink_in_morphology(void **state)
{
    (void)state;
    const int types[] = {FILTER_GAUSS, FILTER_ERODE, FILTER_DILATE};
    for (size_t type = 0; type < COUNT_OF(types); type++) {
        const struct clip clip = noisy_clip(40, 20, 1, true);
        for (int i = 0; i < 25; i++) {
            values[(5 + i / 5) * 40 + 9 + i % 5] = NAN;
        }
        only_filter(types[type]);
        compare(&clip, true, type ? exact : nearly);
    }
}

static void flow_joins_a_broken_line_without_widening_it(void **state)
{
    (void)state;
    enum { SIDE = 64 };
    for (int degrees = 0; degrees < 180; degrees += 30) {
        const struct clip clip = flat_clip(SIDE, SIDE, 1, 0);
        double along[SIDE * SIDE] = {0};
        double across[SIDE * SIDE] = {0};
        const double angle = degrees * M_PI / 180;
        EACH_PIXEL (&clip, i, x, y, frame) {
            along[i] = fabs((x - 32) * cos(angle) + (y - 32) * sin(angle));
            across[i] = fabs((x - 32) * sin(angle) - (y - 32) * cos(angle));
            values[i] = along[i] < 2.1 ? 0 : ref_grey(2 - across[i]) / 255.0;
        }
        only_filter(FILTER_FLOW)->sigma = 4;
        run(&clip, false);
        for (int i = 0; i < SIDE * SIDE; i++) {
            if (along[i] < 20 && across[i] < 0.5) {
                assert_in_range(results[i], 100, 255);
            } else if (along[i] < 20 && across[i] > 2.9) {
                assert_in_range(results[i], 0, 20);
            }
        }
    }
}

static void flow_across_with_dog_taps_finds_a_line(void **state)
{
    (void)state;
    const struct clip clip = flat_clip(40, 40, 1, 200);
    for (int i = 0; i < 40; i++) {
        values[i * 40 + i] = 0;
    }
    struct filter_settings *filter = only_filter(FILTER_FLOW);
    filter->direction = FLOW_ACROSS;
    filter->sigma_a = 1;
    run(&clip, false);
    assert_in_range(results[20 * 40 + 20], 0, 110);
    assert_int_equal(results[5 * 40 + 35], 128);
}

static void opening_in_time_removes_sparkle_and_keeps_a_lasting_dot(void **state)
{
    (void)state;
    enum { SIDE = 32, FRAMES = 8, AREA = SIDE * SIDE };
    const struct clip clip = flat_clip(SIDE, SIDE, FRAMES, 0);
    EACH_PIXEL (&clip, i, x, y, frame) {
        const bool dot = x >= 4 && x < 7 && y >= 4 && y < 7;
        const bool sparkle = frame == 3 && x >= 12 && y >= 12; // too large for space alone
        values[i] = dot || sparkle;
    }
    only_filter(FILTER_OPEN)->dims = 3;
    run(&clip, false);
    for (int i = 0; i < FRAMES * AREA; i++) {
        assert_int_equal(results[i], 255 * values[i % AREA]);
    }

    // A new input forgets the old one.
    pipeline_rewind(measure->pipeline);
    const struct clip white = flat_clip(SIDE, SIDE, 1, 255);
    play(&white, false);
    assert_null(memchr(results, 0, AREA));
}

static void every_way_of_running_gives_the_same_plane(void **state)
{
    (void)state;
    static uint8_t expected[MAX_SAMPLES];
    struct gpu_settings *opencl = &measure->settings.opencl;
    const struct clip clip = noisy_clip(141, 19, 3, false);
    only_filter(FILTER_GAUSS);
    add_filter(FILTER_FLOW);
    add_filter(FILTER_CLOSE)->dims = 3;
    add_filter(FILTER_DOG)->sensitivity = 0.9;
    // Keeps the low bits of the floats in sight.
    struct filter_settings *last = add_filter(FILTER_CONVOLVE);
    *last = (struct filter_settings){.type = FILTER_CONVOLVE,
                                     .width = 3,
                                     .height = 1,
                                     .dims = 2,
                                     .iterations = 1,
                                     .taps = {3, {-1e5, 1e5 + 1, 0}}};
    for (int binary = 0; binary < 2; binary++) {
        opencl->kernels = FAMILY_STRIP;
        opencl->storage = STORAGE_BUFFER;
        run(&clip, false);
        memcpy(expected, results, sizeof expected);
        opencl->kernels = FAMILY_TILE;
        opencl->storage = STORAGE_IMAGE;
        run(&clip, false);
        assert_memory_equal(results, expected, sizeof expected);
        only_filter(FILTER_ERODE)->work_group[0] = 5;
        measure->settings.plane.filters.items[0].work_group[1] = 3;
        add_filter(FILTER_THRESHOLD);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gauss_and_dog_match_the_reference),
        cmocka_unit_test(convolution_and_morphology_match_the_reference),
        cmocka_unit_test(repeated_morphology_matches_the_reference),
        cmocka_unit_test(flow_matches_the_reference),
        cmocka_unit_test(thresholds_match_the_reference),
        cmocka_unit_test(the_widest_kernels_cross_the_seams_of_a_wide_frame),
        cmocka_unit_test(depth_is_kept_along_the_chain_and_for_stats),
        cmocka_unit_test(flat_areas_stay_exactly_flat),
        cmocka_unit_test(holes_spread_in_sums_and_shrink_in_morphology),
        cmocka_unit_test(flow_joins_a_broken_line_without_widening_it),
        cmocka_unit_test(flow_across_with_dog_taps_finds_a_line),
        cmocka_unit_test(opening_in_time_removes_sparkle_and_keeps_a_lasting_dot),
        cmocka_unit_test(every_way_of_running_gives_the_same_plane),
    };
    measure = measure_create();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    measure_free(measure);
    return failures;
}
