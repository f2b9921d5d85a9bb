#include "base/url.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void no_part_that_may_hold_a_password_is_shown(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"rtsp://camera:554/a/b", "rtsp://camera:554/a/b"},
        {"rtsp://me:se@cret@camera/a", "rtsp://camera/a"},
        {"http://[::1]/shot.cgi?user=me&pwd=secret", "http://[::1]/shot.cgi"},
        {"rtsp://camera/user=me&password=secret", "rtsp://camera/user"},
        {"rtsp://me:se/cret@camera/a", "rtsp://*"},
        {"http://camera/a?pwd=se@cret", "http://*"},
        {"clips/a=b@c?.mp4", "clips/a=b@c?.mp4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char shown[64];
        url_public(cases[i][0], shown, sizeof shown);
        assert_string_equal(shown, cases[i][1]);
    }
}

static void a_login_is_escaped_and_replaces_the_old_one(void **state)
{
    (void)state;
    char url[64];
    assert_true(url_with_login("rtsp://old:one@camera/a", "m@e", "a/b%c+d é!", url, sizeof url));
    assert_string_equal(url, "rtsp://m%40e:a%2Fb%25c%2Bd%20%C3%A9!@camera/a");
    assert_false(url_with_login("rtsp://camera/a", "me", "secret", url, 20));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_part_that_may_hold_a_password_is_shown),
        cmocka_unit_test(a_login_is_escaped_and_replaces_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
