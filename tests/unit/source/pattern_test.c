#include "base/hash.h"
#include "source/pattern.h"
#include "support/playback.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static bool is_bright(const struct playback *playback, int x, int y)
{
    return playback_sample(playback, 0, x, y) > 170;
}

// A round shape has one pixel with nothing bright to its left or above it.
static int count_discs(const struct playback *playback)
{
    int count = 0;
    for (int y = 1; y < playback->layout.height; y++) {
        for (int x = 1; x < playback->layout.width; x++) {
            bool first = is_bright(playback, x, y) && !is_bright(playback, x - 1, y);
            for (int along = x; first && is_bright(playback, along, y); along++) {
                first = !is_bright(playback, along, y - 1);
            }
            count += first;
        }
    }
    return count;
}

static void every_frame_has_its_discs_and_differs_from_the_last(void **state)
{
    static const int sizes[][2] = {{160, 120}, {97, 211}, {64, 48}};
    struct playback *playback = *state;
    playback->request.path = "pattern";
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        playback_describe(playback, "auto", sizes[i][0], sizes[i][1]);
        assert_true(playback_open(playback));
        uint64_t last = 0;
        for (int frame = 0; frame < PATTERN_FRAMES; frame++) {
            assert_int_equal(playback_read(playback), SOURCE_FRAME);
            assert_int_equal(count_discs(playback), PATTERN_DISCS);
            const uint64_t hash =
                hash_bytes(HASH_START, playback->frame.data, playback->layout.bytes);
            assert_true(hash != last);
            last = hash;
        }
        assert_int_equal(playback_read(playback), SOURCE_END);
    }
}

static void a_frame_is_the_same_whichever_were_dropped_before_it(void **state)
{
    struct playback *playback = *state;
    playback->request.path = "pattern";
    playback_describe(playback, "auto", 16, 16);
    playback->settings.fps = 10000;
    playback->request.realtime = true;
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    usleep(20000);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    const uint64_t number = 1 + source_take_dropped(playback->source);
    assert_true(number > PATTERN_FRAMES);
    uint8_t played[256];
    memcpy(played, playback->frame.data, sizeof played);

    playback->request.realtime = false;
    playback->settings.loop = true;
    assert_true(playback_open(playback));
    for (uint64_t i = 0; i <= number; i++) {
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
    }
    assert_memory_equal(playback->frame.data, played, sizeof played);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(every_frame_has_its_discs_and_differs_from_the_last),
        PLAYBACK_TEST(a_frame_is_the_same_whichever_were_dropped_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
