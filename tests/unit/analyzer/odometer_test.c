#include "analyzer/readings/odometer.h"
#include "support/measure.h"
#include "support/near.h"

// Each letter is a part: w for a wheel, and d for a dial. A negative place hides its part.
static struct odometer see(const char *parts, const int *places)
{
    struct odometer odometer = {0};
    for (int i = 0; parts[i]; i++) {
        struct chances chances = {0};
        if (places[i] < 0) {
            chances.nothing = 1;
        } else {
            chances.places[places[i]] = 1;
        }
        odometer_add(&odometer, &chances, parts[i] == 'w');
    }
    odometer_finish(&odometer);
    return odometer;
}

static double read_alone(const char *parts, const int *places)
{
    const struct odometer odometer = see(parts, places);
    return odometer_read(&odometer).position;
}

// Four dials, of which all but the fastest are seen up to `play` places from where they are.
static double read_loose_dials(int position, int play, uint32_t *seed)
{
    int places[4] = {[3] = wrap_place(position)};
    for (int dial = 2; dial >= 0; dial--) {
        position /= 10;
        places[dial] = wrap_place(position + random_between(seed, -play, play));
    }
    return read_alone("dddd", places);
}

static void dials_that_are_a_little_off_never_make_it_one_off(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (int position = 0; position < 100000; position += 97) {
        assert_near(read_loose_dials(position, 2, &seed), position, 0);
        const double rough = read_loose_dials(position, 4, &seed);
        assert_true(isnan(rough) || rough == position);
    }
}

static void wheels_that_turn_over_together_follow_the_last(void **state)
{
    (void)state;
    assert_near(read_alone("www", (int[]){40, 99, 98}), 3998, 0);
    assert_near(read_alone("www", (int[]){39, 99, 1}), 4001, 0);
    assert_near(read_alone("www", (int[]){99, 99, 1}), 1, 0);
}

static void a_wheel_may_follow_a_dial_steadily_or_late_or_only_as_it_carries(void **state)
{
    (void)state;
    assert_near(read_alone("wd", (int[]){87, 75}), 875, 0);
    assert_near(read_alone("wd", (int[]){85, 85}), 885, 0);
    assert_near(read_alone("wd", (int[]){80, 55}), 855, 0);
    assert_near(read_alone("wd", (int[]){84, 95}), 895, 0);
}

static void parts_that_do_not_fit_give_no_position(void **state)
{
    (void)state;
    assert_true(isnan(read_alone("ww", (int[]){35, 50})));
}

static void a_hidden_wheel_is_known_only_from_what_the_counter_can_reach(void **state)
{
    (void)state;
    const struct odometer odometer = see("www", (int[]){-1, 20, 55});
    assert_true(isnan(odometer_read(&odometer).position));
    assert_near(odometer_read_between(&odometer, 7200, 7300).position, 7255, 0);
    assert_near(odometer_read_between(&odometer, 9900, 10300).position, 10255, 0);
    assert_true(isnan(odometer_read_between(&odometer, 7200, 8300).position));

    const struct odometer blind = see("www", (int[]){70, 20, -1});
    assert_true(isnan(odometer_read_between(&blind, 7250, 7252).position));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dials_that_are_a_little_off_never_make_it_one_off),
        cmocka_unit_test(wheels_that_turn_over_together_follow_the_last),
        cmocka_unit_test(a_wheel_may_follow_a_dial_steadily_or_late_or_only_as_it_carries),
        cmocka_unit_test(parts_that_do_not_fit_give_no_position),
        cmocka_unit_test(a_hidden_wheel_is_known_only_from_what_the_counter_can_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
