#include "base/clock.h"
#include "support/playback.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <cmocka.h>

static void add_clip(struct feed *feed, const char *rate, int frames)
{
    feed_print(feed, "YUV4MPEG2 W16 H16 F%s Cmono\n", rate);
    for (int i = 0; i < frames; i++) {
        feed_print(feed, "FRAME\n");
        feed_repeat(feed, i, 256);
    }
}

static void no_frame_comes_before_its_time(void **state)
{
    struct feed *feed = *state;
    feed->request.realtime = true;
    add_clip(feed, "50:1", 6);
    const double start = clock_monotonic();
    uint64_t frames = 0;
    while (feed_read(feed) == SOURCE_FRAME) {
        assert_true(clock_monotonic() - start >= feed_sample(feed, 0, 0, 0) / 50 - 1e-6);
        frames++;
    }
    assert_int_equal(frames + source_take_dropped(feed->source), 6);
}

static void a_late_reader_gets_the_newest_frame_and_never_loses_the_last(void **state)
{
    struct feed *feed = *state;
    feed->request.realtime = true;
    add_clip(feed, "1000:1", 10);
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    usleep(20000);
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    assert_int_equal(feed_sample(feed, 0, 0, 0), 9);
    assert_int_equal(source_take_dropped(feed->source), 8);
    assert_int_equal(feed_read(feed), SOURCE_END);
}

static void a_deadline_or_a_wake_ends_the_wait(void **state)
{
    struct feed *feed = *state;
    feed->request.realtime = true;
    feed->request.wake_fd = eventfd(0, 0);
    add_clip(feed, "1:3600", 2);
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    assert_int_equal(feed_step(feed, clock_monotonic() + 0.01), SOURCE_WAITING);
    eventfd_write(feed->request.wake_fd, 1);
    assert_int_equal(feed_step(feed, INFINITY), SOURCE_WAITING);
    close(feed->request.wake_fd);
}

static void only_a_played_file_loops_and_its_time_runs_on(void **state)
{
    struct feed *feed = *state;
    feed->settings.loop = true;
    add_clip(feed, "500:1", 3);
    assert_string_equal(feed_story(feed), "FFFE");

    feed->request.realtime = true;
    assert_true(feed_open(feed));
    for (uint64_t number = 0; number < 10; number++) {
        assert_int_equal(feed_read(feed), SOURCE_FRAME);
        number += source_take_dropped(feed->source);
        assert_int_equal(feed_sample(feed, 0, 0, 0), number % 3);
        assert_true(feed->frame.time == (double)number / 500);
    }
    assert_int_equal(feed->layouts, 1);
}

static void a_file_with_no_good_frame_does_not_loop(void **state)
{
    struct feed *feed = *state;
    feed->settings.loop = feed->request.realtime = true;
    feed_print(feed, "P2 16 16 1\n");
    for (int i = 0; i < 256; i++) {
        feed_print(feed, "2 ");
    }
    assert_string_equal(feed_story(feed), "CX");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(no_frame_comes_before_its_time),
        FEED_TEST(a_late_reader_gets_the_newest_frame_and_never_loses_the_last),
        FEED_TEST(a_deadline_or_a_wake_ends_the_wait),
        FEED_TEST(only_a_played_file_loops_and_its_time_runs_on),
        FEED_TEST(a_file_with_no_good_frame_does_not_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
