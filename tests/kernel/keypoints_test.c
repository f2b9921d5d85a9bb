// The keypoints metric in a pipeline, on pictures small enough for Oclgrind.
#include "support/measure.h"
#include "support/near.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 107, HEIGHT = 45, CAPACITY = 128 };

struct found {
    int count;
    struct point points[CAPACITY];
    uint8_t descriptors[CAPACITY][DESCRIPTOR_LENGTH];
};

static uint8_t picture[HEIGHT][WIDTH];

static int create(void **state)
{
    *state = measure_create();
    return 0;
}

static int destroy(void **state)
{
    measure_free(*state);
    return 0;
}

// Every test has the same two zones, so that all share their kernels.
static struct keypoints_settings *reset(struct measure *measure)
{
    measure->settings.zones.count = 0;
    measure_add_zone(measure, "left", (const double[]){0, 0, 0.5, 0, 0.5, 1, 0, 1}, 4);
    measure_add_zone(measure, "right", (const double[]){0.5, 0, 1, 0, 1, 1, 0.5, 1}, 4);
    struct keypoints_settings *settings = &measure->settings.metrics.keypoints;
    option_table_reset(&keypoints_options, settings);
    settings->common.enabled = settings->descriptors = true;
    settings->capacity = CAPACITY;
    return settings;
}

static void read_points(const struct report *report, struct found *found)
{
    assert_int_equal(report->point_list_count, 1);
    const struct point_list *list = &report->point_lists[0];
    memset(found, 0, sizeof *found);
    struct point point;
    for (size_t cursor = 0; list->next(list->owner, &cursor, &point); found->count++) {
        assert_true(found->count < CAPACITY);
        found->points[found->count] = point;
        memcpy(found->descriptors[found->count], point.descriptor, DESCRIPTOR_LENGTH);
    }
}

static void find(struct measure *measure, struct found *found)
{
    measure_plan(measure, layout_grey(WIDTH, HEIGHT));
    read_points(measure_frame(measure, picture), found);
    assert_int_equal(measure_value(measure, "keypoints.count"), found->count);
    assert_int_equal(measure_value(measure, "zones.left.keypoints.count") +
                         measure_value(measure, "zones.right.keypoints.count"),
                     found->count);
}

static void assert_starts_with(const struct found *whole, const struct found *start)
{
    assert_in_range(start->count, 1, whole->count);
    for (int i = 0; i < start->count; i++) {
        const struct point *a = &whole->points[i], *b = &start->points[i];
        assert_true(a->x == b->x && a->y == b->y && a->size == b->size && a->angle == b->angle);
        assert_memory_equal(whole->descriptors[i], start->descriptors[i], DESCRIPTOR_LENGTH);
    }
}

static void add_spot(double centre_x, double centre_y, double sigma, double height)
{
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const double distance = hypot(x - centre_x, y - centre_y) / sigma;
            const long value = lround(picture[y][x] + height * exp(-distance * distance / 2));
            picture[y][x] = CLAMP(value, 0, 255);
        }
    }
}

static void draw_random_spots(uint32_t seed)
{
    memset(picture, 128, sizeof picture);
    for (int i = 0; i < 90; i++) {
        const int x = random_between(&seed, 0, 10 * WIDTH),
                  y = random_between(&seed, 0, 10 * HEIGHT);
        const int sigma = random_between(&seed, 15, 35);
        add_spot(x / 10.0, y / 10.0, sigma / 10.0, i % 2 ? 70 : -70);
    }
}

// A slope moves no extremum, and decides the angle.
static void a_spot_gives_its_place_size_and_angle(void **state)
{
    static const struct {
        double sigma, height, degrees;
        bool upscale;
    } cases[] = {
        {2.6, 40, 90, false}, {3.3, -40, 180, false}, {4.6, 40, 45, false}, {1.9, -40, 270, true}};
    struct keypoints_settings *settings = reset(*state);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double radians = cases[i].degrees * M_PI / 180;
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                const long value =
                    lround(128 + 4 * ((x - 40) * cos(radians) + (y - 22) * sin(radians)));
                picture[y][x] = CLAMP(value, 0, 255);
            }
        }
        add_spot(40.3, 21.8, cases[i].sigma, cases[i].height);
        settings->upscale = cases[i].upscale;
        struct found found;
        find(*state, &found);
        assert_int_equal(found.count, 1);
        assert_near(found.points[0].x, 40.3, 0.1);
        assert_near(found.points[0].y, 21.8, 0.1);
        assert_near(found.points[0].angle, cases[i].degrees, 5);
        // A difference peaks when the spot's sigma is midway between those of its two Gaussians.
        const double size = 2 * cases[i].sigma / exp2(0.5 / settings->layers);
        assert_near(found.points[0].size, size, (0.03 * size));
    }
}

static void a_full_list_keeps_the_strongest(void **state)
{
    struct measure *measure = *state;
    struct keypoints_settings *settings = reset(measure);
    memset(picture, 128, sizeof picture);
    add_spot(20.2, 22.3, 3, -120);
    add_spot(70.2, 22.3, 3, 50);
    add_spot(92.2, 22.3, 3, 80);
    struct found all, kept;
    find(measure, &all);
    const int left = (int)measure_value(measure, "zones.left.keypoints.count");
    assert_in_range(left, 2, all.count - 2);
    assert_near(all.points[0].x, 20.2, 0.1);
    assert_near(all.points[left].x, 92.2, 0.1);
    assert_near(all.points[all.count - 1].x, 70.2, 0.1);

    const int capacities[] = {1, left, all.count - 1, all.count};
    for (size_t i = 0; i < COUNT_OF(capacities); i++) {
        const int capacity = settings->capacity = capacities[i];
        find(measure, &kept);
        assert_int_equal(kept.count, capacity);
        assert_starts_with(&all, &kept);
        assert_int_equal(measure_value(measure, "keypoints.overflow"), capacity < all.count);
        assert_int_equal(measure_value(measure, "zones.left.keypoints.overflow"), capacity < left);
        assert_int_equal(measure_value(measure, "zones.right.keypoints.overflow"),
                         capacity < all.count);
    }
}

static void equal_extrema_are_cut_in_a_fixed_order(void **state)
{
    struct keypoints_settings *settings = reset(*state);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            picture[y][x] = lround(128 + 100 * cos(x * M_PI / 7) * cos(y * M_PI / 7));
        }
    }
    struct found many, few;
    find(*state, &many);
    settings->capacity = 21;
    find(*state, &few);
    assert_int_equal(many.count, CAPACITY);
    assert_int_equal(few.count, 21);
    assert_starts_with(&many, &few);
}

static void a_frame_leaves_nothing_for_the_next(void **state)
{
    struct measure *measure = *state;
    reset(measure);
    struct found first, again;
    draw_random_spots(1);
    find(measure, &first);

    memset(picture, 77, sizeof picture);
    read_points(measure_frame(measure, picture), &again);
    assert_int_equal(again.count, 0);

    // Descriptors come with a frame that is not inspected, too.
    draw_random_spots(1);
    struct error error;
    const struct frame frame = {.data = picture[0], .buffer = -1};
    assert_true(pipeline_upload(measure->pipeline, &frame, &error));
    assert_true(pipeline_start(measure->pipeline, false, &error));
    read_points(pipeline_finish(measure->pipeline, &error), &again);
    assert_int_equal(again.count, first.count);
    assert_starts_with(&first, &again);
}

static void too_wide_a_blur_is_refused(void **state)
{
    struct keypoints_settings *settings = reset(*state);
    struct option_problem problem;
    settings->layers = 1;
    settings->sigma = 2.4;
    assert_true(keypoints_options.check(settings, &problem));
    settings->sigma = 2.5;
    assert_false(keypoints_options.check(settings, &problem));
    assert_string_equal(problem.key, "sigma");
}

static void both_families_and_storages_give_the_same_bits(void **state)
{
    struct measure *measure = *state;
    struct keypoints_settings *settings = reset(measure);
    struct found strip[2], tile;
    draw_random_spots(2);
    measure->settings.opencl.kernels = FAMILY_STRIP;
    measure->settings.opencl.storage = STORAGE_BUFFER;
    for (int upscale = 0; upscale <= 1; upscale++) {
        settings->upscale = upscale;
        find(measure, &strip[upscale]);
        assert_true(strip[upscale].count >= 15);
    }
    measure->settings.opencl.kernels = FAMILY_TILE;
    measure->settings.opencl.storage = STORAGE_IMAGE;
    for (int upscale = 0; upscale <= 1; upscale++) {
        settings->upscale = upscale;
        find(measure, &tile);
        assert_int_equal(tile.count, strip[upscale].count);
        assert_starts_with(&strip[upscale], &tile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spot_gives_its_place_size_and_angle),
        cmocka_unit_test(a_full_list_keeps_the_strongest),
        cmocka_unit_test(equal_extrema_are_cut_in_a_fixed_order),
        cmocka_unit_test(a_frame_leaves_nothing_for_the_next),
        cmocka_unit_test(too_wide_a_blur_is_refused),
        cmocka_unit_test(both_families_and_storages_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, create, destroy);
}
