#include "base/clock.h"
#include "support/jpegs.h"
#include "support/playback.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/eventfd.h>
#include <turbojpeg.h>
#include <unistd.h>

#include <cmocka.h>

static int open_live(struct playback *playback)
{
    playback->request.realtime = true;
    return playback_open_pipe(playback);
}

static void send(int pipe, const void *bytes, size_t size)
{
    assert_int_equal(write(pipe, bytes, size), size);
}

static void send_pgm(int pipe, int side, int level)
{
    static uint8_t pixels[1024 * 1024];
    memset(pixels, level, (size_t)side * side);
    dprintf(pipe, "P5 %d %d 255\n", side, side);
    send(pipe, pixels, (size_t)side * side);
}

static void a_busy_reader_never_holds_the_producer_up(void **state)
{
    struct playback *playback = *state;
    const int pipe = open_live(playback);
    send_pgm(pipe, 16, 0);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    dprintf(pipe, "P5 1024 1024 255\n..");
    assert_int_equal(playback_step(playback, INFINITY), SOURCE_LAYOUT);
    static const uint8_t rest[1024 * 1024 - 2];
    send(pipe, rest, sizeof rest);

    // Far more than a pipe holds, with nobody calling source_read().
    for (int level = 1; level <= 30; level++) {
        send_pgm(pipe, 1024, level);
    }
    playback_end_pipe(playback);
    uint64_t frames = 0;
    double last = 0;
    for (; playback_read(playback) == SOURCE_FRAME; frames++) {
        last = playback_sample(playback, 0, 1023, 1023);
        assert_true(last >= 28);
    }
    assert_int_equal(last, 30);
    assert_int_equal(frames + source_take_dropped(playback->source), 31);
}

static void half_a_frame_waits_for_the_rest(void **state)
{
    struct playback *playback = *state;
    playback->request.wake_fd = eventfd(0, 0);
    const int pipe = open_live(playback);
    const struct test_jpeg jpeg = test_jpeg(32, 32, 80, TJSAMP_420, 0);
    for (int frame = 0; frame < 2; frame++) {
        send(pipe, jpeg.bytes, jpeg.size - 1);
        assert_int_equal(playback_step(playback, clock_monotonic() + 0.02), SOURCE_WAITING);
        send(pipe, jpeg.bytes + jpeg.size - 1, 1);
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
        assert_in_range(playback_sample(playback, 0, 31, 31), 74, 86);
    }
    send(pipe, jpeg.bytes, jpeg.size / 2);
    eventfd_write(playback->request.wake_fd, 1);
    assert_int_equal(playback_step(playback, INFINITY), SOURCE_WAITING);
    close(playback->request.wake_fd);
}

static void corrupt_frames_are_told_and_counted(void **state)
{
    struct playback *playback = *state;
    const int pipe = open_live(playback);
    send_pgm(pipe, 16, 1);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    dprintf(pipe, "P5 16 16 255\nshort");
    playback_end_pipe(playback);
    assert_int_equal(playback_read(playback), SOURCE_CORRUPT);
    assert_true(playback_said(playback, "cut short"));
    assert_int_equal(playback_read(playback), SOURCE_END);
    assert_int_equal(source_take_dropped(playback->source), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(a_busy_reader_never_holds_the_producer_up),
        PLAYBACK_TEST(half_a_frame_waits_for_the_rest),
        PLAYBACK_TEST(corrupt_frames_are_told_and_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
