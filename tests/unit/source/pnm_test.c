#include "support/playback.h"

#include <endian.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { WIDTH = 17, HEIGHT = 16, PIXELS = WIDTH * HEIGHT };

static void add_picture(struct playback *playback, char kind, int channels, int white)
{
    playback_print(playback, "P%c\n%d %d\n%d\n", kind, WIDTH, HEIGHT, white);
    for (int i = 0; i < PIXELS * channels; i++) {
        const int value = i * 77 % (white + 1);
        const uint8_t bytes[] = {value >> 8, value & 0xff};
        if (kind < '5') {
            playback_print(playback, i % 50 ? " %d" : " # 1 2 P\r\n%d", value);
        } else {
            playback_add(playback, bytes + (white < 256), 2 - (white < 256));
        }
    }
}

static void every_kind_and_depth_is_read_twice_over(void **state)
{
    static const int whites[] = {100, 255, 1023, 65535};
    struct playback *playback = *state;
    for (int variant = 0; variant < 32; variant++) {
        const char kind = "2356"[variant % 4];
        const int channels = variant % 2 ? 3 : 1;
        const int white = whites[variant / 4 % 4];
        playback_clear(playback);
        playback->trickle = variant < 16 ? 0 : 13;
        add_picture(playback, kind, channels, white);
        playback_print(playback, "\n");
        add_picture(playback, kind, channels, white);
        for (int frame = 0; frame < 2; frame++) {
            assert_int_equal(playback_read(playback), SOURCE_FRAME);
            for (int i = 0; i < PIXELS * channels; i++) {
                const int pixel = i / channels;
                assert_int_equal(
                    playback_sample(playback, i % channels, pixel % WIDTH, pixel / WIDTH),
                    i * 77 % (white + 1));
            }
        }
        assert_int_equal(playback->layout.white, white);
        assert_false(playback->layout.limited);
        assert_int_equal(playback_read(playback), SOURCE_END);
    }
}

static void headers_as_people_write_them_leave_the_first_pixel_alone(void **state)
{
    static const char *const headers[] = {
        "P5 17 16 255 ",          "P5\n# made by hand\n17 16\n# 8 bits\n255\n",
        "P5\r\n17 16\r\n255\r\n", "P5#\n17#\n\t16\n255#\n",
        "P5\r17 16\r255\r",       "P5\n17 16\n00255\n",
    };
    struct playback *playback = *state;
    for (size_t i = 0; i < 2 * COUNT_OF(headers); i++) {
        playback_clear(playback);
        playback->trickle = i % 2;
        playback_print(playback, "%s\n#", headers[i / 2]);
        playback_repeat(playback, 7, PIXELS - 2);
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        assert_int_equal(playback_sample(playback, 0, 0, 0), '\n');
        assert_int_equal(playback_sample(playback, 0, 1, 0), '#');
        assert_int_equal(playback_read(playback), SOURCE_END);
    }
}

static void floats_come_upright_in_either_byte_order(void **state)
{
    struct playback *playback = *state;
    for (int variant = 0; variant < 4; variant++) {
        const int channels = variant & 1 ? 3 : 1;
        const bool big = variant & 2;
        playback_clear(playback);
        playback_print(playback, "P%c\n17 17\n%s\n", channels == 3 ? 'F' : 'f',
                       big ? "1.0" : "-1.000000");
        for (int i = 0; i < 17 * 17 * channels; i++) {
            const float value = (float)i + 0.25F;
            uint32_t bits;
            memcpy(&bits, &value, sizeof bits);
            bits = big ? htobe32(bits) : htole32(bits);
            playback_add(playback, &bits, sizeof bits);
        }
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        for (int y = 0; y < 17; y++) {
            const int last = ((16 - y) * 17 + 3) * channels + channels - 1;
            assert_true(playback_sample(playback, channels - 1, 3, y) == last + 0.25);
        }
    }
}

static void a_short_picture_is_not_measured(void **state)
{
    struct playback *playback = *state;
    playback_print(playback, "P5 17 16 255\n");
    playback_repeat(playback, 1, PIXELS - 1);
    assert_string_equal(playback_story(playback), "CX");

    add_picture(playback, '5', 1, 100);
    add_picture(playback, '5', 1, 10);
    assert_string_equal(playback_story(playback), "CFE");

    playback_clear(playback);
    playback_print(playback, "P2 17 16 255 1 2 3\n");
    assert_string_equal(playback_story(playback), "CX");
    add_picture(playback, '2', 1, 255);
    assert_string_equal(playback_story(playback), "CFE");
}

static void bad_headers_and_samples_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"P5 9000 16 255\n..", "9000 x 16"},   {"P5 16 -16 255\n..", "must give a width"},
        {"P5 16 16 0\n..", "from 1 to 65535"}, {"P6 16 16 65536\n..", "from 1 to 65535"},
        {"Pf 16 16 nan\n..", "a scale"},       {"P5 99999999999 16 255\n..", "must give a width"},
    };
    struct playback *playback = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        playback_clear(playback);
        playback_print(playback, "%s", cases[i][0]);
        assert_string_equal(playback_story(playback), "X");
        assert_true(playback_said(playback, cases[i][1]));
    }
    playback_clear(playback);
    playback_print(playback, "P2 16 16 9\n");
    for (int i = 0; i < 256; i++) {
        playback_print(playback, "%d ", i);
    }
    assert_int_equal(playback_read(playback), SOURCE_CORRUPT);
    assert_true(playback_said(playback, "sample 11 is not a whole number from 0 to 9"));

    playback_clear(playback);
    playback_print(playback, "P2 16 16 9\n1");
    playback_repeat(playback, ' ', 100000);
    assert_string_equal(playback_story(playback), "X");
    assert_true(playback_said(playback, "bytes apart"));
}

static void a_wrong_header_costs_only_its_picture(void **state)
{
    static const char *const headers[] = {"P5 16 1x 255", "P5 16 16 0", "P5 16 99999 255"};
    struct playback *playback = *state;
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        playback_clear(playback);
        for (int n = 0; n < 3; n++) {
            playback_print(playback, "%s\n", n == 1 ? headers[i] : "P5 16 16 255");
            playback_repeat(playback, 7, 256);
        }
        assert_string_equal(playback_story(playback), "FCFE");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(a_wrong_header_costs_only_its_picture),
        PLAYBACK_TEST(every_kind_and_depth_is_read_twice_over),
        PLAYBACK_TEST(headers_as_people_write_them_leave_the_first_pixel_alone),
        PLAYBACK_TEST(floats_come_upright_in_either_byte_order),
        PLAYBACK_TEST(a_short_picture_is_not_measured),
        PLAYBACK_TEST(bad_headers_and_samples_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
