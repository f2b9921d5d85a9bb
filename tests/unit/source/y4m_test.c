#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void add_frame(struct feed *feed, int level, size_t bytes)
{
    feed_print(feed, "FRAME\n");
    feed_repeat(feed, level, bytes);
}

static void every_colour_space_is_read_at_an_odd_size(void **state)
{
    enum { LUMA = 17 * 19 };
    static const struct {
        const char *tag;
        int chroma, alpha, white;
    } spaces[] = {
        {"", 9 * 10, 0, 255},           {" C420jpeg", 9 * 10, 0, 255},
        {" C420mpeg2", 9 * 10, 0, 255}, {" C420paldv", 9 * 10, 0, 255},
        {" C411", 5 * 19, 0, 255},      {" C422", 9 * 19, 0, 255},
        {" C444", LUMA, 0, 255},        {" C444alpha", LUMA, LUMA, 255},
        {" Cmono", 0, 0, 255},          {" C420p10", 9 * 10, 0, 1023},
        {" C422p12", 9 * 19, 0, 4095},  {" C444p16", LUMA, 0, 65535},
        {" Cmono16", 0, 0, 65535},
    };
    struct feed *feed = *state;
    for (size_t i = 0; i < 4 * COUNT_OF(spaces); i++) {
        const int chroma = spaces[i / 4].chroma;
        const int size = spaces[i / 4].white > 255 ? 2 : 1;
        const int scale = size == 2 ? 0x101 : 1;
        feed_clear(feed);
        feed->request.colour = i & 1;
        feed->trickle = i & 2 ? 97 : 0;
        feed_print(feed, "YUV4MPEG2 W17 H19 F25:1 Ip A1:1%s\n", spaces[i / 4].tag);
        for (int frame = 0; frame < 2; frame++) {
            add_frame(feed, frame, LUMA * size);
            feed_repeat(feed, 2, chroma * size);
            feed_repeat(feed, 3, chroma * size);
            feed_repeat(feed, 4, spaces[i / 4].alpha);
        }
        for (int frame = 0; frame < 2; frame++) {
            assert_int_equal(feed_read(feed), SOURCE_FRAME);
            assert_true(feed->frame.time == frame / 25.0);
            assert_int_equal(feed_sample(feed, 0, 16, 18), frame * scale);
        }
        assert_int_equal(feed->layout.white, spaces[i / 4].white);
        assert_int_equal(feed->layout.limited, chroma > 0);
        assert_int_equal(feed->layout.bytes, (LUMA + feed->request.colour * 2 * chroma) * size);
        for (int part = 1; feed->request.colour && chroma > 0 && part < 3; part++) {
            assert_int_equal(feed_sample(feed, part, 0, 0), (part + 1) * scale);
            assert_int_equal(feed_sample(feed, part, 16, 18), (part + 1) * scale);
        }
        assert_int_equal(source_info(feed->source)->frames, feed->trickle ? 0 : 2);
        assert_int_equal(feed_read(feed), SOURCE_END);
    }
}

static void the_tag_decides_the_range_unless_the_settings_do(void **state)
{
    struct feed *feed = *state;
    feed_print(feed, "YUV4MPEG2 W16 H16 C420jpeg XYSCSS=420JPEG XCOLORRANGE=FULL\n");
    add_frame(feed, 1, 384);
    feed_print(feed, "YUV4MPEG2 W16 H16 Cmono XCOLORRANGE=LIMITED\n");
    add_frame(feed, 1, 256);
    for (int limited = 0; limited < 2; limited++) {
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
        assert_int_equal(feed->layout.limited, limited);
    }
    feed->settings.range = RANGE_LIMITED;
    assert_true(feed_open(feed));
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    assert_true(feed->layout.limited);
}

static void joined_clips_may_differ_in_size_and_rate(void **state)
{
    struct feed *feed = *state;
    feed_print(feed, "YUV4MPEG2 W16 H16 F2:1 Cmono\nFRAME Ip\n");
    feed_repeat(feed, 1, 256);
    feed_print(feed, "YUV4MPEG2 W32 H16 F4:1 Cmono\n");
    add_frame(feed, 2, 512);
    add_frame(feed, 3, 512);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
        assert_int_equal(feed_sample(feed, 0, feed->layout.width - 1, 15), i + 1);
    }
    assert_true(feed->frame.time == 0.75);
    assert_int_equal(feed->layouts, 2);
}

static void a_frame_cut_anywhere_is_not_measured(void **state)
{
    struct feed *feed = *state;
    for (int kept = 0; kept < 2 * 384; kept += 7) {
        feed_clear(feed);
        feed->trickle = kept % 2 ? 50 : 0;
        feed_print(feed, "YUV4MPEG2 W16 H16\n");
        add_frame(feed, 1, 384);
        add_frame(feed, 2, kept / 2); // from 256 on, only chroma is missing, which is not read
        assert_string_equal(feed_story(feed), "FCE");
        assert_int_equal(source_take_dropped(feed->source), 1);
    }
}

static void a_short_frame_in_the_middle_is_not_measured(void **state)
{
    struct feed *feed = *state;
    feed_print(feed, "YUV4MPEG2 W16 H16 Cmono\n");
    add_frame(feed, 1, 256);
    add_frame(feed, 2, 200);
    add_frame(feed, 3, 256);
    add_frame(feed, 4, 256);
    assert_string_equal(feed_story(feed), "FCFE");
}

static void bad_headers_are_named(void **state)
{
    static const char *const cases[][2] = {
        {"YUV4MPEG2 W8193 H16\n", "8193 x 16"},
        {"YUV4MPEG2 W16 H15\n", "from 16 to 8192"},
        {"YUV4MPEG2 W4294967312 H16\n", "4294967312 x 16"},
        {"YUV4MPEG2 W16x H16\n", "no valid width"},
        {"YUV4MPEG2 W16 H16 C420p99\n", "C420p99"},
        {"YUV4MPEG2 W16 H16\n", "no whole frame"},
    };
    struct feed *feed = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        feed_clear(feed);
        feed_print(feed, "%s", cases[i][0]);
        assert_string_equal(feed_story(feed), "X");
        assert_true(feed_said(feed, cases[i][1]));
        assert_int_equal(feed->error.code, EX_DATAERR);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(every_colour_space_is_read_at_an_odd_size),
        FEED_TEST(the_tag_decides_the_range_unless_the_settings_do),
        FEED_TEST(joined_clips_may_differ_in_size_and_rate),
        FEED_TEST(a_frame_cut_anywhere_is_not_measured),
        FEED_TEST(a_short_frame_in_the_middle_is_not_measured),
        FEED_TEST(bad_headers_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
