#include "analyzer/classifier/class_debounce.h"
#include "support/measure.h"

#include <ctype.h>
#include <string.h>

// One verdict a second: A or B is sure, a or b leans that way, ? is odd light and # is dark.
// Something moves through the zone where `movers` has an m. Spells the class after each.
static void expect_story(double delay, const char *verdicts, const char *movers,
                         const char *classes)
{
    struct class_debounce debounce = CLASS_DEBOUNCE_START;
    char story[64] = "";
    for (size_t i = 0; verdicts[i]; i++) {
        const char letter = verdicts[i];
        const struct verdict verdict = {isupper(letter)   ? CERTAINTY_SURE
                                        : islower(letter) ? CERTAINTY_DOUBT
                                        : letter == '?'   ? CERTAINTY_ODD_LIGHT
                                                          : CERTAINTY_DARK,
                                        .class = tolower(letter) == 'b'};
        class_debounce_feed(&debounce, &verdict, i < strlen(movers) && movers[i] == 'm', (double)i,
                            delay);
        story[i] = "-AB"[1 + debounce.class];
    }
    assert_string_equal(story, classes);
}

static void the_first_verdict_counts_at_once_and_later_ones_after_the_delay(void **state)
{
    (void)state;
    expect_story(2, "ABBABBBB", "", "AAAAAABB");
    expect_story(0, "ABAB", "", "ABAB");
    expect_story(2, "aAAA", "", "---A");
}

static void doubt_changes_nothing(void **state)
{
    (void)state;
    expect_story(2, "Abbbbb", "", "AAAAAA");
    expect_story(2, "ABbbB", "", "AAAAB");
    expect_story(2, "ABaBBB", "", "AAAAAB");
}

static void darkness_is_unknown_at_once_and_odd_light_after_the_delay(void **state)
{
    (void)state;
    expect_story(2, "A#A#BBB", "", "A-A---B");
    expect_story(2, "A??A???a", "", "AAAAAA--");
}

static void a_mover_holds_the_class_but_not_for_ever(void **state)
{
    (void)state;
    expect_story(1, "ABB#BA", " mmmm", "AAAAAA");
    expect_story(2, "ABBBBBB", " mmmm", "AAAAAAB");
    expect_story(1, "ABBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBB", " mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm",
                 "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_verdict_counts_at_once_and_later_ones_after_the_delay),
        cmocka_unit_test(doubt_changes_nothing),
        cmocka_unit_test(darkness_is_unknown_at_once_and_odd_light_after_the_delay),
        cmocka_unit_test(a_mover_holds_the_class_but_not_for_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
