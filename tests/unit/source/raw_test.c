#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void add_rows(struct feed *feed, int rows, int first_level, size_t bytes, size_t stride)
{
    for (int y = 0; y < rows; y++) {
        feed_repeat(feed, first_level + y, bytes);
        feed_repeat(feed, 255, stride - bytes);
    }
}

static void row_padding_is_never_a_pixel(void **state)
{
    static const struct {
        const char *format;
        int row_bytes, chroma_rows, chroma_divisor;
    } formats[] = {{"GREY", 20, 0, 1}, {"YUYV", 40, 0, 1}, {"NV12", 20, 8, 1}, {"YU12", 20, 16, 2}};
    struct feed *feed = *state;
    for (size_t i = 0; i < 4 * COUNT_OF(formats); i++) {
        const int bytes = formats[i / 4].row_bytes;
        const int divisor = formats[i / 4].chroma_divisor;
        const int stride = i & 1 ? 64 : bytes;
        feed_clear(feed);
        feed_describe(feed, formats[i / 4].format, 20, 16);
        feed->settings.stride = i & 1 ? stride : 0;
        feed->request.colour = i & 2;
        for (int frame = 0; frame < 2; frame++) {
            add_rows(feed, 16, 20 * frame, bytes, stride);
            add_rows(feed, formats[i / 4].chroma_rows, 100, bytes / divisor, stride / divisor);
        }
        for (int frame = 0; frame < 2; frame++) {
            assert_int_equal(feed_read(feed), SOURCE_FRAME);
            for (int pixel = 0; pixel < 20 * 16; pixel++) {
                assert_int_equal(feed_sample(feed, 0, pixel % 20, pixel / 20),
                                 20 * frame + pixel / 20);
            }
        }
        if (feed->request.colour && formats[i / 4].chroma_rows > 0) {
            assert_int_equal(feed_sample(feed, 2, 19, 15), 99 + formats[i / 4].chroma_rows);
        }
        assert_int_equal(feed_read(feed), SOURCE_END);
    }
}

static void deep_grey_keeps_its_depth(void **state)
{
    static const char *const formats[] = {"Y10", "Y12", "Y14", "Y16"};
    struct feed *feed = *state;
    feed_repeat(feed, 3, 512);
    for (int i = 0; i < 4; i++) {
        feed_describe(feed, formats[i], 16, 16);
        assert_true(feed_open(feed));
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
        assert_int_equal(feed->layout.white, (1024 << 2 * i) - 1);
        assert_int_equal(feed_sample(feed, 0, 15, 15), 0x303);
        assert_false(feed->layout.limited);
    }
}

static void what_is_missing_or_left_over_is_named(void **state)
{
    struct feed *feed = *state;
    assert_string_equal(feed_story(feed), "X");
    assert_true(feed_said(feed, "is empty"));
    feed_repeat(feed, 1, 300);
    assert_string_equal(feed_story(feed), "X");
    assert_true(feed_said(feed, "for raw frames set source.format"));
    feed_describe(feed, "GREY", 16, 0);
    assert_string_equal(feed_story(feed), "X");
    assert_true(feed_said(feed, "need source.width and source.height"));
    feed_describe(feed, "GREY", 16, 16);
    assert_string_equal(feed_story(feed), "FCE");
    assert_true(feed_said(feed, "44 of 256 bytes; check source.format"));
}

static void the_size_tells_a_picture_from_pixels_that_look_like_one(void **state)
{
    struct feed *feed = *state;
    feed_describe(feed, "GREY", 32, 16);
    feed_print(feed, "P5 16 16 255\n");
    feed_repeat(feed, 1, 256);
    assert_string_equal(feed_story(feed), "FE");
    assert_int_equal(feed->layout.width, 16);

    feed_repeat(feed, 1, 256 - 13);
    assert_string_equal(feed_story(feed), "FE");
    assert_int_equal(feed->layout.width, 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(row_padding_is_never_a_pixel),
        FEED_TEST(deep_grey_keeps_its_depth),
        FEED_TEST(what_is_missing_or_left_over_is_named),
        FEED_TEST(the_size_tells_a_picture_from_pixels_that_look_like_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
