#include "support/playback.h"

#include <endian.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { WIDTH = 17, HEIGHT = 16, PIXELS = WIDTH * HEIGHT };

static void add_picture(struct feed *feed, char kind, int channels, int white)
{
    feed_print(feed, "P%c\n%d %d\n%d\n", kind, WIDTH, HEIGHT, white);
    for (int i = 0; i < PIXELS * channels; i++) {
        const int value = i * 77 % (white + 1);
        const uint8_t bytes[] = {value >> 8, value & 0xff};
        if (kind < '5') {
            feed_print(feed, i % 50 ? " %d" : " # 1 2 P\r\n%d", value);
        } else {
            feed_add(feed, bytes + (white < 256), 2 - (white < 256));
        }
    }
}

static void every_kind_and_depth_is_read_twice_over(void **state)
{
    static const int whites[] = {100, 255, 1023, 65535};
    struct feed *feed = *state;
    for (int variant = 0; variant < 32; variant++) {
        const char kind = "2356"[variant % 4];
        const int channels = variant % 2 ? 3 : 1;
        const int white = whites[variant / 4 % 4];
        feed_clear(feed);
        feed->trickle = variant < 16 ? 0 : 13;
        add_picture(feed, kind, channels, white);
        feed_print(feed, "\n");
        add_picture(feed, kind, channels, white);
        for (int frame = 0; frame < 2; frame++) {
            assert_int_equal(feed_read(feed), SOURCE_FRAME);
            for (int i = 0; i < PIXELS * channels; i++) {
                const int pixel = i / channels;
                assert_int_equal(feed_sample(feed, i % channels, pixel % WIDTH, pixel / WIDTH),
                                 i * 77 % (white + 1));
            }
        }
        assert_int_equal(feed->layout.white, white);
        assert_false(feed->layout.limited);
        assert_int_equal(feed_read(feed), SOURCE_END);
    }
}

static void headers_as_people_write_them_leave_the_first_pixel_alone(void **state)
{
    static const char *const headers[] = {
        "P5 17 16 255 ",          "P5\n# made by hand\n17 16\n# 8 bits\n255\n",
        "P5\r\n17 16\r\n255\r\n", "P5#\n17#\n\t16\n255#\n",
        "P5\r17 16\r255\r",       "P5\n17 16\n00255\n",
    };
    struct feed *feed = *state;
    for (size_t i = 0; i < 2 * COUNT_OF(headers); i++) {
        feed_clear(feed);
        feed->trickle = i % 2;
        feed_print(feed, "%s\n#", headers[i / 2]);
        feed_repeat(feed, 7, PIXELS - 2);
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
        assert_int_equal(feed_sample(feed, 0, 0, 0), '\n');
        assert_int_equal(feed_sample(feed, 0, 1, 0), '#');
        assert_int_equal(feed_read(feed), SOURCE_END);
    }
}

static void floats_come_upright_in_either_byte_order(void **state)
{
    struct feed *feed = *state;
    for (int variant = 0; variant < 4; variant++) {
        const int channels = variant & 1 ? 3 : 1;
        const bool big = variant & 2;
        feed_clear(feed);
        feed_print(feed, "P%c\n17 17\n%s\n", channels == 3 ? 'F' : 'f', big ? "1.0" : "-1.000000");
        for (int i = 0; i < 17 * 17 * channels; i++) {
            const float value = (float)i + 0.25F;
            uint32_t bits;
            memcpy(&bits, &value, sizeof bits);
            bits = big ? htobe32(bits) : htole32(bits);
            feed_add(feed, &bits, sizeof bits);
        }
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
        for (int y = 0; y < 17; y++) {
            const int last = ((16 - y) * 17 + 3) * channels + channels - 1;
            assert_true(feed_sample(feed, channels - 1, 3, y) == last + 0.25);
        }
    }
}

static void a_short_picture_is_not_measured(void **state)
{
    struct feed *feed = *state;
    feed_print(feed, "P5 17 16 255\n");
    feed_repeat(feed, 1, PIXELS - 1);
    assert_string_equal(feed_story(feed), "CX");

    add_picture(feed, '5', 1, 100);
    add_picture(feed, '5', 1, 10);
    assert_string_equal(feed_story(feed), "CFE");

    feed_clear(feed);
    feed_print(feed, "P2 17 16 255 1 2 3\n");
    assert_string_equal(feed_story(feed), "CX");
    add_picture(feed, '2', 1, 255);
    assert_string_equal(feed_story(feed), "CFE");
}

static void bad_headers_and_samples_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"P5 9000 16 255\n..", "9000 x 16"},   {"P5 16 -16 255\n..", "must give a width"},
        {"P5 16 16 0\n..", "from 1 to 65535"}, {"P6 16 16 65536\n..", "from 1 to 65535"},
        {"Pf 16 16 nan\n..", "a scale"},       {"P5 99999999999 16 255\n..", "must give a width"},
    };
    struct feed *feed = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        feed_clear(feed);
        feed_print(feed, "%s", cases[i][0]);
        assert_string_equal(feed_story(feed), "X");
        assert_true(feed_said(feed, cases[i][1]));
    }
    feed_clear(feed);
    feed_print(feed, "P2 16 16 9\n");
    for (int i = 0; i < 256; i++) {
        feed_print(feed, "%d ", i);
    }
    assert_int_equal(feed_read(feed), SOURCE_CORRUPT);
    assert_true(feed_said(feed, "sample 11 is not a whole number from 0 to 9"));

    feed_clear(feed);
    feed_print(feed, "P2 16 16 9\n1");
    feed_repeat(feed, ' ', 100000);
    assert_string_equal(feed_story(feed), "X");
    assert_true(feed_said(feed, "bytes apart"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(every_kind_and_depth_is_read_twice_over),
        FEED_TEST(headers_as_people_write_them_leave_the_first_pixel_alone),
        FEED_TEST(floats_come_upright_in_either_byte_order),
        FEED_TEST(a_short_picture_is_not_measured),
        FEED_TEST(bad_headers_and_samples_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
