#include "analyzer/readings/counter.h"
#include "analyzer/readings/rate.h"
#include "support/measure.h"
#include "support/near.h"

// A meter of five digits that rises by at most 1 a minute.
struct meter {
    struct counter counter;
    double time;
};

static struct meter make_meter(void)
{
    const struct counter_limits limits = {
        .max_rate = 60, .noise = 0.5, .digit = 1, .capacity = 100000};
    return (struct meter){.counter = counter_make(limits)};
}

// Shows it a picture a minute, and returns the verdict on the last.
static enum counter_verdict show(struct meter *meter, double shown, int pictures)
{
    enum counter_verdict verdict = COUNTER_UNREAD;
    for (int i = 0; i < pictures; i++) {
        meter->time += 60;
        verdict = counter_feed(&meter->counter, (struct sighting){shown, NAN}, meter->time);
    }
    return verdict;
}

static void expect(struct meter *meter, double shown, int pictures, enum counter_verdict verdict,
                   double value)
{
    assert_int_equal(show(meter, shown, pictures), verdict);
    assert_near(meter->counter.memory.value, value, 1e-9);
}

static void stray_misreadings_neither_move_it_nor_block_it(void **state)
{
    (void)state;
    uint32_t seed = 1;
    struct meter meter = make_meter();
    double truth = 50000;
    show(&meter, truth, 3);
    for (int i = 0; i < 5000; i++) {
        const double before = meter.counter.memory.value;
        truth += random_between(&seed, 0, 10) / 10.0;
        if (random_between(&seed, 0, 9) == 0) {
            const double error = random_between(&seed, 2, 400) * (i % 2 ? 100 : -100);
            expect(&meter, truth + error, 1, error > 0 ? COUNTER_TOO_HIGH : COUNTER_TOO_LOW,
                   before);
        } else {
            expect(&meter, truth, 1, COUNTER_AGREES, truth);
        }
    }
}

static void noise_does_not_make_it_fall(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 100.3, 1);
    expect(&meter, 100, 100, COUNTER_AGREES, 100.3);
}

static void three_readings_put_a_wrong_first_one_right(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 700, 1);
    expect(&meter, 100, 2, COUNTER_TOO_LOW, 700);
    expect(&meter, 100, 1, COUNTER_CORRECTED, 100);
}

static void a_wrong_value_gains_little_from_pictures_that_are_read_with_its_help(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 700, 1);
    enum counter_verdict verdict = COUNTER_AGREES;
    int pictures = 0;
    while (verdict == COUNTER_AGREES && pictures < 2000) {
        const struct sighting sighting = {.alone = pictures < 100 ? NAN : 100, .expected = 700};
        pictures++;
        verdict = counter_feed(&meter.counter, sighting, meter.time + 60 * pictures);
    }
    assert_int_equal(pictures, 100 + 4 * 3 + 1);
    assert_near(meter.counter.memory.value, 100, 0);
}

static void a_lasting_misreading_yields_to_four_times_as_many_others(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 700, 10);
    expect(&meter, 100, 40, COUNTER_TOO_LOW, 700);
    expect(&meter, 100, 1, COUNTER_CORRECTED, 100);
}

static void a_leap_behind_a_cover_must_be_confirmed(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 100, 5);
    expect(&meter, NAN, 600, COUNTER_UNREAD, 100);
    expect(&meter, 400, 2, COUNTER_UNCONFIRMED, 100);
    expect(&meter, 400, 1, COUNTER_AGREES, 400);
}

static void the_readings_before_a_wrong_leap_do_not_defend_it(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 100, 1000);
    show(&meter, NAN, 600);
    expect(&meter, 400, 3, COUNTER_AGREES, 400);
    expect(&meter, 110, 3, COUNTER_CORRECTED, 110);
}

static void it_goes_on_past_all_nines(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 99999.5, 3);
    expect(&meter, 0.25, 1, COUNTER_AGREES, 100000.25);
    expect(&meter, 1, 1, COUNTER_AGREES, 100001);
}

static void a_told_value_is_matched_with_the_meter(void **state)
{
    (void)state;
    struct meter meter = make_meter();
    show(&meter, 700, 100);
    counter_tell(&meter.counter, 100, meter.time);
    expect(&meter, 100.5, 1, COUNTER_CORRECTED, 100.5);

    // A new meter carries on the old one's total.
    counter_tell(&meter.counter, 5000, meter.time);
    expect(&meter, 2, 2, COUNTER_UNCONFIRMED, 5000);
    expect(&meter, 2, 1, COUNTER_CORRECTED, 5000);
    expect(&meter, 3, 1, COUNTER_AGREES, 5001);
}

static void the_rate_is_that_of_the_last_span(void **state)
{
    (void)state;
    struct rate rate = {0};
    for (int second = 0; second < 1000; second++) {
        const struct rate_sample latest = {second, fmin(second, 500)};
        const double rise = rate_update(&rate, latest, 300);
        if (second < 30) {
            assert_true(isnan(rise));
        } else if (second <= 500) {
            assert_near(rise, 3600, 1e-6);
        } else if (second > 815) {
            assert_near(rise, 0, 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stray_misreadings_neither_move_it_nor_block_it),
        cmocka_unit_test(noise_does_not_make_it_fall),
        cmocka_unit_test(three_readings_put_a_wrong_first_one_right),
        cmocka_unit_test(a_wrong_value_gains_little_from_pictures_that_are_read_with_its_help),
        cmocka_unit_test(a_lasting_misreading_yields_to_four_times_as_many_others),
        cmocka_unit_test(a_leap_behind_a_cover_must_be_confirmed),
        cmocka_unit_test(the_readings_before_a_wrong_leap_do_not_defend_it),
        cmocka_unit_test(it_goes_on_past_all_nines),
        cmocka_unit_test(a_told_value_is_matched_with_the_meter),
        cmocka_unit_test(the_rate_is_that_of_the_last_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
