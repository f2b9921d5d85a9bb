// Why a state is unknown.
#include "support/watch.h"

#include <math.h>

// "" if there is none.
static const char *reason_of(const struct watch *watch, const char *state)
{
    const char *reason = watch->report.reasons[schema_find_state(watch->schema, state)];
    return reason ? reason : "";
}

static void a_fault_is_the_reason_for_all_that_it_hides(void **state)
{
    struct watch *watch = *state;
    watch_add_rule(watch, "empty")->below.number = 5;
    struct rule_settings *follower = watch_add_rule(watch, "follower");
    follower->value[0] = '\0';
    follower->all = (struct state_names){1, {"empty"}};
    watch_open(watch);

    WATCH(watch, 1, 0);
    assert_string_equal(reason_of(watch, "moved"), "the scene is still being learned");
    WATCH(watch, 11, 0);
    assert_string_equal(reason_of(watch, "moved"), "");

    WATCH(watch, 7, .dimming = 0.97);
    assert_string_equal(reason_of(watch, "moved"), "it is too dark");
    assert_string_equal(reason_of(watch, "follower"), "it is too dark");
    WATCH(watch, 12, 0);
    assert_string_equal(reason_of(watch, "follower"), "");
    WATCH(watch, 7, .cover = 1);
    assert_string_equal(reason_of(watch, "empty"), "the lens is covered");
}

static void a_rule_tells_a_missing_value_from_its_delay(void **state)
{
    struct watch *watch = *state;
    watch->health.common.enabled = false;
    struct rule_settings *rule = watch_add_rule(watch, "full");
    rule->above.number = 5;
    rule->on_delay = 3;
    watch_open(watch);

    watch->values[WATCH_LEVEL] = NAN;
    WATCH(watch, 1, 0);
    assert_string_equal(reason_of(watch, "full"), "the value that it watches is unknown");
    watch->values[WATCH_LEVEL] = 9;
    WATCH(watch, 1, 0);
    assert_string_equal(reason_of(watch, "full"),
                        "its condition holds, but not yet for as long as its delay");
    WATCH(watch, 3, 0);
    assert_string_equal(reason_of(watch, "full"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WATCH_TEST(a_fault_is_the_reason_for_all_that_it_hides),
        WATCH_TEST(a_rule_tells_a_missing_value_from_its_delay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
