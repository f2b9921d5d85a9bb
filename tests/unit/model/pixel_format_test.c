#include "model/pixel_format.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void each_name_and_code_finds_its_own_row(void **state)
{
    (void)state;
    for (const struct pixel_format *format = pixel_formats; format->name; format++) {
        char code[5];
        assert_ptr_equal(pixel_format_named(format->name), format);
        assert_ptr_equal(pixel_format_named(pixel_fourcc_text(format->fourcc, code)), format);
        assert_ptr_equal(pixel_format_coded(format->fourcc), format);
        assert_true(!format->alias || pixel_format_named(format->alias) == format);
    }
    assert_string_equal(pixel_format_named("mjpg")->name, "MJPEG");
    assert_null(pixel_format_named("auto"));
}

static void mark_samples(const struct layout *layout, int index, uint8_t *owners)
{
    const struct component *part = &layout->components[index];
    for (int y = 0; y < layout->height; y += 1 << part->shift_y) {
        for (int x = 0; x < layout->width; x += 1 << part->shift_x) {
            const size_t at = part->offset + (y >> part->shift_y) * part->stride +
                              (x >> part->shift_x) * part->step;
            assert_true(at + (layout->sample == SAMPLE_U16) < layout->bytes);
            assert_int_equal(owners[at]++, 0);
        }
    }
}

static void samples_lie_apart_and_inside_the_frame(void **state)
{
    (void)state;
    for (const struct pixel_format *format = pixel_formats; format->name; format++) {
        for (int shape = 0; format->coding == CODING_PLAIN && shape < 8; shape++) {
            const int width = 16 + (shape & 1);
            const int height = 16 + (shape >> 1 & 1);
            const struct pixel_planes planes =
                pixel_format_planes(format, width, height, shape & 4 ? 96 : 0);
            const struct layout layout = pixel_format_layout(format, width, height, &planes, true);
            uint8_t owners[8192] = {0};
            assert_true(layout.bytes <= planes.bytes && planes.bytes <= sizeof owners);
            for (int i = 0; i < (layout.model == COLOUR_GREY ? 1 : 3); i++) {
                mark_samples(&layout, i, owners);
            }
        }
    }
}

static void luma_alone_spans_only_its_plane(void **state)
{
    (void)state;
    const struct pixel_format *nv12 = pixel_format_named("NV12");
    const struct pixel_planes planes = pixel_format_planes(nv12, 1920, 1080, 0);
    const struct layout layout = pixel_format_layout(nv12, 1920, 1080, &planes, false);
    assert_int_equal(planes.bytes, 1920 * 1080 * 3 / 2);
    assert_int_equal(layout.bytes, 1920 * 1080);
    assert_int_equal(layout.model, COLOUR_GREY);
    assert_true(layout.limited);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_name_and_code_finds_its_own_row),
        cmocka_unit_test(samples_lie_apart_and_inside_the_frame),
        cmocka_unit_test(luma_alone_spans_only_its_plane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
