#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void add_rows(struct playback *playback, int rows, int first_level, size_t bytes,
                     size_t stride)
{
    for (int y = 0; y < rows; y++) {
        playback_repeat(playback, first_level + y, bytes);
        playback_repeat(playback, 255, stride - bytes);
    }
}

static void row_padding_is_never_a_pixel(void **state)
{
    static const struct {
        const char *format;
        int row_bytes, chroma_rows, chroma_divisor;
    } formats[] = {{"GREY", 20, 0, 1}, {"YUYV", 40, 0, 1}, {"NV12", 20, 8, 1}, {"YU12", 20, 16, 2}};
    struct playback *playback = *state;
    for (size_t i = 0; i < 4 * COUNT_OF(formats); i++) {
        const int bytes = formats[i / 4].row_bytes;
        const int divisor = formats[i / 4].chroma_divisor;
        const int stride = i & 1 ? 64 : bytes;
        playback_clear(playback);
        playback_describe(playback, formats[i / 4].format, 20, 16);
        playback->settings.stride = i & 1 ? stride : 0;
        playback->request.colour = i & 2;
        for (int frame = 0; frame < 2; frame++) {
            add_rows(playback, 16, 20 * frame, bytes, stride);
            add_rows(playback, formats[i / 4].chroma_rows, 100, bytes / divisor, stride / divisor);
        }
        for (int frame = 0; frame < 2; frame++) {
            assert_int_equal(playback_read(playback), SOURCE_FRAME);
            for (int pixel = 0; pixel < 20 * 16; pixel++) {
                assert_int_equal(playback_sample(playback, 0, pixel % 20, pixel / 20),
                                 20 * frame + pixel / 20);
            }
        }
        if (playback->request.colour && formats[i / 4].chroma_rows > 0) {
            assert_int_equal(playback_sample(playback, 2, 19, 15), 99 + formats[i / 4].chroma_rows);
        }
        assert_int_equal(playback_read(playback), SOURCE_END);
    }
}

static void deep_grey_keeps_its_depth(void **state)
{
    static const char *const formats[] = {"Y10", "Y12", "Y14", "Y16"};
    struct playback *playback = *state;
    playback_repeat(playback, 3, 512);
    for (int i = 0; i < 4; i++) {
        playback_describe(playback, formats[i], 16, 16);
        assert_true(playback_open(playback));
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        assert_int_equal(playback->layout.white, (1024 << 2 * i) - 1);
        assert_int_equal(playback_sample(playback, 0, 15, 15), 0x303);
        assert_false(playback->layout.limited);
    }
}

static void what_is_missing_or_left_over_is_named(void **state)
{
    struct playback *playback = *state;
    assert_string_equal(playback_story(playback), "X");
    assert_true(playback_said(playback, "is empty"));
    playback_repeat(playback, 1, 300);
    assert_string_equal(playback_story(playback), "X");
    // It might be video, and camstat-video is not beside this test.
    if (playback_notices_missing_programs()) {
        assert_true(playback_said(playback, "for raw frames set source.format"));
    } else {
        assert_true(playback_said(playback, "need FFmpeg's libraries"));
    }
    playback_describe(playback, "GREY", 16, 0);
    assert_string_equal(playback_story(playback), "X");
    assert_true(playback_said(playback, "need source.width and source.height"));
    playback_describe(playback, "GREY", 16, 16);
    assert_string_equal(playback_story(playback), "FCE");
    assert_true(playback_said(playback, "44 of 256 bytes; check source.format"));
}

static void the_size_tells_a_picture_from_pixels_that_look_like_one(void **state)
{
    struct playback *playback = *state;
    playback_describe(playback, "GREY", 32, 16);
    playback_print(playback, "P5 16 16 255\n");
    playback_repeat(playback, 1, 256);
    assert_string_equal(playback_story(playback), "FE");
    assert_int_equal(playback->layout.width, 16);

    playback_repeat(playback, 1, 256 - 13);
    assert_string_equal(playback_story(playback), "FE");
    assert_int_equal(playback->layout.width, 32);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(row_padding_is_never_a_pixel),
        PLAYBACK_TEST(deep_grey_keeps_its_depth),
        PLAYBACK_TEST(what_is_missing_or_left_over_is_named),
        PLAYBACK_TEST(the_size_tells_a_picture_from_pixels_that_look_like_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
