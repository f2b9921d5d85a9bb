#include "base/clock.h"
#include "model/pixel_format.h"
#include "support/guest_camera.h"
#include "support/playback.h"

#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum { WIDTH = 320, HEIGHT = 180, FULL_COLOUR_BARS = 1, NO_TEXT = 2 };

static void want_control(struct playback *playback, const char *name, int value)
{
    struct source_controls *controls = &playback->settings.controls;
    struct source_control *control = &controls->items[controls->count++];
    snprintf(control->name, sizeof control->name, "%s", name);
    control->value = value;
}

static struct playback *on_camera(void **state, const char *path)
{
    struct playback *playback = *state;
    playback->request.path = path;
    playback->request.realtime = true;
    playback->settings.timeout = 60;
    playback->settings.controls.count = 0;
    playback_describe(playback, "auto", WIDTH, HEIGHT);
    want_control(playback, "test_pattern", FULL_COLOUR_BARS);
    want_control(playback, "osd_text_mode", NO_TEXT);
    return playback;
}

static void expect_first_frame(struct playback *playback)
{
    if (!playback_open(playback) || playback_read(playback) != SOURCE_FRAME) {
        fail_msg("%s: %s", playback->settings.format, playback->error.message);
    }
}

// From 0 to 1; chroma is centred on 0.
static double level(const struct playback *playback, int component, int x, int y)
{
    const struct layout *layout = &playback->layout;
    const double sample = playback_sample(playback, component, x, y) * 255 / layout->white;
    if (layout->model == COLOUR_YUV && component > 0) {
        return (sample - 128) / (layout->limited ? 224 : 255);
    }
    return layout->limited ? (sample - 16) / 219 : sample / 255;
}

static void expect_colour_bars(const struct playback *playback)
{
    const struct pixel_format *format = pixel_format_named(source_info(playback->source)->format);
    for (int bar = 0; bar < 8; bar++) {
        const double rgb[] = {!(bar & 2), !(bar & 4), !(bar & 1)};
        const double luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
        const double yuv[] = {luma, (rgb[2] - luma) / 1.772, (rgb[0] - luma) / 1.402};
        const double bt709_luma = 0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2];
        const double *by_model[] = {[COLOUR_GREY] = &bt709_luma, yuv, rgb};
        const double *expected =
            by_model[format->coding == CODING_PLAIN ? format->model : COLOUR_RGB];
        for (int i = 0; i < (playback->layout.model == COLOUR_GREY ? 1 : 3); i++) {
            const double actual = level(playback, i, (2 * bar + 1) * WIDTH / 16, HEIGHT - 3);
            if (fabs(actual - expected[i]) > 0.04) {
                fail_msg("%s, bar %d, component %d: %g, not %g", playback->settings.format, bar, i,
                         actual, expected[i]);
            }
        }
    }
}

static void every_format_shows_the_colour_bars(void **state)
{
    for (const struct pixel_format *format = pixel_formats; format->name; format++) {
        if (format->coding == CODING_JPEG || strcmp(format->name, "Y14") == 0) {
            continue; // vivid has neither
        }
        const bool own_planes = strchr(format->name, 'M');
        struct playback *playback = on_camera(state, own_planes ? VIVID_MULTIPLANAR : VIVID);
        playback_describe(playback, format->name, WIDTH, HEIGHT);
        playback->request.colour = true;
        expect_first_frame(playback);
        assert_string_equal(source_info(playback->source)->format, format->name);
        assert_int_equal(playback->frame.buffer >= 0, format->coding == CODING_PLAIN);
        expect_colour_bars(playback);
    }
}

static void padded_rows_show_the_same_bars(void **state)
{
    static const char *const formats[] = {"GREY", "YUYV", "NV12", "YU12", "NV12M"};
    for (size_t i = 0; i < 2 * COUNT_OF(formats); i++) {
        struct playback *playback = on_camera(state, i < 6 ? VIVID : VIVID_MULTIPLANAR);
        playback_describe(playback, formats[i / 2], WIDTH, HEIGHT);
        playback->settings.stride = 768;
        playback->request.colour = i % 2;
        expect_first_frame(playback);
        assert_int_equal(playback->layout.components[0].stride, 768);
        expect_colour_bars(playback);
    }
}

static void the_drivers_range_is_believed(void **state)
{
    enum { QUANTIZATION_FULL = 1 };
    struct playback *playback = on_camera(state, VIVID);
    for (int full = 1; full >= 0; full--) {
        guest_control(VIVID, "Quantization", full ? QUANTIZATION_FULL : 0);
        expect_first_frame(playback);
        assert_string_equal(source_info(playback->source)->format, "YUYV");
        assert_int_equal(playback->layout.limited, !full);
        expect_colour_bars(playback);
    }
}

static void exported_buffers_hold_the_frames(void **state)
{
    struct playback *playback = on_camera(state, VIVID);
    playback->request.export_buffers = true;
    expect_first_frame(playback);
    const struct capture_buffer *buffer =
        &source_info(playback->source)->buffers[playback->frame.buffer];
    void *shared = mmap(NULL, buffer->bytes, PROT_READ, MAP_SHARED, buffer->dmabuf, 0);
    assert_true(shared != MAP_FAILED);
    assert_memory_equal(shared, playback->frame.data, playback->layout.bytes);
    munmap(shared, buffer->bytes);
}

static void a_manual_value_holds_wherever_its_mode_is_listed_and_at_each_open(void **state)
{
    struct playback *playback = on_camera(state, VIVID);
    want_control(playback, "gain", 77);
    want_control(playback, "gain_automatic", 0);
    guest_control(VIVID, "Gain, Automatic", 1);
    for (int i = 0; i < 2; i++) {
        expect_first_frame(playback);
        assert_int_equal(guest_control(VIVID, "Gain", 5), 77);
        assert_int_equal(guest_control(VIVID, "Gain, Automatic", 1), 0);
    }
}

static void frames_from_before_a_pause_are_dropped_and_counted(void **state)
{
    enum { BLACK = 5 };
    struct playback *playback = on_camera(state, VIVID);
    expect_first_frame(playback);
    sleep(2); // every buffer fills, and the driver has nowhere to put what follows
    guest_control(VIVID, "Test Pattern", BLACK);
    assert_int_equal(playback_read(playback), SOURCE_FRAME);
    assert_true(level(playback, 0, 0, 0) < 0.04);
    assert_true(source_take_dropped(playback->source) >= 30);
}

static void a_camera_is_thinned_out_to_a_rate_that_it_lacks(void **state)
{
    struct playback *playback = on_camera(state, VIVID);
    playback->settings.fps = 7; // vivid has 5 and 10
    expect_first_frame(playback);
    // A frame's own time is that of its exposure, which may be well before it is delivered.
    const double start = clock_monotonic();
    for (int i = 0; i < 21; i++) {
        assert_int_equal(playback_read(playback), SOURCE_FRAME);
    }
    // The first of them falls due half an interval after a moment that was just before the start.
    assert_true(clock_monotonic() - start >= 20.0 / 7);
}

static void twenty_bad_frames_do_not_use_up_four_buffers(void **state)
{
    struct playback *playback = on_camera(state, VIVID);
    playback->request.realtime = false;
    expect_first_frame(playback);
    assert_int_equal(source_info(playback->source)->buffer_count, 4);
    for (int i = 0; i < 20; i++) {
        source_take_dropped(playback->source);
        guest_control(VIVID, "Inject V4L2_BUF_FLAG_ERROR", 1);
        while (source_take_dropped(playback->source) == 0) {
            assert_in_set(playback_read(playback), ((uintmax_t[]){SOURCE_FRAME, SOURCE_CORRUPT}),
                          2);
        }
    }
    assert_true(playback_said(playback, "marked a frame as damaged"));
    while (playback_read(playback) == SOURCE_CORRUPT) {
    }
    expect_colour_bars(playback);
}

static void expect_failure(struct playback *playback, const char *text)
{
    enum source_status status;
    while ((status = playback_read(playback)) == SOURCE_FRAME || status == SOURCE_CORRUPT) {
    }
    assert_int_equal(status, SOURCE_FAILED);
    if (!playback_said(playback, text)) {
        fail_msg("%s", playback->error.message);
    }
}

static void a_stall_can_be_woken_from_and_ends_in_a_failure(void **state)
{
    struct playback *playback = on_camera(state, VIVID);
    playback->request.wake_fd = eventfd(0, 0);
    expect_first_frame(playback);
    guest_control(VIVID, "Percentage of Dropped Buffers", 100);
    eventfd_write(playback->request.wake_fd, 1);
    assert_int_equal(playback_step(playback, INFINITY), SOURCE_WAITING);
    eventfd_read(playback->request.wake_fd, &(eventfd_t){0});
    playback->settings.timeout = 0.5;
    expect_failure(playback, "no frame came for 0.5 s");
    guest_control(VIVID, "Percentage of Dropped Buffers", 0);
    close(playback->request.wake_fd);
}

static void a_fatal_stream_error_is_cured_by_opening_again(void **state)
{
    struct playback *playback = on_camera(state, VIVID);
    expect_first_frame(playback);
    guest_control(VIVID, "Inject Fatal Streaming Error", 1);
    expect_failure(playback, "cannot go on streaming");
    expect_first_frame(playback);
}

static int lowest_free_descriptor(void)
{
    const int fd = open("/", O_RDONLY);
    close(fd);
    return fd;
}

// The old node's number is free again only if no descriptor or mapping of it is left.
static void a_replugged_camera_comes_back_under_its_name(void **state)
{
    struct playback *playback = on_camera(state, VIVID);
    playback->request.export_buffers = true;
    const int descriptor = lowest_free_descriptor();
    for (int i = 0; i < 3; i++) {
        expect_first_frame(playback);
        expect_colour_bars(playback);
        guest_plug(false);
        expect_failure(playback, "no such camera");
        assert_false(playback_open(playback));
        assert_int_equal(lowest_free_descriptor(), descriptor);
        guest_plug(true);
    }
}

static void what_cannot_capture_says_what_it_is(void **state)
{
    struct playback *playback = on_camera(state, VIVID_METADATA);
    expect_failure(playback, "metadata node, and its pictures are usually on the node before");
    on_camera(state, LOOPBACK);
    expect_failure(playback, "nothing writes to yet");

    on_camera(state, VIVID);
    playback_describe(playback, "MJPEG", 0, 0);
    expect_failure(playback, "offers no MJPEG");
    assert_true(playback_said(playback, "It offers: YUYV"));

    on_camera(state, VIVID);
    guest_control(VIVID, "Inject VIDIOC_STREAMON Error", 1);
    expect_failure(playback, "link the sensor to this node with media-ctl");

    struct source *other = source_open(&playback->request, &playback->error);
    assert_non_null(other);
    expect_failure(playback, "the camera is busy");
    source_close(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAYBACK_TEST(every_format_shows_the_colour_bars),
        PLAYBACK_TEST(padded_rows_show_the_same_bars),
        PLAYBACK_TEST(the_drivers_range_is_believed),
        PLAYBACK_TEST(exported_buffers_hold_the_frames),
        PLAYBACK_TEST(a_manual_value_holds_wherever_its_mode_is_listed_and_at_each_open),
        PLAYBACK_TEST(frames_from_before_a_pause_are_dropped_and_counted),
        PLAYBACK_TEST(a_camera_is_thinned_out_to_a_rate_that_it_lacks),
        PLAYBACK_TEST(twenty_bad_frames_do_not_use_up_four_buffers),
        PLAYBACK_TEST(a_stall_can_be_woken_from_and_ends_in_a_failure),
        PLAYBACK_TEST(a_fatal_stream_error_is_cured_by_opening_again),
        PLAYBACK_TEST(a_replugged_camera_comes_back_under_its_name),
        PLAYBACK_TEST(what_cannot_capture_says_what_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
