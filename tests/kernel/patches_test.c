#include "model/pixel_format.h"
#include "support/measure.h"

#include <stdlib.h>
#include <string.h>

// Four pixels each way to a patch's pixel, in the frame's left half.
enum { HEIGHT = 4 * PATCH_SIDE, WIDTH = 2 * HEIGHT };

static const double left_half[] = {0, 0, 0.5, 0, 0.5, 1, 0, 1};
static uint8_t pixels[HEIGHT][WIDTH][3];

static void fill_randomly(uint32_t seed)
{
    for (size_t i = 0; i < sizeof pixels; i++) {
        ((uint8_t *)pixels)[i] = (uint8_t)(random_next(&seed) >> 8);
    }
}

static struct zone_settings *add_zone(struct measure *measure, const double *corners, int count)
{
    struct zone_settings *zone = measure_add_zone(measure, "zone", corners, count);
    zone->has_patch = true;
    return zone;
}

static void expect_means(const struct patch_result *result, int left)
{
    assert_true(result->fresh);
    for (int i = 0; i < 3 * PATCH_PIXELS; i++) {
        const int x = i / 3 % PATCH_SIDE, y = i / 3 / PATCH_SIDE;
        int sum = 0;
        for (int k = 0; k < 16; k++) {
            sum += pixels[4 * y + k / 4][MAX(left + 4 * x + k % 4, 0)][i % 3];
        }
        assert_int_equal(result->patch.pixels[i / 3][i % 3], (sum + 8) / 16);
    }
}

static void a_patch_is_the_means_of_its_zone_and_is_cut_when_needed(void **state)
{
    (void)state;
    struct measure *measure = measure_create();
    add_zone(measure, left_half, 4);
    add_zone(measure, (const double[]){1, 1, 1, 0, 0.5, 0, 0.5, 1}, 4); // anticlockwise
    for (int family = FAMILY_TILE; family <= FAMILY_STRIP; family++) {
        measure->settings.opencl.kernels = family;
        measure_plan(measure, pixel_format_packed("RGB24", WIDTH, HEIGHT));
        fill_randomly(1);
        const struct patch_batch patches = measure_frame(measure, pixels)->patches;
        expect_means(&patches.results[0], 0);
        expect_means(&patches.results[1], HEIGHT);

        fill_randomly(2);
        patches.requests[0] = (struct patch_request){.due = true, .shift = {-7, 0}};
        measure_frame(measure, pixels);
        expect_means(&patches.results[0], -7);
        assert_false(patches.results[1].fresh);

        memset(pixels, 9, sizeof pixels);
        measure_frame(measure, pixels);
        expect_means(&patches.results[1], HEIGHT);
    }
    measure_free(measure);
}

static void nothing_outside_a_zone_shows_in_its_patch(void **state)
{
    (void)state;
    struct measure *measure = measure_create();
    add_zone(measure, (const double[]){0.1, 0.1, 0.9, 0.3, 0.3, 0.9}, 3);
    add_zone(measure, (const double[]){0, 0.2, 0.2, 0, 0.6, 0.35, 1, 0.8, 0.8, 1}, 5);
    struct polygon_list *holes = &add_zone(measure, left_half, 4)->shape.exclude;
    holes->items[holes->count++] = measure->settings.zones.items[0].shape.polygon;
    measure_plan(measure, pixel_format_packed("RGB24", WIDTH, HEIGHT));
    // Each zone is bright in one colour, with a pixel to spare around it.
    memset(pixels, 0, sizeof pixels);
    for (int i = 0; i < 9 * 3 * HEIGHT; i++) {
        const int zone = i % 3, y = i / 3 % HEIGHT, dx = i / 3 / HEIGHT % 3 - 1,
                  dy = i / 9 / HEIGHT - 1;
        bool inside[WIDTH];
        zone_fill_row(&measure->settings.zones.items[zone].shape, WIDTH, HEIGHT, y, inside);
        for (int x = 0; x < WIDTH; x++) {
            pixels[CLAMP(y + dy, 0, HEIGHT - 1)][CLAMP(x + dx, 0, WIDTH - 1)][zone] |=
                inside[x] ? 200 : 0;
        }
    }
    const struct patch_result *results = measure_frame(measure, pixels)->patches.results;
    for (int i = 0; i < 3 * PATCH_PIXELS; i++) {
        assert_int_equal(results[i % 3].patch.pixels[i / 3][i % 3], 200);
    }
    measure_free(measure);
}

static void video_and_deep_frames_give_the_same_colours(void **state)
{
    (void)state;
    struct measure *measure = measure_create();
    add_zone(measure, NULL, 0);
    struct layout video = pixel_format_packed("YUYV", 32, 32), deep = layout_grey(32, 32);
    video.limited = true;
    deep.sample = SAMPLE_F32;
    deep.components[0] = (struct component){.step = 4, .stride = 4 * 32};
    deep.bytes *= 4;
    uint8_t orange[32 * 16][4];
    float grey[32 * 32];
    for (int i = 0; i < 32 * 32; i++) {
        memcpy(orange[i / 2], (const uint8_t[]){123, 91, 123, 175}, 4);
        grey[i] = 0.4F;
    }
    measure_plan(measure, video);
    const uint8_t *pixel = measure_frame(measure, orange)->patches.results->patch.pixels[99];
    assert_memory_equal(pixel, ((const uint8_t[]){200, 101, 50}), 3);
    measure_plan(measure, deep);
    pixel = measure_frame(measure, grey)->patches.results->patch.pixels[99];
    assert_memory_equal(pixel, ((const uint8_t[]){102, 102, 102}), 3);
    measure_free(measure);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_patch_is_the_means_of_its_zone_and_is_cut_when_needed),
        cmocka_unit_test(nothing_outside_a_zone_shows_in_its_patch),
        cmocka_unit_test(video_and_deep_frames_give_the_same_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
