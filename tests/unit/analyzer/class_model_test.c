#include "analyzer/classifier/model.h"
#include "support/measure.h"
#include "support/near.h"

#include <stdlib.h>
#include <string.h>

enum { CLOSED, OPEN, FEW = 5, MANY = 300 };

static uint32_t seed = 1;
static struct example examples[FEW + MANY];

static void fill(struct zone_patch *patch, int left, int top, int width, int height, int level)
{
    for (int y = top; y < top + height; y++) {
        for (int x = left; x < left + width; x++) {
            memset(patch->pixels[y * PATCH_SIDE + x], level + random_between(&seed, -3, 3), 3);
        }
    }
}

// A pale door in a frame, or the dark behind it. `light` is in per cent.
static struct zone_patch door(int class, int light)
{
    struct zone_patch patch;
    fill(&patch, 0, 0, PATCH_SIDE, PATCH_SIDE, 150 * light / 100);
    fill(&patch, 3, 2, 26, 30, (class == CLOSED ? 190 : 90) * light / 100);
    return patch;
}

static struct example example_of(int class, int light)
{
    struct example example = {.class = class};
    const struct zone_patch patch = door(class, light);
    for (int view = 0; view < EXAMPLE_VIEWS; view++) {
        features_find(&example.views[view], &patch, 1);
    }
    return example;
}

// There are only twice FEW different examples of an open door, which repeat.
static struct model *fit(int open_count, bool strict)
{
    seed = 1;
    for (int i = 0; i < FEW + open_count; i++) {
        if (i < 3 * FEW) {
            examples[i] = example_of(i < FEW ? CLOSED : OPEN, 80 + 10 * (i % FEW));
        } else {
            examples[i] = examples[i - 2 * FEW];
        }
    }
    struct model *model =
        model_fit(&(struct example_set){examples, .count = FEW + open_count}, strict, 0, 0);
    assert_non_null(model);
    return model;
}

static struct verdict judge(const struct model *model, const struct zone_patch *patch)
{
    struct features features;
    features_find(&features, patch, 1);
    return model_judge(model, &features);
}

static void strict_sees_a_change_in_a_part_of_the_zone(void **state)
{
    (void)state;
    struct model *model = fit(FEW, true);
    for (int light = 60; light <= 130; light += 10) {
        struct zone_patch patch = door(CLOSED, light);
        assert_int_equal(judge(model, &patch).certainty, CERTAINTY_SURE);
        fill(&patch, 3, 25, 26, 7, 90 * light / 100); // the door is a quarter raised
        assert_int_equal(judge(model, &patch).certainty, CERTAINTY_FAR);
        patch = door(CLOSED, light);
        fill(&patch, 12, 12, 9, 20, 80 * light / 100); // someone stands before it
        assert_int_equal(judge(model, &patch).certainty, CERTAINTY_FAR);
    }
    free(model);
}

static void more_examples_of_one_class_do_not_make_the_other_s_few_more_trusted(void **state)
{
    (void)state;
    struct model *balanced = fit(2 * FEW, false);
    struct model *swamped = fit(MANY, false);
    struct zone_patch patch = door(CLOSED, 60);
    fill(&patch, 0, 0, 8, PATCH_SIDE, 40); // a shadow that no example has
    assert_near(judge(swamped, &patch).leads[CLOSED], judge(balanced, &patch).leads[CLOSED], 0.001);
    free(balanced);
    free(swamped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strict_sees_a_change_in_a_part_of_the_zone),
        cmocka_unit_test(more_examples_of_one_class_do_not_make_the_other_s_few_more_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
