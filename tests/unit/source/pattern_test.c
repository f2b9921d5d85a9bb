#include "base/hash.h"
#include "source/pattern.h"
#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static bool is_bright(const struct feed *feed, int x, int y)
{
    return feed_sample(feed, 0, x, y) > 170;
}

// A round shape has one pixel with nothing bright to its left or above it.
static int count_discs(const struct feed *feed)
{
    int count = 0;
    for (int y = 1; y < feed->layout.height; y++) {
        for (int x = 1; x < feed->layout.width; x++) {
            bool first = is_bright(feed, x, y) && !is_bright(feed, x - 1, y);
            for (int along = x; first && is_bright(feed, along, y); along++) {
                first = !is_bright(feed, along, y - 1);
            }
            count += first;
        }
    }
    return count;
}

static void every_frame_has_its_discs_and_differs_from_the_last(void **state)
{
    static const int sizes[][2] = {{160, 120}, {97, 211}, {64, 48}};
    struct feed *feed = *state;
    feed->request.path = "pattern";
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        feed_describe(feed, "auto", sizes[i][0], sizes[i][1]);
        assert_true(feed_open(feed));
        uint64_t last = 0;
        for (int frame = 0; frame < PATTERN_FRAMES; frame++) {
            assert_int_equal(feed_read(feed), SOURCE_FRAME);
            assert_int_equal(count_discs(feed), PATTERN_DISCS);
            const uint64_t hash = hash_bytes(HASH_START, feed->frame.data, feed->layout.bytes);
            assert_true(hash != last);
            last = hash;
        }
        assert_int_equal(feed_read(feed), SOURCE_END);
    }
}

static void a_frame_is_the_same_whichever_were_dropped_before_it(void **state)
{
    struct feed *feed = *state;
    feed->request.path = "pattern";
    feed_describe(feed, "auto", 16, 16);
    feed->settings.fps = 10000;
    feed->request.realtime = true;
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    usleep(20000);
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    const uint64_t number = 1 + source_take_dropped(feed->source);
    assert_true(number > PATTERN_FRAMES);
    uint8_t played[256];
    memcpy(played, feed->frame.data, sizeof played);

    feed->request.realtime = false;
    feed->settings.loop = true;
    assert_true(feed_open(feed));
    for (uint64_t i = 0; i <= number; i++) {
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
    }
    assert_memory_equal(feed->frame.data, played, sizeof played);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(every_frame_has_its_discs_and_differs_from_the_last),
        FEED_TEST(a_frame_is_the_same_whichever_were_dropped_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
