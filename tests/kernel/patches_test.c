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
    const int index = measure->settings.zones.count - 1;
    patch_list_add(&measure->settings.patches,
                   (struct patch_spec){PATCH_SIDE, PATCH_SIDE, .zone = index});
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
        assert_int_equal(result->pixels[i / 3][i % 3], (sum + 8) / 16);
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
        expect_means(patches.items[0].result, 0);
        expect_means(patches.items[1].result, HEIGHT);

        fill_randomly(2);
        *patches.items[0].request = (struct patch_request){.due = true, .shift = {-7, 0}};
        measure_frame(measure, pixels);
        expect_means(patches.items[0].result, -7);
        assert_false(patches.items[1].result->fresh);

        memset(pixels, 9, sizeof pixels);
        measure_frame(measure, pixels);
        expect_means(patches.items[1].result, HEIGHT);
    }
    measure_free(measure);
}

// Each of the patch's pixels covers a block of 4 x 4, which starts at `origin` for the first and
// moves by `across` for each column and by `down` for each row.
static void expect_blocks(const struct patch_slot *patch, const int origin[2], const int across[2],
                          const int down[2])
{
    for (int i = 0; i < patch->width * patch->height; i++) {
        const int column = i % patch->width;
        const int row = i / patch->width;
        const int x = origin[0] + column * across[0] + row * down[0];
        const int y = origin[1] + column * across[1] + row * down[1];
        for (int colour = 0; colour < 3; colour++) {
            int sum = 0;
            for (int k = 0; k < 16; k++) {
                sum += pixels[y + k / 4][x + k % 4][colour];
            }
            assert_int_equal(patch->result->pixels[i][colour], (sum + 8) / 16);
        }
    }
}

static void patches_of_any_size_and_direction_keep_their_order(void **state)
{
    (void)state;
    struct measure *measure = measure_create();
    // Blocks of 28 x 12 pixels, whose bytes need padding on the device. The second is turned.
    const double right = 28.0 / WIDTH, bottom = 12.0 / HEIGHT;
    const double turned_right = 0.5 + 12.0 / WIDTH, turned_bottom = 0.5 + 28.0 / HEIGHT;
    const struct patch_spec upright = {
        7, 3, PATCH_NO_ZONE, .corners = {{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}};
    const struct patch_spec turned = {
        7, 3, PATCH_NO_ZONE,
        .corners = {
            {turned_right, 0.5}, {turned_right, turned_bottom}, {0.5, turned_bottom}, {0.5, 0.5}}};
    patch_list_add(&measure->settings.patches, upright);
    add_zone(measure, left_half, 4);
    patch_list_add(&measure->settings.patches, turned);
    measure_plan(measure, pixel_format_packed("RGB24", WIDTH, HEIGHT));
    fill_randomly(3);
    const struct patch_batch patches = measure_frame(measure, pixels)->patches;
    assert_int_equal(patches.count, 3);
    expect_blocks(&patches.items[0], (int[]){0, 0}, (int[]){4, 0}, (int[]){0, 4});
    expect_means(patches.items[1].result, 0);
    expect_blocks(&patches.items[2], (int[]){WIDTH / 2 + 8, HEIGHT / 2}, (int[]){0, 4},
                  (int[]){-4, 0});

    patch_list_add(&measure->settings.patches,
                   (struct patch_spec){PATCH_MAX_SIDE + 1, 1, .zone = 0});
    assert_true(measure->settings.patches.refused);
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
    const struct patch_slot *patches = measure_frame(measure, pixels)->patches.items;
    for (int i = 0; i < 3 * PATCH_PIXELS; i++) {
        assert_int_equal(patches[i % 3].result->pixels[i / 3][i % 3], 200);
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
    const uint8_t *pixel = measure_frame(measure, orange)->patches.items->result->pixels[99];
    assert_memory_equal(pixel, ((const uint8_t[]){200, 101, 50}), 3);
    measure_plan(measure, deep);
    pixel = measure_frame(measure, grey)->patches.items->result->pixels[99];
    assert_memory_equal(pixel, ((const uint8_t[]){102, 102, 102}), 3);
    measure_free(measure);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_patch_is_the_means_of_its_zone_and_is_cut_when_needed),
        cmocka_unit_test(patches_of_any_size_and_direction_keep_their_order),
        cmocka_unit_test(nothing_outside_a_zone_shows_in_its_patch),
        cmocka_unit_test(video_and_deep_frames_give_the_same_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
