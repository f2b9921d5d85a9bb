#include "support/guest_camera.h"
#include "support/jpegs.h"
#include "support/playback.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <turbojpeg.h>
#include <unistd.h>

#include <cmocka.h>

enum { WIDTH = 64, HEIGHT = 48 };

static int writer = -1;

static void send(const void *bytes, size_t size)
{
    assert_int_equal(write(writer, bytes, size), size);
}

static void start(struct playback *playback, uint32_t fourcc, const void *first, size_t size)
{
    if (writer >= 0) {
        close(writer);
    }
    writer = open(LOOPBACK, O_RDWR);
    struct v4l2_format format = {
        .type = V4L2_BUF_TYPE_VIDEO_OUTPUT,
        .fmt.pix = {.width = WIDTH, .height = HEIGHT, .pixelformat = fourcc},
    };
    assert_int_equal(ioctl(writer, VIDIOC_S_FMT, &format), 0);
    assert_int_equal(ioctl(writer, VIDIOC_STREAMON, &format.type), 0);
    send(first, size);
    playback->request.path = LOOPBACK;
    playback->request.realtime = true;
    playback->settings.fps = 0.01; // so that no pause of the guest's makes a frame stale
}

static void expect_level(struct playback *playback, int level)
{
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    assert_in_range(playback_sample(playback, 0, WIDTH - 1, HEIGHT - 1), level - 6, level + 6);
}

static void bad_mjpeg_frames_are_dropped_and_their_buffers_come_back(void **state)
{
    struct playback *playback = *state;
    struct test_jpeg jpeg = test_jpeg(WIDTH, HEIGHT, 90, TJSAMP_422, 0);
    test_jpeg_strip_tables(&jpeg);
    start(playback, V4L2_PIX_FMT_MJPEG, jpeg.bytes, jpeg.size);
    expect_level(playback, 90);
    assert_string_equal(source_info(playback->source)->format, "MJPEG");
    for (size_t i = 1; i <= 20; i++) {
        send(jpeg.bytes, jpeg.size * i / 21);
        assert_int_equal(playback_read(playback), SOURCE_CORRUPT);
    }
    assert_int_equal(source_take_dropped(playback->source), 20);

    jpeg = test_jpeg(WIDTH, HEIGHT, 180, TJSAMP_422, 0);
    test_jpeg_splice(&jpeg, jpeg.size - 2, 0, "stray bytes, quite a few", 24);
    test_jpeg_splice(&jpeg, jpeg.size, 0, "\xff\xd8\xff after the end", 17);
    send(jpeg.bytes, jpeg.size);
    expect_level(playback, 180);
}

static void the_newest_whole_frame_is_taken(void **state)
{
    struct playback *playback = *state;
    uint8_t pixels[WIDTH * HEIGHT] = {0};
    start(playback, V4L2_PIX_FMT_GREY, pixels, sizeof pixels);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    for (int cut = 0; cut < 2; cut++) {
        memset(pixels, 50, sizeof pixels);
        send(pixels, sizeof pixels);
        memset(pixels, 100, sizeof pixels);
        send(pixels, sizeof pixels - cut);
        expect_level(playback, cut ? 50 : 100);
        assert_int_equal(source_take_dropped(playback->source), 1);
    }
}

static void a_burst_is_taken_in_order_where_every_frame_is_wanted(void **state)
{
    struct playback *playback = *state;
    uint8_t pixels[WIDTH * HEIGHT] = {0};
    start(playback, V4L2_PIX_FMT_GREY, pixels, sizeof pixels);
    playback->request.every_frame = true;
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    assert_int_equal(playback_step(playback, 0), SOURCE_WAITING);
    for (int level = 50; level <= 100; level += 50) {
        memset(pixels, level, sizeof pixels);
        send(pixels, sizeof pixels);
    }
    expect_level(playback, 50);
    const double first = playback->frame.time;
    expect_level(playback, 100);
    assert_true(playback->frame.time > first);
    assert_int_equal(source_take_dropped(playback->source), 0);
}

static void a_stride_past_the_buffer_is_refused(void **state)
{
    struct playback *playback = *state;
    const uint8_t pixels[WIDTH * HEIGHT] = {0};
    start(playback, V4L2_PIX_FMT_GREY, pixels, sizeof pixels);
    playback->settings.stride = 2 * WIDTH;
    assert_false(playback_open(playback));
    assert_true(playback_said(playback, "overrun the driver's buffers"));
    assert_true(playback_said(playback, "set source.stride"));
}

static void the_settings_stride_overrules_the_drivers(void **state)
{
    enum { STRIDE = WIDTH + 16 };
    struct playback *playback = *state;
    uint8_t pixels[HEIGHT][STRIDE];
    for (int y = 0; y < HEIGHT; y++) {
        memset(pixels[y], 255, STRIDE);
        memset(pixels[y], y, WIDTH);
    }
    // The buffers end at a page, which leaves room for rows that the driver does not know of.
    start(playback, V4L2_PIX_FMT_GREY, pixels, sizeof pixels);
    playback->settings.stride = STRIDE;
    assert_true(playback_open(playback));
    send(pixels, sizeof pixels); // a frame from before the open has lost its length
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    for (int y = 0; y < HEIGHT; y++) {
        assert_int_equal(playback_sample(playback, 0, WIDTH - 1, y), y);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(bad_mjpeg_frames_are_dropped_and_their_buffers_come_back),
        PLAYBACK_TEST(the_newest_whole_frame_is_taken),
        PLAYBACK_TEST(a_burst_is_taken_in_order_where_every_frame_is_wanted),
        PLAYBACK_TEST(a_stride_past_the_buffer_is_refused),
        PLAYBACK_TEST(the_settings_stride_overrules_the_drivers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
