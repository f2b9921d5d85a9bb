#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void add_frame(struct playback *playback, int level, size_t bytes)
{
    playback_print(playback, "FRAME\n");
    playback_repeat(playback, level, bytes);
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
    struct playback *playback = *state;
    for (size_t i = 0; i < 4 * COUNT_OF(spaces); i++) {
        const int chroma = spaces[i / 4].chroma;
        const int size = spaces[i / 4].white > 255 ? 2 : 1;
        const int scale = size == 2 ? 0x101 : 1;
        playback_clear(playback);
        playback->request.colour = i & 1;
        playback->trickle = i & 2 ? 97 : 0;
        playback_print(playback, "YUV4MPEG2 W17 H19 F25:1 Ip A1:1%s\n", spaces[i / 4].tag);
        for (int frame = 0; frame < 2; frame++) {
            add_frame(playback, frame, LUMA * size);
            playback_repeat(playback, 2, chroma * size);
            playback_repeat(playback, 3, chroma * size);
            playback_repeat(playback, 4, spaces[i / 4].alpha);
        }
        for (int frame = 0; frame < 2; frame++) {
            assert_int_equal(playback_read(playback), SOURCE_FRAME);
            assert_true(playback->frame.time == frame / 25.0);
            assert_int_equal(playback_sample(playback, 0, 16, 18), frame * scale);
        }
        assert_int_equal(playback->layout.white, spaces[i / 4].white);
        assert_int_equal(playback->layout.limited, chroma > 0);
        assert_int_equal(playback->layout.bytes,
                         (LUMA + playback->request.colour * 2 * chroma) * size);
        for (int part = 1; playback->request.colour && chroma > 0 && part < 3; part++) {
            assert_int_equal(playback_sample(playback, part, 0, 0), (part + 1) * scale);
            assert_int_equal(playback_sample(playback, part, 16, 18), (part + 1) * scale);
        }
        assert_int_equal(source_info(playback->source)->frames, playback->trickle ? 0 : 2);
        assert_int_equal(playback_read(playback), SOURCE_END);
    }
}

static void the_tag_decides_the_range_unless_the_settings_do(void **state)
{
    struct playback *playback = *state;
    playback_print(playback, "YUV4MPEG2 W16 H16 C420jpeg XYSCSS=420JPEG XCOLORRANGE=FULL\n");
    add_frame(playback, 1, 384);
    playback_print(playback, "YUV4MPEG2 W16 H16 Cmono XCOLORRANGE=LIMITED\n");
    add_frame(playback, 1, 256);
    for (int limited = 0; limited < 2; limited++) {
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        assert_int_equal(playback->layout.limited, limited);
    }
    playback->settings.range = RANGE_LIMITED;
    assert_true(playback_open(playback));
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    assert_true(playback->layout.limited);
}

static void joined_clips_may_differ_in_size_and_rate(void **state)
{
    struct playback *playback = *state;
    playback_print(playback, "YUV4MPEG2 W16 H16 F2:1 Cmono\nFRAME Ip\n");
    playback_repeat(playback, 1, 256);
    playback_print(playback, "YUV4MPEG2 W32 H16 F4:1 Cmono\n");
    add_frame(playback, 2, 512);
    add_frame(playback, 3, 512);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        assert_int_equal(playback_sample(playback, 0, playback->layout.width - 1, 15), i + 1);
    }
    assert_true(playback->frame.time == 0.75);
    assert_int_equal(playback->layouts, 2);
}

static void a_frame_cut_anywhere_is_not_measured(void **state)
{
    struct playback *playback = *state;
    for (int kept = 0; kept < 2 * 384; kept += 7) {
        playback_clear(playback);
        playback->trickle = kept % 2 ? 50 : 0;
        playback_print(playback, "YUV4MPEG2 W16 H16\n");
        add_frame(playback, 1, 384);
        add_frame(playback, 2, kept / 2); // from 256 on, only chroma is missing, which is not read
        assert_string_equal(playback_story(playback), "FCE");
        assert_int_equal(source_take_dropped(playback->source), 1);
    }
}

static void a_short_frame_in_the_middle_is_not_measured(void **state)
{
    struct playback *playback = *state;
    playback_print(playback, "YUV4MPEG2 W16 H16 Cmono\n");
    add_frame(playback, 1, 256);
    add_frame(playback, 2, 200);
    add_frame(playback, 3, 256);
    add_frame(playback, 4, 256);
    assert_string_equal(playback_story(playback), "FCFE");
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
    struct playback *playback = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        playback_clear(playback);
        playback_print(playback, "%s", cases[i][0]);
        assert_string_equal(playback_story(playback), "X");
        assert_true(playback_said(playback, cases[i][1]));
        assert_int_equal(playback->error.code, EX_DATAERR);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(every_colour_space_is_read_at_an_odd_size),
        PLAYBACK_TEST(the_tag_decides_the_range_unless_the_settings_do),
        PLAYBACK_TEST(joined_clips_may_differ_in_size_and_rate),
        PLAYBACK_TEST(a_frame_cut_anywhere_is_not_measured),
        PLAYBACK_TEST(a_short_frame_in_the_middle_is_not_measured),
        PLAYBACK_TEST(bad_headers_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
