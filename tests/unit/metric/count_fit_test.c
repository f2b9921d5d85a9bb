#include "metric/objects/fit.h"
#include "support/measure.h"
#include "support/near.h"

enum { OBJECTS = 100 };

static const struct objects_settings spots = {
    .min_diameter = 4, .max_diameter = 16, .touching = true};

// The survey of a picture with so many objects of one contrast, and as many specks of another.
// Untold, both count. Splitting counts them three times over.
static struct told_count picture(int objects, double contrast, double speck_contrast)
{
    struct told_count told = {.truth = objects};
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        for (int step = 0; step < fit_knob_steps(knob); step++) {
            const struct objects_fit fit = fit_at(&spots, knob, step);
            const double bar = fit.threshold + fit.share * contrast;
            const int things = (contrast > bar) + (speck_contrast > bar);
            told.survey.counts[knob][step] = objects * things * (fit.split_diameter > 0 ? 3 : 1);
        }
    }
    return told;
}

static void a_threshold_lies_half_way_between_objects_and_specks(void **state)
{
    (void)state;
    const struct told_count told = picture(OBJECTS, 0.4, 0.1);
    const struct objects_fit fit = fit_find(&spots, &told, 1).fit;
    assert_near(fit.threshold, 0.2, 0.02);
    assert_true(fit.share == 0 && fit.split_diameter == 0);
}

static void a_count_that_is_right_already_changes_nothing(void **state)
{
    (void)state;
    struct told_count told = picture(OBJECTS, 0.4, 0.1);
    told.truth = 2 * OBJECTS;
    assert_int_equal(fit_find(&spots, &told, 1).setting.knob, KNOB_NONE);
}

static void pictures_in_different_light_get_a_share_of_their_contrast(void **state)
{
    (void)state;
    const struct told_count told[] = {picture(OBJECTS, 0.2, 0.1), picture(OBJECTS, 0.7, 0.35)};
    const struct objects_fit fit = fit_find(&spots, told, COUNT_OF(told)).fit;
    assert_true(fit.threshold == 0 && fit.share > 0.55 && fit.share < 0.9);
    assert_true(fit.least_contrast > 0);
}

static void a_crowd_is_split_unless_a_key_forbids_it(void **state)
{
    (void)state;
    struct told_count told = picture(OBJECTS / 4, 0.4, 0.1);
    told.truth = OBJECTS;
    for (int step = 0; step < fit_knob_steps(KNOB_SPLITTING); step++) {
        const double diameter = fit_at(&spots, KNOB_SPLITTING, step).split_diameter;
        told.survey.counts[KNOB_SPLITTING][step] = (int32_t)lround(OBJECTS * 7 / diameter);
    }
    assert_near(fit_find(&spots, &told, 1).fit.split_diameter, 7, 0.1);
    struct objects_settings settings = spots;
    settings.must_drop_clutter = true;
    assert_near(fit_find(&settings, &told, 1).fit.split_diameter, 0, 0);
    settings = spots;
    settings.touching = false;
    assert_near(fit_find(&settings, &told, 1).fit.split_diameter, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_lies_half_way_between_objects_and_specks),
        cmocka_unit_test(a_count_that_is_right_already_changes_nothing),
        cmocka_unit_test(pictures_in_different_light_get_a_share_of_their_contrast),
        cmocka_unit_test(a_crowd_is_split_unless_a_key_forbids_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
