#include "analyzer/classifier/blink.h"
#include "analyzer/classifier/class_debounce.h"
#include "support/measure.h"

#include <string.h>

// Each class has the letter at its place.
static const char LETTERS[] = "GRObr";

// Two sure verdicts a second. Spells the class after each, with - for unknown. The classifier has
// so many of the classes.
static void expect_story(int class_count, double delay, const char *verdicts, const char *classes)
{
    static struct classifier_settings classifier = {
        .classes.items = {"green", "red", "off", "blinking", "Blinking_red"}};
    classifier.classes.count = class_count;
    classifier.delay = delay;
    struct blink blink = BLINK_START;
    struct class_debounce debounce = CLASS_DEBOUNCE_START;
    char story[64] = "";
    for (int i = 0; verdicts[i]; i++) {
        const double time = i / 2.0;
        const struct verdict seen = {CERTAINTY_SURE,
                                     .class = (int)(strchr(LETTERS, verdicts[i]) - LETTERS)};
        const struct verdict verdict = blink_filter(&blink, &seen, &classifier, time);
        class_debounce_feed(&debounce, &verdict, false, time, delay);
        story[i] = '-';
        if (debounce.class != NO_CLASS) {
            story[i] = LETTERS[debounce.class];
        }
    }
    assert_string_equal(story, classes);
}

static void a_lamp_that_blinks_has_neither_its_old_class_nor_one_of_the_two(void **state)
{
    (void)state;
    expect_story(3, 3, "GRORORORORORORO", "GGGGGGGGGGG----");
    expect_story(3, 1, "GOGOGOGOGGGGGGGG", "GGGGGG--------GG");
}

static void a_class_may_stand_for_any_blinking_or_for_one_colour_s(void **state)
{
    (void)state;
    expect_story(4, 1, "ORORORORO", "OOOOOObbb");
    expect_story(5, 1, "ORORORORO", "OOOOOOrrr");
    expect_story(5, 1, "OGOGOGOGO", "OOOOOObbb");
    expect_story(5, 0, "ORORORRRRRRR", "ORORrrrrrrrR");
}

static void a_short_delay_follows_each_blink(void **state)
{
    (void)state;
    expect_story(3, 0, "ORORORORO", "ORORORORO");
}

static void slow_or_few_changes_are_no_blinking(void **state)
{
    (void)state;
    expect_story(4, 0, "OROROOOO", "ORORbbbb");
    expect_story(4, 3, "OROROOOOOOOOOO", "OOOOOOOOOOOOOO");
    expect_story(4, 0, "ORRRRRROOOOOORRRRRROOOOOO", "ORRRRRROOOOOORRRRRROOOOOO");
    expect_story(4, 0, "GROGROGRO", "GROGROGRO");
}

static void a_class_that_is_never_seen_is_given_up(void **state)
{
    (void)state;
    expect_story(3, 4, "GRRRRRROOOOOORRRRRROO", "GGGGGGGGGGGGGGGGG----");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lamp_that_blinks_has_neither_its_old_class_nor_one_of_the_two),
        cmocka_unit_test(a_class_may_stand_for_any_blinking_or_for_one_colour_s),
        cmocka_unit_test(a_short_delay_follows_each_blink),
        cmocka_unit_test(slow_or_few_changes_are_no_blinking),
        cmocka_unit_test(a_class_that_is_never_seen_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
