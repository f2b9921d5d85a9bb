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

static void start(struct feed *feed, uint32_t fourcc, const void *first, size_t size)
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
    feed->request.path = LOOPBACK;
    feed->request.realtime = true;
    feed->settings.fps = 0.01; // so that no pause of the guest's makes a frame stale
}

static void expect_level(struct feed *feed, int level)
{
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    assert_in_range(feed_sample(feed, 0, WIDTH - 1, HEIGHT - 1), level - 6, level + 6);
}

static void bad_mjpeg_frames_are_dropped_and_their_buffers_come_back(void **state)
{
    struct feed *feed = *state;
    struct test_jpeg jpeg = test_jpeg(WIDTH, HEIGHT, 90, TJSAMP_422, 0);
    test_jpeg_strip_tables(&jpeg);
    start(feed, V4L2_PIX_FMT_MJPEG, jpeg.bytes, jpeg.size);
    expect_level(feed, 90);
    assert_string_equal(source_info(feed->source)->format, "MJPEG");
    for (size_t i = 1; i <= 20; i++) {
        send(jpeg.bytes, jpeg.size * i / 21);
        assert_int_equal(feed_read(feed), SOURCE_CORRUPT);
    }
    assert_int_equal(source_take_dropped(feed->source), 20);

    jpeg = test_jpeg(WIDTH, HEIGHT, 180, TJSAMP_422, 0);
    test_jpeg_splice(&jpeg, jpeg.size - 2, 0, "stray bytes, quite a few", 24);
    test_jpeg_splice(&jpeg, jpeg.size, 0, "\xff\xd8\xff after the end", 17);
    send(jpeg.bytes, jpeg.size);
    expect_level(feed, 180);
}

static void the_newest_whole_frame_is_taken(void **state)
{
    struct feed *feed = *state;
    uint8_t pixels[WIDTH * HEIGHT] = {0};
    start(feed, V4L2_PIX_FMT_GREY, pixels, sizeof pixels);
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    for (int cut = 0; cut < 2; cut++) {
        memset(pixels, 50, sizeof pixels);
        send(pixels, sizeof pixels);
        memset(pixels, 100, sizeof pixels);
        send(pixels, sizeof pixels - cut);
        expect_level(feed, cut ? 50 : 100);
        assert_int_equal(source_take_dropped(feed->source), 1);
    }
}

static void a_stride_past_the_buffer_is_refused(void **state)
{
    struct feed *feed = *state;
    const uint8_t pixels[WIDTH * HEIGHT] = {0};
    start(feed, V4L2_PIX_FMT_GREY, pixels, sizeof pixels);
    feed->settings.stride = 2 * WIDTH;
    assert_false(feed_open(feed));
    assert_true(feed_said(feed, "overrun the driver's buffers"));
    assert_true(feed_said(feed, "set source.stride"));
}

static void the_settings_stride_overrules_the_drivers(void **state)
{
    enum { STRIDE = WIDTH + 16 };
    struct feed *feed = *state;
    uint8_t pixels[HEIGHT][STRIDE];
    for (int y = 0; y < HEIGHT; y++) {
        memset(pixels[y], 255, STRIDE);
        memset(pixels[y], y, WIDTH);
    }
    // The buffers end at a page, which leaves room for rows that the driver does not know of.
    start(feed, V4L2_PIX_FMT_GREY, pixels, sizeof pixels);
    feed->settings.stride = STRIDE;
    assert_true(feed_open(feed));
    send(pixels, sizeof pixels); // a frame from before the open has lost its length
    assert_int_equal(feed_read(feed), SOURCE_FRAME);
    for (int y = 0; y < HEIGHT; y++) {
        assert_int_equal(feed_sample(feed, 0, WIDTH - 1, y), y);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FEED_TEST(bad_mjpeg_frames_are_dropped_and_their_buffers_come_back),
        FEED_TEST(the_newest_whole_frame_is_taken),
        FEED_TEST(a_stride_past_the_buffer_is_refused),
        FEED_TEST(the_settings_stride_overrules_the_drivers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
