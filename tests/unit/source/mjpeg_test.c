#include "support/jpegs.h"
#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <turbojpeg.h>

#include <cmocka.h>

enum { WIDTH = 49, HEIGHT = 35, SOF = 0xc0, DQT = 0xdb, SOS = 0xda };

static struct test_jpeg picture(int level)
{
    return test_jpeg(WIDTH, HEIGHT, level, TJSAMP_422, 0);
}

static void add(struct playback *playback, const struct test_jpeg *jpeg)
{
    playback_add(playback, jpeg->bytes, jpeg->size);
}

static void add_good(struct playback *playback, int level)
{
    const struct test_jpeg jpeg = picture(level);
    add(playback, &jpeg);
}

static void expect_level(struct playback *playback, int level)
{
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    assert_in_range(playback_sample(playback, 0, 0, 0), level - 6, level + 6);
    assert_in_range(playback_sample(playback, 0, WIDTH - 1, HEIGHT - 1), level - 6, level + 6);
}

static void luma_is_the_same_with_and_without_colour(void **state)
{
    struct playback *playback = *state;
    for (int variant = 0; variant < 2 * TJ_NUMSAMP; variant++) {
        const int sampling = variant / 2;
        const struct test_jpeg jpeg =
            test_jpeg(WIDTH, HEIGHT, 90, sampling, variant % 2 ? TJFLAG_PROGRESSIVE : 0);
        playback_clear(playback);
        add(playback, &jpeg);
        playback->request.colour = false;
        expect_level(playback, 90);
        assert_int_equal(playback->layout.bytes, WIDTH * HEIGHT);
        assert_string_equal(source_info(playback->source)->format, "JPEG");
        uint8_t grey[WIDTH * HEIGHT];
        memcpy(grey, playback->frame.data, sizeof grey);

        playback->request.colour = true;
        assert_true(playback_open(playback));
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        assert_false(playback->layout.limited);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            assert_int_equal(playback_sample(playback, 0, i % WIDTH, i / WIDTH), grey[i]);
            if (sampling != TJSAMP_GRAY) {
                assert_in_range(playback_sample(playback, 2, i % WIDTH, i / WIDTH), 135,
                                149); // reddish
            }
        }
    }
}

static void frames_without_huffman_tables_use_the_standard_ones(void **state)
{
    struct playback *playback = *state;
    struct test_jpeg bare = picture(60);
    test_jpeg_strip_tables(&bare);
    const struct test_jpeg own_tables =
        test_jpeg(WIDTH, HEIGHT, 200, TJSAMP_422, TJFLAG_PROGRESSIVE);
    add(playback, &bare);
    add(playback, &own_tables);
    add(playback, &bare);
    expect_level(playback, 60);
    expect_level(playback, 200);
    expect_level(playback, 60);
}

static void bytes_between_frames_are_passed_over(void **state)
{
    struct playback *playback = *state;
    for (int level = 50; level <= 150; level += 50) {
        playback_print(playback, "--boundary\r\nContent-Type: image/jpeg\r\n\r\n");
        add_good(playback, level);
        playback_repeat(playback, level == 100 ? 0xff : 0, 101);
    }
    for (playback->trickle = 0; playback->trickle < 3; playback->trickle++) {
        assert_string_equal(playback_story(playback), "FFFE");
        assert_int_equal(source_take_dropped(playback->source), 0);
    }
}

static void a_frame_cut_anywhere_is_dropped_and_counted(void **state)
{
    struct playback *playback = *state;
    const struct test_jpeg cut = picture(100);
    const struct test_jpeg good = picture(200);
    for (size_t kept = 4; kept < cut.size; kept++) {
        playback_clear(playback);
        playback_add(playback, cut.bytes, kept);
        assert_string_equal(playback_story(playback), "CX");
        for (int i = 0; i < 3; i++) {
            add(playback, &good);
        }
        assert_true(playback_open(playback));
        assert_int_equal(playback_read(playback), SOURCE_CORRUPT);
        assert_int_equal(source_take_dropped(playback->source), 1);
        for (int i = 0; i < 3; i++) {
            expect_level(playback, 200);
        }
    }
}

static void harmless_flaws_cost_nothing(void **state)
{
    struct playback *playback = *state;
    for (int flaw = 0; flaw < 3; flaw++) {
        struct test_jpeg jpeg = picture(70);
        const size_t places[] = {jpeg.size - 2, test_jpeg_find(&jpeg, SOS)};
        if (flaw < 2) {
            test_jpeg_splice(&jpeg, places[flaw], 0, "stray bytes, quite a few", 24);
        } else {
            jpeg.bytes[11] = 9; // the JFIF revision
        }
        add(playback, &jpeg);
        add(playback, &jpeg);
    }
    for (int i = 0; i < 6; i++) {
        expect_level(playback, 70);
    }
}

static void lost_data_is_noticed_despite_an_end_marker_or_an_earlier_warning(void **state)
{
    struct playback *playback = *state;
    struct test_jpeg jpeg = picture(70);
    test_jpeg_splice(&jpeg, jpeg.size - 202, 200, "", 0);
    add(playback, &jpeg);
    test_jpeg_splice(&jpeg, test_jpeg_find(&jpeg, SOS), 0, "stray", 5);
    add(playback, &jpeg);
    add_good(playback, 70);
    assert_string_equal(playback_story(playback), "CCFE");
}

static void a_damaged_header_does_not_spoil_later_frames(void **state)
{
    struct playback *playback = *state;
    struct test_jpeg damaged = picture(70);
    damaged.bytes[test_jpeg_find(&damaged, DQT) + 4] = 0x0f;
    struct test_jpeg huge = picture(70);
    huge.bytes[test_jpeg_find(&huge, SOF) + 5] = 0x40;
    add(playback, &huge);
    assert_string_equal(playback_story(playback), "X");
    assert_true(playback_said(playback, "49 x 16419"));

    playback_clear(playback);
    add(playback, &damaged);
    add_good(playback, 70);
    add(playback, &huge);
    add_good(playback, 70);
    assert_string_equal(playback_story(playback), "CFCFE");
}

static void thumbnails_and_previews_are_not_frames(void **state)
{
    struct playback *playback = *state;
    const struct test_jpeg small = test_jpeg(16, 16, 200, TJSAMP_420, 0);
    struct test_jpeg photo = picture(70);
    const size_t length = small.size + 2;
    test_jpeg_splice(&photo, 2, 0, "\xff\xe2\0\6MPF", 8);
    test_jpeg_splice(&photo, 2, 0, small.bytes, small.size);
    test_jpeg_splice(&photo, 2, 0, (const uint8_t[]){0xff, 0xe1, length >> 8, length & 0xff}, 4);
    add(playback, &photo);
    add(playback, &small);
    expect_level(playback, 70);
    assert_int_equal(playback_read(playback), SOURCE_END);
}

static void another_size_is_announced(void **state)
{
    struct playback *playback = *state;
    const struct test_jpeg larger = test_jpeg(64, 48, 150, TJSAMP_420, 0);
    add_good(playback, 70);
    add(playback, &larger);
    expect_level(playback, 70);
    expect_level(playback, 150);
    assert_int_equal(playback->layouts, 2);
    assert_int_equal(playback->layout.width, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(luma_is_the_same_with_and_without_colour),
        PLAYBACK_TEST(frames_without_huffman_tables_use_the_standard_ones),
        PLAYBACK_TEST(bytes_between_frames_are_passed_over),
        PLAYBACK_TEST(a_frame_cut_anywhere_is_dropped_and_counted),
        PLAYBACK_TEST(harmless_flaws_cost_nothing),
        PLAYBACK_TEST(lost_data_is_noticed_despite_an_end_marker_or_an_earlier_warning),
        PLAYBACK_TEST(a_damaged_header_does_not_spoil_later_frames),
        PLAYBACK_TEST(thumbnails_and_previews_are_not_frames),
        PLAYBACK_TEST(another_size_is_announced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
