#include "analyzer/rules/schedule.h"
#include "support/watch.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR }; // seconds

// In UTC: Monday 5 January 2026, and the Sundays on which that year's summer time starts and ends.
static const double MONDAY = 1767571200;
static const double SPRING = 1774742400;
static const double AUTUMN = 1792886400;

static void set_zone(const char *zone)
{
    setenv("TZ", zone, true);
    tzset();
}

static struct schedule parse(const char *text)
{
    struct schedule schedule = {.count = 1};
    struct error error;
    if (!schedule_parse_span(text, schedule.spans, &error)) {
        fail_msg("%s: %s", text, error.message);
    }
    return schedule;
}

// Spells whether the schedule holds at each step from a start.
static void expect_steps(const char *text, double start, double step, const char *expected)
{
    const struct schedule schedule = parse(text);
    char found[64] = "";
    for (size_t i = 0; expected[i]; i++) {
        found[i] = schedule_includes(&schedule, start + step * (double)i) ? '#' : '.';
    }
    assert_string_equal(found, expected);
}

static void days_are_named_listed_and_ranged(void **state)
{
    (void)state;
    set_zone("UTC0");
    expect_steps("Sun", MONDAY, DAY, "......#");
    expect_steps("mon-FRI", MONDAY + DAY - 1, DAY, "#####..");
    expect_steps(" Tuesday , Thurs - Fri ", MONDAY, DAY, ".#.##..");
    expect_steps("Fri-Mon", MONDAY, DAY, "#...###");
}

static void a_span_holds_its_start_and_not_its_end(void **state)
{
    (void)state;
    set_zone("UTC0");
    expect_steps("8:30-08:32", MONDAY + 8.5 * HOUR - 1, MINUTE, ".##.");
    expect_steps("8:30-08:32", MONDAY + 8.5 * HOUR, MINUTE, "##.");
    expect_steps("Mon 22:00-24:00", MONDAY + 21 * HOUR, HOUR, ".##.");
    expect_steps("Mon 22:00-00:00", MONDAY + 21 * HOUR, HOUR, ".##.");
}

static void a_night_belongs_to_the_day_on_which_it_starts(void **state)
{
    (void)state;
    set_zone("UTC0");
    expect_steps("Mon-Fri 22:00-06:00", MONDAY + 23 * HOUR, DAY, "#####..");
    expect_steps("Mon-Fri 22:00-06:00", MONDAY + 5 * HOUR, DAY, ".#####.");
    expect_steps("Sun 22:00-06:00", MONDAY + 5 * HOUR, DAY, "#......");
}

static void it_follows_the_local_clock_through_summer_time(void **state)
{
    (void)state;
    set_zone("CET-1CEST,M3.5.0,M10.5.0/3");
    expect_steps("22:00-06:00", MONDAY - 4 * HOUR, HOUR, ".########..");
    expect_steps("22:00-06:00", SPRING - 4 * HOUR, HOUR, ".#######...");
    expect_steps("22:00-06:00", AUTUMN - 5 * HOUR, HOUR, ".#########.");
}

static void a_bad_span_is_refused_with_its_cause(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {" ", "empty"},
        {"Mo", "\"Mo\" is none of"},
        {"Mondays", "\"Mondays\" is none of"},
        {"Mon-", "a day is missing"},
        {"Mon,,Tue", "a day is missing"},
        {"Mon Tue", "\"Tue\" is not a time"},
        {"22-06", "\"22\" is not a time"},
        {"10:00pm-6:00am", "\"10:00pm\" is not a time"},
        {"Mon 22:00", "no time at which it ends"},
        {"22:00-", "a time is missing"},
        {"22:60-23:00", "no time 22:60"},
        {"22:00-24:01", "no time 24:01"},
        {"24:00-06:00", "starts at 24:00"},
        {"08:00-8:00", "ends when it starts"},
        {"08:00-12:00, 13:00-17:00", "follows its end"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        assert_false(schedule_parse_span(cases[i][0], &(struct weekly_span){0}, &error));
        if (!strstr(error.message, cases[i][1])) {
            fail_msg("%s: %s", cases[i][0], error.message);
        }
    }
}

static void give_schedule(struct rule_settings *rule, const char *span)
{
    rule->during.count = 1;
    snprintf(rule->during.items[0], sizeof rule->during.items[0], "%s", span);
}

static enum state state_at(struct watch *watch, double unix_time, double level)
{
    watch->report.unix_time = unix_time;
    watch->values[WATCH_LEVEL] = level;
    WATCH(watch, 1, 0);
    return watch_state(watch, "rule");
}

static void a_rule_is_off_outside_its_schedule(void **state)
{
    struct watch *watch = *state;
    set_zone("UTC0");
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    rule->above.number = 5;
    rule->on_delay = 1.5;
    rule->off_delay = 100;
    give_schedule(rule, "Mon");
    watch_open(watch);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(state_at(watch, MONDAY - 1, 9), STATE_OFF);
    }
    assert_int_equal(state_at(watch, MONDAY, 9), STATE_OFF); // its delay starts only now
    assert_int_equal(state_at(watch, MONDAY, 9), STATE_ON);
    assert_int_equal(state_at(watch, MONDAY + DAY, 9), STATE_OFF);
    assert_int_equal(state_at(watch, MONDAY + DAY, NAN), STATE_OFF);
    assert_int_equal(state_at(watch, NAN, 9), STATE_UNKNOWN);
}

static void a_rule_may_be_only_a_schedule(void **state)
{
    struct watch *watch = *state;
    set_zone("UTC0");
    struct rule_settings *rule = watch_add_rule(watch, "rule");
    rule->value[0] = '\0';
    struct option_problem problem;
    assert_false(rule_option.table->check(rule, &problem));
    give_schedule(rule, "Mon 25:00-26:00");
    assert_false(rule_option.table->check(rule, &problem));
    assert_string_equal(problem.key, "during.[0]");
    give_schedule(rule, "Mon");
    assert_true(rule_option.table->check(rule, &problem));
    watch_open(watch);
    assert_int_equal(state_at(watch, MONDAY - 1, 0), STATE_OFF);
    assert_int_equal(state_at(watch, MONDAY, 0), STATE_ON);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(days_are_named_listed_and_ranged),
        cmocka_unit_test(a_span_holds_its_start_and_not_its_end),
        cmocka_unit_test(a_night_belongs_to_the_day_on_which_it_starts),
        cmocka_unit_test(it_follows_the_local_clock_through_summer_time),
        cmocka_unit_test(a_bad_span_is_refused_with_its_cause),
        WATCH_TEST(a_rule_is_off_outside_its_schedule),
        WATCH_TEST(a_rule_may_be_only_a_schedule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
