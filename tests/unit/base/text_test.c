#include "base/text.h"
#include "support/measure.h"

#include <math.h>

static void numbers_are_json(void **state)
{
    (void)state;
    char buffer[128];
    struct text text = text_over(buffer, sizeof buffer);
    const double values[] = {0x1p53 - 1, -0.0, 0.25, 1e300, NAN, -INFINITY};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        text_json_number(&text, values[i]);
        text_add(&text, " ");
    }
    assert_string_equal(buffer, "9007199254740991 0 0.25 1e+300 null null ");
}

static void short_numbers_are_as_printf_has_them(void **state)
{
    (void)state;
    char buffer[64], expected[64];
    for (int64_t size = 1; size < 10000000000000; size += size / 100 + 1) {
        for (int divisor = -10000000; divisor * (int64_t)divisor > 100; divisor /= -10) {
            struct text text = text_over(buffer, sizeof buffer);
            text_json_number(&text, (double)size / divisor);
            snprintf(expected, sizeof expected, "%.12g", (double)size / divisor);
            assert_string_equal(buffer, expected);
        }
    }
}

static void strings_stay_text(void **state)
{
    (void)state;
    char buffer[128];
    struct text text = text_over(buffer, sizeof buffer);
    // Then an overlong form, a surrogate, and a character cut short.
    text_json_string(&text, "\"\\\n\xc3\xa9\xf0\x9f\x93\xb7 \xc0\xaf \xed\xa0\x80 \xe2\x82");
    assert_string_equal(buffer, "\"\\\"\\\\\\u000a\xc3\xa9\xf0\x9f\x93\xb7 \ufffd\ufffd "
                                "\ufffd\ufffd\ufffd \ufffd\ufffd\"");
}

static void a_full_buffer_cuts_and_says_so(void **state)
{
    (void)state;
    char buffer[6];
    struct text text = text_over(buffer, sizeof buffer);
    text_add(&text, "abcde");
    assert_false(text.overflowed);
    text_printf(&text, "%d", 1);
    assert_true(text.overflowed);
    assert_string_equal(buffer, "abcde");
}

static void a_drain_loses_nothing(void **state)
{
    (void)state;
    char buffer[6];
    char drained[32] = "";
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = fmemopen(drained, sizeof drained, "w");
    text_add(&text, "abc");
    text_printf(&text, "%d", 1234);
    text_add(&text, "defghijk");
    text_add(&text, "l");
    text_flush(&text);
    fclose(text.drain);
    assert_false(text.overflowed);
    assert_string_equal(drained, "abc1234defghijkl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_json),
        cmocka_unit_test(short_numbers_are_as_printf_has_them),
        cmocka_unit_test(strings_stay_text),
        cmocka_unit_test(a_full_buffer_cuts_and_says_so),
        cmocka_unit_test(a_drain_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
