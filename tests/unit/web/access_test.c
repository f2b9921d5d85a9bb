#include "web/access.h"

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void only_loopback_names_pass_as_hosts(void **state)
{
    (void)state;
    const char *const own[] = {"localhost", "LocalHost:9464", "127.0.0.1", "127.8.9.10:80",
                               "[::1]",     "[::1]:9464",     "localhost:"};
    const char *const foreign[] = {
        "",
        "camera.example",
        "localhost.example",
        "127.0.0.1.example:9464",
        "localhost:80@example",
        "localhost:80.example",
        "192.0.2.1",
        "0.0.0.0",
        "[::]",
        "[::1",
        "[::1]example",
        "[",
        "::1",
        "a-name-that-is-longer-than-any-numeric-address.localhost.example"};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        assert_true(http_host_is_loopback(own[i]));
    }
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        assert_false(http_host_is_loopback(foreign[i]));
    }
}

static void addresses_are_numeric(void **state)
{
    (void)state;
    union http_address address;
    assert_true(http_address_parse("::", 9464, &address));
    assert_false(http_address_is_loopback(&address));
    assert_int_equal(ntohs(address.v6.sin6_port), 9464);
    assert_true(http_address_parse("localhost", 80, &address));
    assert_true(http_address_is_loopback(&address));
    assert_false(http_address_parse("", 80, &address));
    assert_false(http_address_parse("127.0.0.1:80", 80, &address));
    assert_false(http_address_parse("camera.example", 80, &address));
}

static void only_the_whole_password_matches(void **state)
{
    (void)state;
    assert_true(http_password_matches("sésame", "sésame"));
    const char *const guesses[] = {"", "sésam", "sésamE", "sésame ", "sésamesésame"};
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        assert_false(http_password_matches("sésame", guesses[i]));
    }
}

static void only_one_whole_site_is_an_origin(void **state)
{
    (void)state;
    const char *const origins[] = {"http://homeassistant.local:8123", "https://Ha-1.example",
                                   "http://192.0.2.1:80/"};
    const char *const others[] = {"",
                                  "*",
                                  "http:",
                                  "http://",
                                  "http://*.example",
                                  "hass.local:8123",
                                  "ftp://hass",
                                  "http://hass:",
                                  "http://hass:*",
                                  "http://hass/lovelace",
                                  "http://a http://b",
                                  "http://a; script-src *",
                                  "http://a\r\nSet-Cookie: b",
                                  "http://me@hass",
                                  "'self'"};
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        assert_true(http_is_origin(origins[i]));
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_false(http_is_origin(others[i]));
    }
}

static void behind_a_proxy_only_the_token_shows_the_own_page(void **state)
{
    (void)state;
    struct http_provenance request = {.origin = "http://porch.lan", .host = "localhost"};
    assert_false(http_is_own_page(&request, "secret"));
    request.token = "";
    assert_false(http_is_own_page(&request, "secret"));
    assert_false(http_is_own_page(&request, ""));
    request.token = "secret";
    assert_false(http_is_own_page(&request, "other"));
    assert_true(http_is_own_page(&request, "secret"));
    request.site = "same-site";
    assert_false(http_is_own_page(&request, "secret"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_loopback_names_pass_as_hosts),
        cmocka_unit_test(addresses_are_numeric),
        cmocka_unit_test(only_the_whole_password_matches),
        cmocka_unit_test(only_one_whole_site_is_an_origin),
        cmocka_unit_test(behind_a_proxy_only_the_token_shows_the_own_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
