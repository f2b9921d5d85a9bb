#include "base/url.h"

#include "base/error.h"
#include "base/secrets.h"
#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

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
        {"rtsp://me:secret", "rtsp://*"},
        {"rtsp:/me:secret@camera/a", "rtsp:/me:*"},
        {"me:secret@camera", "me:*"},
        {"cret@camera/a", "*"},
        {"camera/shot?p=secret", "camera/shot?*"},
        {"clips/a=b@c?.mp4", "clips/a=b@c?.mp4"},
        {"icon@2x.png", "icon@2x.png"},
        {"year=2024/12:00.mp4", "year=2024/12:00.mp4"},
        {"/dev/v4l/by-path/soc:usb@1-video", "/dev/v4l/by-path/soc:usb@1-video"},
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

static void a_login_stays_with_its_host(void **state)
{
    (void)state;
    assert_true(url_may_share_login("http://me:pw@camera/a", "https://CAMERA:8443/b"));
    assert_true(url_may_share_login("rtsp://[::1]:554/a", "rtsp://[::1]/b"));
    assert_false(url_may_share_login("rtsp://[::1]/a", "rtsp://[::2]/a"));
    assert_false(url_may_share_login("https://camera/a", "http://camera/a"));
    assert_false(url_may_share_login("http://camera/a", "http://camera.example/a"));
    assert_false(url_may_share_login("http://camera/a", "http://camera:80@other/a"));
    assert_false(url_may_share_login("http://camera/a", "http://other/@camera"));

    char url[64];
    assert_true(url_with_login_of("http://camera/b", "http://me:p%40w@camera/a", url, sizeof url));
    assert_string_equal(url, "http://me:p%40w@camera/b");
}

static const char *pick(unsigned *seed, const char *const *words, size_t count)
{
    return words[rand_r(seed) % count];
}

// The password's letters are all Q, which nothing else here has.
static void spell_address(unsigned *seed, char *address, size_t size)
{
    static const char *const starts[] = {
        "rtsp://", "RTSP://",  "Https://", "rtsp:/",   "http:",   "rtsp//",   "rtsp:///",  "//",
        "",        " rtsp://", "rtsp ://", "rtsp: //", "rstp://", "<http://", "rtsp:\\\\", "ftp:/",
    };
    static const char *const users[] = {"admin", "", "me@home", "a b", "1"};
    static const char *const hosts[] = {"camera", "10.0.0.1:554", "[::1]", "camera.lan:80"};
    static const char *const parameters[] = {
        "/shot?u=me&p=", "/user=me_password=", "/a;pwd=", "?token="};
    static const char *const marks[] = {"", "", "@", "/", "?", "#", ":", " ", "%", "=", "&", "://"};
    char password[64];
    struct text text = text_over(password, sizeof password);
    for (int count = 1 + rand_r(seed) % 4; count > 0; count--) {
        text_printf(&text, "%sQ", pick(seed, marks, COUNT_OF(marks)));
    }
    const char *start = pick(seed, starts, COUNT_OF(starts));
    const char *host = pick(seed, hosts, COUNT_OF(hosts));
    if (rand_r(seed) % 2) {
        snprintf(address, size, "%s%s:%s@%s/a", start, pick(seed, users, COUNT_OF(users)), password,
                 host);
    } else {
        snprintf(address, size, "%s%s%s%s", start, host,
                 pick(seed, parameters, COUNT_OF(parameters)), password);
    }
}

static void assert_concealed(const char *address, const char *shown)
{
    if (strchr(shown, 'Q')) {
        fail_msg("\"%s\" is shown as \"%s\"", address, shown);
    }
}

static void no_spelling_shows_the_password(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 1500; round++) {
        char address[128];
        char shown[160];
        spell_address(&seed, address, sizeof address);
        url_public(address, shown, sizeof shown);
        assert_concealed(address, shown);

        // The configuration puts its own folder before what it takes for a file.
        char path[160];
        snprintf(path, sizeof path, "/etc/camstat/%s", address);
        url_public(path, shown, sizeof shown);
        assert_concealed(path, shown);

        secrets_note(address);
        struct error error;
        const int cut = (int)(rand_r(&seed) % strlen(address));
        error_set(&error, EX_USAGE, "\"%s\", \"%.*s\"", address, cut, address);
        assert_concealed(address, error.message);
    }
}

static void the_rest_of_a_message_stays(void **state)
{
    (void)state;
    secrets_note("rtsp://me:secret@camera/a");
    secrets_note("rtsp:/me:secret@camera/a");
    char message[64] = "rtsp://me:secret@camera/a: start with rtsp://";
    secrets_conceal(message, sizeof message);
    assert_string_equal(message, "rtsp://camera/a: start with rtsp://");

    char full[] = "rtsp://me:s!";
    secrets_conceal(full, sizeof full);
    assert_string_equal(full, "rtsp://camer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_part_that_may_hold_a_password_is_shown),
        cmocka_unit_test(a_login_is_escaped_and_replaces_the_old_one),
        cmocka_unit_test(a_login_stays_with_its_host),
        cmocka_unit_test(the_rest_of_a_message_stays),
        cmocka_unit_test(no_spelling_shows_the_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
