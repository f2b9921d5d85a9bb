#include "report/window.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static const struct schema schema = {.value_count = 2};
static struct arena arena;
static struct window window;

static int start_at_100(void **state)
{
    (void)state;
    const bool made = window_init(&window, &schema, 1, &arena);
    window_restart(&window, 100);
    return !made;
}

static int free_window(void **state)
{
    (void)state;
    arena_free(&arena);
    return 0;
}

static void add(double now, double first, double second, bool second_is_fresh)
{
    const struct report report = {
        .values = (double[]){first, second},
        .fresh = (bool[]){true, second_is_fresh},
    };
    window_add(&window, &report, now);
}

static void a_value_counts_only_where_it_was_measured(void **state)
{
    (void)state;
    struct summary summary;
    add(100.1, 1, 10, true);
    add(100.2, 2, 10, false);
    add(100.3, NAN, 40, true);
    add(100.4, 6, 40, false);
    assert_true(window_close(&window, 101, &summary));
    assert_int_equal(summary.frames, 4);
    assert_true(summary.mean[0] == 3 && summary.min[0] == 1 && summary.max[0] == 6);
    assert_true(summary.mean[1] == 25 && summary.min[1] == 10 && summary.max[1] == 40);

    assert_true(summary.last[0] == 6);

    add(101.5, 0.1, 40, false);
    add(101.6, 0.1, 40, false);
    add(101.7, 0.1, 40, false);
    assert_true(window_close(&window, 102, &summary));
    assert_true(summary.mean[0] == 0.1 && summary.min[0] == 0.1 && summary.max[0] == 0.1);
    assert_true(isnan(summary.mean[1]) && isnan(summary.min[1]) && isnan(summary.max[1]));
}

static void lateness_does_not_add_up(void **state)
{
    (void)state;
    struct summary summary;
    for (int i = 1; i <= 1000; i++) {
        add(99.5 + i, 0, 0, true);
        assert_true(window_deadline(&window) == 100 + i);
        assert_true(window_close(&window, 100.25 + i, &summary));
        assert_true(summary.window == (i == 1 ? 1.25 : 1));
    }
}

static void an_idle_window_has_no_deadline_and_keeps_its_drops(void **state)
{
    (void)state;
    struct summary summary;
    window.dropped = 3;
    assert_true(window_deadline(&window) == INFINITY);
    assert_false(window_close(&window, 101, &summary));

    add(160.5, 0, 0, true);
    assert_true(window_deadline(&window) == 161);
    assert_true(window_close(&window, 161, &summary));
    assert_true(summary.window == 1);
    assert_int_equal(summary.dropped, 3);
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, start_at_100, free_window)
    const struct CMUnitTest tests[] = {
        TEST(a_value_counts_only_where_it_was_measured),
        TEST(lateness_does_not_add_up),
        TEST(an_idle_window_has_no_deadline_and_keeps_its_drops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
