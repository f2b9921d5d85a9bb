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

static void add(struct feed *feed, const struct test_jpeg *jpeg)
{
    feed_add(feed, jpeg->bytes, jpeg->size);
}

static void add_good(struct feed *feed, int level)
{
    const struct test_jpeg jpeg = picture(level);
    add(feed, &jpeg);
}

static void expect_level(struct feed *feed, int level)
{
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    assert_in_range(feed_sample(feed, 0, 0, 0), level - 6, level + 6);
    assert_in_range(feed_sample(feed, 0, WIDTH - 1, HEIGHT - 1), level - 6, level + 6);
}

static void luma_is_the_same_with_and_without_colour(void **state)
{
    struct feed *feed = *state;
    for (int variant = 0; variant < 2 * TJ_NUMSAMP; variant++) {
        const int sampling = variant / 2;
        const struct test_jpeg jpeg =
            test_jpeg(WIDTH, HEIGHT, 90, sampling, variant % 2 ? TJFLAG_PROGRESSIVE : 0);
        feed_clear(feed);
        add(feed, &jpeg);
        feed->request.colour = false;
        expect_level(feed, 90);
        assert_int_equal(feed->layout.bytes, WIDTH * HEIGHT);
        assert_string_equal(source_info(feed->source)->format, "JPEG");
        uint8_t grey[WIDTH * HEIGHT];
        memcpy(grey, feed->frame.data, sizeof grey);

        feed->request.colour = true;
        assert_true(feed_open(feed));
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
        assert_false(feed->layout.limited);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            assert_int_equal(feed_sample(feed, 0, i % WIDTH, i / WIDTH), grey[i]);
            if (sampling != TJSAMP_GRAY) {
                assert_in_range(feed_sample(feed, 2, i % WIDTH, i / WIDTH), 135, 149); // reddish
            }
        }
    }
}

static void frames_without_huffman_tables_use_the_standard_ones(void **state)
{
    struct feed *feed = *state;
    struct test_jpeg bare = picture(60);
    test_jpeg_strip_tables(&bare);
    const struct test_jpeg own_tables =
        test_jpeg(WIDTH, HEIGHT, 200, TJSAMP_422, TJFLAG_PROGRESSIVE);
    add(feed, &bare);
    add(feed, &own_tables);
    add(feed, &bare);
    expect_level(feed, 60);
    expect_level(feed, 200);
    expect_level(feed, 60);
}

static void bytes_between_frames_are_passed_over(void **state)
{
    struct feed *feed = *state;
    for (int level = 50; level <= 150; level += 50) {
        feed_print(feed, "--boundary\r\nContent-Type: image/jpeg\r\n\r\n");
        add_good(feed, level);
        feed_repeat(feed, level == 100 ? 0xff : 0, 101);
    }
    for (feed->trickle = 0; feed->trickle < 3; feed->trickle++) {
        assert_string_equal(feed_story(feed), "FFFE");
        assert_int_equal(source_take_dropped(feed->source), 0);
    }
}

static void a_frame_cut_anywhere_is_dropped_and_counted(void **state)
{
    struct feed *feed = *state;
    const struct test_jpeg cut = picture(100);
    const struct test_jpeg good = picture(200);
    for (size_t kept = 4; kept < cut.size; kept++) {
        feed_clear(feed);
        feed_add(feed, cut.bytes, kept);
        assert_string_equal(feed_story(feed), "CX");
        for (int i = 0; i < 3; i++) {
            add(feed, &good);
        }
        assert_true(feed_open(feed));
        assert_int_equal(feed_read(feed), SOURCE_CORRUPT);
        assert_int_equal(source_take_dropped(feed->source), 1);
        for (int i = 0; i < 3; i++) {
            expect_level(feed, 200);
        }
    }
}

static void harmless_flaws_cost_nothing(void **state)
{
    struct feed *feed = *state;
    for (int flaw = 0; flaw < 3; flaw++) {
        struct test_jpeg jpeg = picture(70);
        const size_t places[] = {jpeg.size - 2, test_jpeg_find(&jpeg, SOS)};
        if (flaw < 2) {
            test_jpeg_splice(&jpeg, places[flaw], 0, "stray bytes, quite a few", 24);
        } else {
            jpeg.bytes[11] = 9; // the JFIF revision
        }
        add(feed, &jpeg);
        add(feed, &jpeg);
    }
    for (int i = 0; i < 6; i++) {
        expect_level(feed, 70);
    }
}

static void lost_data_is_noticed_despite_an_end_marker_or_an_earlier_warning(void **state)
{
    struct feed *feed = *state;
    struct test_jpeg jpeg = picture(70);
    test_jpeg_splice(&jpeg, jpeg.size - 202, 200, "", 0);
    add(feed, &jpeg);
    test_jpeg_splice(&jpeg, test_jpeg_find(&jpeg, SOS), 0, "stray", 5);
    add(feed, &jpeg);
    add_good(feed, 70);
    assert_string_equal(feed_story(feed), "CCFE");
}

static void a_damaged_header_does_not_spoil_later_frames(void **state)
{
    struct feed *feed = *state;
    struct test_jpeg damaged = picture(70);
    damaged.bytes[test_jpeg_find(&damaged, DQT) + 4] = 0x0f;
    struct test_jpeg huge = picture(70);
    huge.bytes[test_jpeg_find(&huge, SOF) + 5] = 0x40;
    add(feed, &huge);
    assert_string_equal(feed_story(feed), "X");
    assert_true(feed_said(feed, "49 x 16419"));

    feed_clear(feed);
    add(feed, &damaged);
    add_good(feed, 70);
    add(feed, &huge);
    add_good(feed, 70);
    assert_string_equal(feed_story(feed), "CFCFE");
}

static void thumbnails_and_previews_are_not_frames(void **state)
{
    struct feed *feed = *state;
    const struct test_jpeg small = test_jpeg(16, 16, 200, TJSAMP_420, 0);
    struct test_jpeg photo = picture(70);
    const size_t length = small.size + 2;
    test_jpeg_splice(&photo, 2, 0, "\xff\xe2\0\6MPF", 8);
    test_jpeg_splice(&photo, 2, 0, small.bytes, small.size);
    test_jpeg_splice(&photo, 2, 0, (const uint8_t[]){0xff, 0xe1, length >> 8, length & 0xff}, 4);
    add(feed, &photo);
    add(feed, &small);
    expect_level(feed, 70);
    assert_int_equal(feed_read(feed), SOURCE_END);
}

static void another_size_is_announced(void **state)
{
    struct feed *feed = *state;
    const struct test_jpeg larger = test_jpeg(64, 48, 150, TJSAMP_420, 0);
    add_good(feed, 70);
    add(feed, &larger);
    expect_level(feed, 70);
    expect_level(feed, 150);
    assert_int_equal(feed->layouts, 2);
    assert_int_equal(feed->layout.width, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(luma_is_the_same_with_and_without_colour),
        FEED_TEST(frames_without_huffman_tables_use_the_standard_ones),
        FEED_TEST(bytes_between_frames_are_passed_over),
        FEED_TEST(a_frame_cut_anywhere_is_dropped_and_counted),
        FEED_TEST(harmless_flaws_cost_nothing),
        FEED_TEST(lost_data_is_noticed_despite_an_end_marker_or_an_earlier_warning),
        FEED_TEST(a_damaged_header_does_not_spoil_later_frames),
        FEED_TEST(thumbnails_and_previews_are_not_frames),
        FEED_TEST(another_size_is_announced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
