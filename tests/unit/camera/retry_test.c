#include "camera/retry.h"
#include "support/near.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static int tries_within(enum retry_pace pace, double seconds)
{
    struct retry retry = {0};
    int tries = 0;
    for (; retry.at < seconds; tries++) {
        retry_put_off(&retry, pace, retry.at, false);
    }
    return tries;
}

static void a_refused_login_stays_under_a_cameras_limit(void **state)
{
    (void)state;
    assert_int_equal(tries_within(RETRY_LOGIN, 30 * 60), 3);
    assert_in_range(tries_within(RETRY_LOGIN, 24 * 3600), 48, 52);
}

static void an_absent_camera_is_looked_for_often(void **state)
{
    (void)state;
    assert_in_range(tries_within(RETRY_DEVICE, 600), 300, 306);
    assert_in_range(tries_within(RETRY_CONNECTION, 600), 60, 64);
}

static void the_delay_starts_again_after_a_frame_or_another_cause(void **state)
{
    (void)state;
    struct retry retry = {0};
    retry_put_off(&retry, RETRY_LOGIN, 0, false);
    retry_put_off(&retry, RETRY_CONNECTION, 100, false);
    assert_near(retry.at, 101, 0);
    retry_put_off(&retry, RETRY_CONNECTION, 101, false);
    assert_near(retry.at, 103, 0);
    retry_put_off(&retry, RETRY_CONNECTION, 103, true);
    assert_near(retry.at, 104, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_login_stays_under_a_cameras_limit),
        cmocka_unit_test(an_absent_camera_is_looked_for_often),
        cmocka_unit_test(the_delay_starts_again_after_a_frame_or_another_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
