#include "support/near.h"
#include "support/watch.h"

#include <math.h>
#include <string.h>

// Gives the rule's value one digit a second, or null for a dash, and spells the state after each.
static void expect_story(struct watch *watch, const char *levels, const char *states)
{
    char story[64] = "";
    for (size_t i = 0; levels[i]; i++) {
        watch->values[WATCH_LEVEL] = levels[i] == '-' ? NAN : (double)(levels[i] - '0');
        WATCH(watch, 1, 0);
        story[i] = "-01"[1 + watch_state(watch, "rule")];
    }
    assert_string_equal(story, states);
}

static void thresholds_are_strict_and_release_at_their_level(void **state)
{
    struct watch *watch = *state;
    watch->health.common.enabled = false;
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    rule->above.number = 5;
    watch_open(watch);
    assert_int_equal(watch->schema->value_count, WATCH_STATES + 1);
    expect_story(watch, "4565-6", "0010-1");

    rule->release = 3;
    watch_open(watch);
    expect_story(watch, "4654-434", "0111-100");

    rule->above.number = NAN;
    rule->below.number = 2;
    watch_open(watch);
    expect_story(watch, "321232", "001100");
}

static void delays_need_an_unbroken_run(void **state)
{
    struct watch *watch = *state;
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    rule->above.number = 5;
    rule->on_delay = 2;
    rule->off_delay = 3;
    watch_open(watch);
    expect_story(watch, "099099900090000", "000000111111110");

    analyzers_interrupt(watch->analyzers);
    expect_story(watch, "999", "--1");
}

static void night_and_a_cover_are_never_empty(void **state)
{
    struct watch *watch = *state;
    watch_add_rule(watch, "empty")->below.number = 5;
    struct rule_settings *lamp = watch_add_rule(watch, "lamp");
    lamp->below.number = 5;
    lamp->needs_light = false;
    watch_open(watch);

    const struct staging blind[] = {{.dimming = 0.97}, {.cover = 1}};
    for (size_t i = 0; i < COUNT_OF(blind); i++) {
        watch->values[WATCH_LEVEL] = 9;
        WATCH(watch, 11.25, 0); // so that the fault begins between two looks
        assert_int_equal(watch_state(watch, "empty"), STATE_OFF);
        watch->values[WATCH_LEVEL] = 0;
        watch_for(watch, 6.75, blind[i]);
        assert_false(watch->raised & 1U << FAULT_COUNT);
        assert_int_equal(watch_state(watch, "empty"), STATE_UNKNOWN);
        assert_int_equal(watch_state(watch, "lamp"), STATE_ON);
    }
}

static void a_reload_keeps_states_and_running_delays(void **state)
{
    struct watch *watch = *state;
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    rule->above.number = 5;
    rule->on_delay = 3;
    watch_open(watch);
    expect_story(watch, "099", "000");
    watch_reload(watch);
    expect_story(watch, "99", "01");

    snprintf(rule->value, sizeof rule->value, "health.highlight");
    watch->values[HEALTH_HIGHLIGHT] = 9;
    watch_reload(watch);
    expect_story(watch, "9", "-");
}

static void expect_totals(const struct watch *watch, int count, double seconds)
{
    assert_near(watch->values[schema_find(watch->schema, "totals.rule.count")], count, 0);
    assert_near(watch->values[schema_find(watch->schema, "totals.rule.seconds")], seconds, 1e-6);
}

static void totals_count_activations_and_watched_time(void **state)
{
    struct watch *watch = *state;
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    rule->above.number = 5;
    rule->totals = true;
    watch_open(watch);
    expect_story(watch, "099090", "011010");
    expect_totals(watch, 2, 3);
    expect_story(watch, "9--90", "1--10");
    expect_totals(watch, 3, 5);

    expect_story(watch, "9", "1");
    watch_reload(watch);
    expect_story(watch, "9", "1");
    expect_totals(watch, 4, 6.75);

    analyzers_interrupt(watch->analyzers);
    watch->report.time += 100;
    expect_story(watch, "90", "10");
    expect_totals(watch, 4, 7.75);
}

static double *kept(const struct watch *watch, const char *path)
{
    return &watch->tally->values[schema_find(watch->schema, path)];
}

static void expect_events(struct watch *watch, const char *events)
{
    assert_string_equal(watch->events, events);
    watch->events[0] = '\0';
}

#define RULE_ON "\"state\":\"rule\",\"value\":1,\"reading\":9 alarm\n"
#define RULE_OFF "\"state\":\"rule\",\"value\":0,\"reading\":0\n"
#define RULE_UNKNOWN "\"state\":\"rule\",\"value\":null,\"reading\":null\n"

static struct watch *with_slow_rule(void **state)
{
    struct watch *watch = *state;
    watch->health.common.enabled = false;
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    rule->above.number = 5;
    rule->on_delay = 2;
    rule->totals = true;
    watch_open(watch);
    return watch;
}

static void each_change_is_an_event_and_a_reload_is_none(void **state)
{
    struct watch *watch = with_slow_rule(state);
    expect_story(watch, "0999", "0001");
    expect_events(watch, RULE_OFF RULE_ON);
    watch_reload(watch);
    expect_story(watch, "9", "1");
    expect_events(watch, "");

    analyzers_interrupt(watch->analyzers);
    analyzers_interrupt(watch->analyzers);
    expect_events(watch, RULE_UNKNOWN);
    expect_story(watch, "90", "10");
    expect_events(watch, RULE_ON RULE_OFF);
    assert_near(*kept(watch, "totals.rule.count"), 1, 0);
}

static void a_rule_that_was_on_before_a_restart_just_goes_on(void **state)
{
    struct watch *watch = with_slow_rule(state);
    *kept(watch, "states.rule") = STATE_ON;
    *kept(watch, "totals.rule.count") = 7;
    *kept(watch, "totals.rule.seconds") = 100;
    expect_story(watch, "-9", "-1");
    expect_events(watch, "");
    expect_totals(watch, 7, 100.75);
    expect_story(watch, "0999", "0001");
    expect_events(watch, RULE_OFF RULE_ON);
    assert_near(*kept(watch, "totals.rule.count"), 8, 0);

    // If it has turned off meanwhile, that is news.
    watch_open(watch);
    *kept(watch, "states.rule") = STATE_ON;
    expect_story(watch, "09", "00");
    expect_events(watch, RULE_OFF);
    assert_near(*kept(watch, "states.rule"), STATE_OFF, 0);
}

static void an_alarm_that_lapsed_before_a_restart_is_raised_again(void **state)
{
    struct watch *watch = with_slow_rule(state);
    expect_story(watch, "999-", "--1-");
    expect_events(watch, RULE_ON RULE_UNKNOWN);
    watch_reload(watch);
    const double stored = *kept(watch, "states.rule");

    watch_open(watch);
    *kept(watch, "states.rule") = stored;
    expect_story(watch, "9", "1");
    expect_events(watch, RULE_ON);
    assert_near(*kept(watch, "totals.rule.count"), 0, 0);
}

static void a_running_total_follows_the_clock_and_can_be_reset(void **state)
{
    struct watch *watch = with_slow_rule(state);
    expect_story(watch, "999", "--1");
    assert_true(watch->tally->running[schema_find(watch->schema, "totals.rule.seconds")]);
    const double watched = watch->tally->watched;
    for (int i = 0; i < watch->tally->count; i++) {
        watch->tally->values[watch->tally->indexes[i]] = 0;
    }
    expect_story(watch, "99", "11");
    expect_totals(watch, 0, 2);
    assert_near(watch->tally->watched, watched + 2, 1e-9);

    // The time without a camera is not watched.
    analyzers_interrupt(watch->analyzers);
    assert_false(watch->tally->running[schema_find(watch->schema, "totals.rule.seconds")]);
    watch->report.time += 100;
    expect_story(watch, "9", "1");
    expect_totals(watch, 0, 2.75);
    assert_near(watch->tally->watched, watched + 2.75, 1e-9);
}

static void expect_refusal(const struct watch *watch, bool accepted, const char *key,
                           const char *words)
{
    assert_false(accepted);
    assert_string_equal(watch->problem.key, key);
    assert_non_null(strstr(watch->problem.message, words));
}

static void bad_names_and_values_are_refused(void **state)
{
    struct watch *watch = *state;
    watch_add_rule(watch, "one");
    struct rule_settings *rule = watch_add_rule(watch, "one");
    expect_refusal(watch, watch_describe(watch), "rules.[1].name", "two rules");
    snprintf(rule->name, sizeof rule->name, "dark");
    expect_refusal(watch, watch_describe(watch), "rules.[1].name", "health state");
    snprintf(rule->name, sizeof rule->name, "two");
    snprintf(rule->value, sizeof rule->value, "health.sharpnes");
    expect_refusal(watch, watch_describe(watch), "rules.[1].value", "\"health.sharpness\"");
    snprintf(rule->value, sizeof rule->value, "states.dark");
    expect_refusal(watch, watch_describe(watch), "rules.[1].value", "no value");
}

static void bad_levels_are_refused(void **state)
{
    struct watch *watch = *state;
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    const struct option_table *table = rule_option.table;
    expect_refusal(watch, table->check(rule, &watch->problem), "name", "`above` or `below`");
    rule->above.number = rule->below.number = 1;
    expect_refusal(watch, table->check(rule, &watch->problem), "below", "both");
    rule->below.number = NAN;
    rule->release = 2;
    expect_refusal(watch, table->check(rule, &watch->problem), "release", "at most");
    rule->above.number = NAN;
    rule->below.number = 3;
    expect_refusal(watch, table->check(rule, &watch->problem), "release", "at least");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WATCH_TEST(thresholds_are_strict_and_release_at_their_level),
        WATCH_TEST(delays_need_an_unbroken_run),
        WATCH_TEST(night_and_a_cover_are_never_empty),
        WATCH_TEST(a_reload_keeps_states_and_running_delays),
        WATCH_TEST(totals_count_activations_and_watched_time),
        WATCH_TEST(each_change_is_an_event_and_a_reload_is_none),
        WATCH_TEST(a_rule_that_was_on_before_a_restart_just_goes_on),
        WATCH_TEST(an_alarm_that_lapsed_before_a_restart_is_raised_again),
        WATCH_TEST(a_running_total_follows_the_clock_and_can_be_reset),
        WATCH_TEST(bad_names_and_values_are_refused),
        WATCH_TEST(bad_levels_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
