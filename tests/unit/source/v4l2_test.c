// The habits of drivers that no emulator has. This program's ioctl() stands in for them, as their
// sources describe them.
#include "source/v4l2/internal.h"
#include "support/jpegs.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <turbojpeg.h>

#include <cmocka.h>

enum { SIDE = 64 };

static struct stand_in {
    uint32_t offers[4];
    struct v4l2_pix_format present;
    bool takes_only_present; // Rockchip's HDMI input
    bool calls_all_limited;  // i.MX8's ISI, unless it is asked for a colour space
    const char *controls[2];
    int values[2];
} driver;

static int refuse(int cause)
{
    errno = cause;
    return -1;
}

static int try_format(struct v4l2_pix_format *format)
{
    if (driver.takes_only_present && format->pixelformat != driver.present.pixelformat) {
        return refuse(EINVAL);
    }
    if (driver.calls_all_limited && format->colorspace == V4L2_COLORSPACE_DEFAULT) {
        format->quantization = V4L2_QUANTIZATION_LIM_RANGE;
    }
    format->field = driver.present.field;
    return 0;
}

static int query_control(struct v4l2_queryctrl *query)
{
    const uint32_t index = query->id & ~V4L2_CTRL_FLAG_NEXT_CTRL;
    if (index >= COUNT_OF(driver.controls)) {
        return refuse(EINVAL);
    }
    *query = (struct v4l2_queryctrl){.id = index + 1, .type = V4L2_CTRL_TYPE_INTEGER};
    snprintf((char *)query->name, sizeof query->name, "%s", driver.controls[index]);
    return 0;
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    (void)fd;
    struct v4l2_fmtdesc *offer = argument;
    struct v4l2_format *format = argument;
    const struct v4l2_control *control = argument;
    switch (request) {
    case VIDIOC_ENUM_FMT:
        offer->pixelformat = driver.offers[offer->index];
        return offer->pixelformat ? 0 : refuse(EINVAL);
    case VIDIOC_G_FMT:
        format->fmt.pix = driver.present;
        return 0;
    case VIDIOC_TRY_FMT:
    case VIDIOC_S_FMT:
        return try_format(&format->fmt.pix);
    case VIDIOC_QUERYCTRL:
        return query_control(argument);
    case VIDIOC_S_CTRL:
        driver.values[control->id - 1] = control->value;
        return 0;
    default:
        return refuse(ENOTTY);
    }
}

static struct source_settings settings;
static const struct source_request request = {.settings = &settings};
static struct capture_device device;
static struct capture_format format;
static struct error error;

static void plug(uint32_t present, uint32_t other)
{
    driver = (struct stand_in){
        .offers = {other, present},
        .present = {.width = SIDE,
                    .height = SIDE,
                    .pixelformat = present,
                    .field = V4L2_FIELD_NONE},
    };
    device = (struct capture_device){.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    option_table_reset(&source_options, &settings);
}

// Returns whether the frame is measured.
static bool take(void *bytes, size_t size, struct layout *layout)
{
    static uint8_t pixels[SIDE * SIDE];
    assert_true(capture_format_negotiate(&device, &request, &format, &error));
    const struct capture_buffers buffers = {.items = {{.data = bytes}}};
    struct capture_decoder decoder = {.format = &format, .buffers = &buffers, .request = &request};
    struct capture_picture picture = {.filled.end = {size}};
    const bool whole = capture_picture_inspect(&decoder, &picture, &error) &&
                       (format.coding == CODING_PLAIN ||
                        capture_picture_decode(&decoder, &picture, pixels, &error));
    capture_decoder_close(&decoder);
    *layout = picture.layout;
    return whole;
}

static struct layout take_plain(void)
{
    struct layout layout;
    assert_true(take(NULL, (size_t)4 * SIDE * SIDE, &layout));
    return layout;
}

static void a_format_that_is_listed_but_refused_is_passed_over(void **state)
{
    (void)state;
    plug(V4L2_PIX_FMT_BGR24, V4L2_PIX_FMT_NV12);
    driver.takes_only_present = true;
    assert_int_equal(take_plain().model, COLOUR_RGB);
}

static void a_pipelines_format_is_kept(void **state)
{
    (void)state;
    plug(V4L2_PIX_FMT_UYVY, V4L2_PIX_FMT_YUYV);
    take_plain();
    assert_string_equal(format.pixels->name, "YUYV");
    device.in_pipeline = true;
    take_plain();
    assert_string_equal(format.pixels->name, "UYVY");
}

static void grey_and_rgb_are_asked_for_in_full_range(void **state)
{
    (void)state;
    static const uint32_t formats[] = {V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_GREY, V4L2_PIX_FMT_RGB24};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        plug(formats[i], formats[i]);
        driver.calls_all_limited = true;
        assert_int_equal(take_plain().limited, i == 0);
    }
}

static void of_two_fields_one_after_the_other_the_first_is_measured(void **state)
{
    (void)state;
    plug(V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_YUYV);
    driver.present.field = V4L2_FIELD_INTERLACED;
    assert_int_equal(take_plain().height, SIDE);
    driver.present.field = V4L2_FIELD_SEQ_TB;
    assert_int_equal(take_plain().height, SIDE / 2);
}

static void controls_are_found_by_their_old_names(void **state)
{
    (void)state;
    driver = (struct stand_in){.controls = {"Exposure, Auto", "Exposure (Absolute)"}};
    const struct source_controls wanted = {2,
                                           {{"auto_exposure", 1}, {"exposure_time_absolute", 150}}};
    capture_controls_set(&device, &wanted);
    assert_int_equal(driver.values[0], 1);
    assert_int_equal(driver.values[1], 150);
}

static void a_jpeg_needs_all_its_data_but_no_end_marker(void **state)
{
    (void)state;
    plug(V4L2_PIX_FMT_MJPEG, V4L2_PIX_FMT_MJPEG);
    struct test_jpeg jpeg = test_jpeg(SIDE, SIDE, 60, TJSAMP_422, 0);
    struct layout layout;
    for (size_t missing = 0; missing <= 400; missing += 200) {
        const size_t size = jpeg.size - 2 - missing;
        memset(jpeg.bytes + size, 0, sizeof jpeg.bytes - size);
        assert_int_equal(take(jpeg.bytes, size, &layout), missing == 0);
        assert_int_equal(take(jpeg.bytes, sizeof jpeg.bytes, &layout), missing == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_format_that_is_listed_but_refused_is_passed_over),
        cmocka_unit_test(a_pipelines_format_is_kept),
        cmocka_unit_test(grey_and_rgb_are_asked_for_in_full_range),
        cmocka_unit_test(of_two_fields_one_after_the_other_the_first_is_measured),
        cmocka_unit_test(controls_are_found_by_their_old_names),
        cmocka_unit_test(a_jpeg_needs_all_its_data_but_no_end_marker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
