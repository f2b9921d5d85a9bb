#include "base/clock.h"
#include "support/playback.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cmocka.h>

static void add_clip(struct playback *playback, const char *rate, int frames)
{
    playback_print(playback, "YUV4MPEG2 W16 H16 F%s Cmono\n", rate);
    for (int i = 0; i < frames; i++) {
        playback_print(playback, "FRAME\n");
        playback_repeat(playback, i, 256);
    }
}

static void no_frame_comes_before_its_time(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    add_clip(playback, "50:1", 6);
    const double start = clock_monotonic();
    uint64_t frames = 0;
    while (playback_read(playback) == SOURCE_FRAME) {
        assert_true(clock_monotonic() - start >= playback_sample(playback, 0, 0, 0) / 50 - 1e-6);
        frames++;
    }
    assert_int_equal(frames + source_take_dropped(playback->source), 6);
}

static void a_late_reader_gets_the_newest_frame_and_never_loses_the_last(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    add_clip(playback, "1000:1", 10);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    usleep(20000);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    assert_int_equal(playback_sample(playback, 0, 0, 0), 9);
    assert_int_equal(source_take_dropped(playback->source), 8);
    assert_int_equal(playback_read(playback), SOURCE_END);
}

static void a_deadline_or_a_wake_ends_the_wait(void **state)
{
    struct playback *playback = *state;
    playback->request.realtime = true;
    playback->request.wake_fd = eventfd(0, 0);
    add_clip(playback, "1:3600", 2);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    assert_int_equal(playback_step(playback, clock_monotonic() + 0.01), SOURCE_WAITING);
    eventfd_write(playback->request.wake_fd, 1);
    assert_int_equal(playback_step(playback, INFINITY), SOURCE_WAITING);
    close(playback->request.wake_fd);
}

static void only_a_played_file_loops_and_its_time_runs_on(void **state)
{
    struct playback *playback = *state;
    playback->settings.loop = true;
    add_clip(playback, "500:1", 3);
    assert_string_equal(playback_story(playback), "FFFE");

    playback->request.realtime = true;
    assert_true(playback_open(playback));
    for (uint64_t number = 0; number < 10; number++) {
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        number += source_take_dropped(playback->source);
        assert_int_equal(playback_sample(playback, 0, 0, 0), number % 3);
        assert_true(playback->frame.time == (double)number / 500);
    }
    assert_int_equal(playback->layouts, 1);
}

static void a_file_with_no_good_frame_does_not_loop(void **state)
{
    struct playback *playback = *state;
    playback->settings.loop = playback->request.realtime = true;
    playback_print(playback, "P2 16 16 1\n");
    for (int i = 0; i < 256; i++) {
        playback_print(playback, "2 ");
    }
    assert_string_equal(playback_story(playback), "CX");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(no_frame_comes_before_its_time),
        PLAYBACK_TEST(a_late_reader_gets_the_newest_frame_and_never_loses_the_last),
        PLAYBACK_TEST(a_deadline_or_a_wake_ends_the_wait),
        PLAYBACK_TEST(only_a_played_file_loops_and_its_time_runs_on),
        PLAYBACK_TEST(a_file_with_no_good_frame_does_not_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
