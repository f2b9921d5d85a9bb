#include "pipeline/known_frame.h"

#include "base/util.h"
#include "model/pixel_format.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { WIDTH = 302, HEIGHT = 214 }; // more than one tile

static double sample_at(const struct layout *layout, const uint8_t *data, int index, int x, int y)
{
    const struct component *component = &layout->components[index];
    return data[component->offset + y * component->stride + x * component->step];
}

static long luma_at(const struct layout *layout, const uint8_t *data, int x, int y)
{
    double level = sample_at(layout, data, 0, x, y);
    if (layout->model == COLOUR_RGB) {
        level = 0.299 * level + 0.587 * sample_at(layout, data, 1, x, y) +
                0.114 * sample_at(layout, data, 2, x, y);
    }
    if (layout->limited) {
        level = (level - 16) * 255 / 219;
    }
    return lround(CLAMP(level, 0, 255));
}

static void check_layout(const struct layout *layout)
{
    uint8_t *data = calloc(1, layout->bytes);
    assert_non_null(data);
    known_frame_draw(layout, 0, data);
    int black = 0;
    int white = 0;
    for (int y = 0; y < HEIGHT; y++) {
        uint8_t row[WIDTH];
        known_frame_luma(layout, y, row);
        for (int x = 0; x < WIDTH; x++) {
            assert_int_equal(row[x], luma_at(layout, data, x, y));
            black += row[x] == 0;
            white += row[x] == UINT8_MAX;
        }
    }
    assert_true(black > 0 && white > 0);
    free(data);
}

// If it were not, a sound device would be refused.
static void its_luma_is_as_promised_in_every_kind_of_layout(void **state)
{
    (void)state;
    const char *const names[] = {"GREY", "YUYV", "UYVY", "NV12", "YU12", "NV24", "RGB24", "XR24"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct pixel_format *format = pixel_format_named(names[i]);
        const struct pixel_planes planes = pixel_format_planes(format, WIDTH, HEIGHT, 0);
        struct layout layout = pixel_format_layout(format, WIDTH, HEIGHT, &planes, true);
        layout.limited = false;
        check_layout(&layout);
        layout.limited = true;
        check_layout(&layout);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(its_luma_is_as_promised_in_every_kind_of_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
