#include "support/measure.h"
#include "support/near.h"

#include <math.h>
#include <string.h>

enum { MAX_PIXELS = 321 * 243, MAX_DISCS = 60, SCENES = 16 };

struct recipe {
    int width, height;
    int discs; // or as many as fit
    double smallest, largest;
    double contrasts[2]; // each disc's is between these; in grey levels
    double slope;        // the light's rise across the frame
    double noise;
    bool dark;
};

// One for all the tests, so that each kernel is built once.
static struct measure *measure;
static struct objects_settings *settings;
static uint32_t seed = 5;

static uint8_t pixels[MAX_PIXELS];
static struct point discs[MAX_DISCS];
static int disc_count;

static double uniform(double low, double high)
{
    return low + (high - low) * random_between(&seed, 1, 1 << 20) / (1 << 20);
}

static double normal(void)
{
    const double radius = sqrt(-2 * log(uniform(0, 1)));
    return radius * cos(uniform(0, 2 * M_PI));
}

static double distance(const struct point *a, const struct point *b)
{
    return hypotf(a->x - b->x, a->y - b->y);
}

// At least 4 pixels apart, and right up to the border. The extreme sizes come up often.
static void scatter_discs(const struct recipe *recipe)
{
    disc_count = 0;
    for (int attempt = 0; attempt < 5 * recipe->discs && disc_count < recipe->discs; attempt++) {
        const double spread = recipe->largest - recipe->smallest;
        const double wanted = uniform(recipe->smallest - spread / 4, recipe->largest + spread / 4);
        struct point disc = {.size = (float)CLAMP(wanted, recipe->smallest, recipe->largest)};
        disc.x = (float)uniform(disc.size / 2, recipe->width - 1 - disc.size / 2);
        disc.y = (float)uniform(disc.size / 2, recipe->height - 1 - disc.size / 2);
        bool apart = true;
        for (int i = 0; i < disc_count; i++) {
            apart &= distance(&disc, &discs[i]) > (disc.size + discs[i].size) / 2 + 4;
        }
        discs[disc_count] = disc;
        disc_count += apart;
    }
}

static void paint(const struct recipe *recipe)
{
    static double light[MAX_PIXELS];
    const int width = recipe->width;
    const double tilt = uniform(0, 1);
    for (int y = 0; y < recipe->height; y++) {
        for (int x = 0; x < width; x++) {
            const double rise = tilt * x / width + (1 - tilt) * y / recipe->height;
            light[y * width + x] = 25 + recipe->slope * rise + recipe->noise * normal();
        }
    }
    scatter_discs(recipe);
    for (const struct point *disc = discs; disc < discs + disc_count; disc++) {
        const double contrast = uniform(recipe->contrasts[0], recipe->contrasts[1]);
        const double radius = disc->size / 2;
        for (int y = (int)(disc->y - radius); y < disc->y + radius + 1; y++) {
            for (int x = (int)(disc->x - radius); x < disc->x + radius + 1; x++) {
                const double cover = radius + 0.5 - hypotf(x - disc->x, y - disc->y);
                light[y * width + x] += contrast * CLAMP(cover, 0, 1);
            }
        }
    }
    for (int i = 0; i < width * recipe->height; i++) {
        const int grey = (int)lround(CLAMP(light[i], 0, 255));
        pixels[i] = recipe->dark ? 255 - grey : grey;
    }
}

static void fill(int stride, int left, int top, int width, int height, int grey)
{
    for (int y = top; y < top + height; y++) {
        memset(pixels + y * stride + left, grey, width);
    }
}

static int count(int width, int height)
{
    measure_plan(measure, layout_grey(width, height));
    measure_frame(measure, pixels);
    return (int)measure_value(measure, "objects.count");
}

static int list_points(struct point *points, int capacity)
{
    const struct point_list *list = &measure->report->point_lists[0];
    size_t cursor = 0;
    int length = 0;
    while (length < capacity && list->next(list->owner, &cursor, &points[length])) {
        length++;
    }
    return length;
}

static void assert_finds_the_discs(const struct recipe *recipe)
{
    paint(recipe);
    settings->polarity = recipe->dark ? OBJECTS_DARK : OBJECTS_BRIGHT;
    assert_int_equal(count(recipe->width, recipe->height), disc_count);
    struct point points[MAX_DISCS];
    assert_int_equal(list_points(points, MAX_DISCS), disc_count);
    for (const struct point *disc = discs; disc < discs + disc_count; disc++) {
        int matches = 0;
        for (int i = 0; i < disc_count; i++) {
            matches += distance(disc, &points[i]) < 1 + 0.15 * disc->size &&
                       fabsf(disc->size - points[i].size) < 1 + 0.2 * disc->size;
        }
        if (matches != 1) {
            fail_msg("%d points match the disc of %.1f at (%.1f, %.1f)", matches, disc->size,
                     disc->x, disc->y);
        }
    }
}

static int reset(void **state)
{
    option_table_reset(&objects_options, settings);
    settings->common.enabled = true;
    settings->method = *(const int *)*state;
    measure->settings.zones.count = 0;
    return 0;
}

static void separate_discs_are_counted_exactly(void **state)
{
    (void)state;
    const double contrasts[][2] = {{40, 40}, {40, 120}, {130, 130}};
    for (int scene = 0; scene < SCENES; scene++) {
        struct recipe recipe = {.discs = 45, .smallest = 5, .largest = 36, .dark = scene % 2};
        recipe.width = random_between(&seed, 200, 321);
        recipe.height = random_between(&seed, 150, 243);
        memcpy(recipe.contrasts, contrasts[scene % 3], sizeof recipe.contrasts);
        recipe.slope = uniform(0, 100);
        recipe.noise = scene % 5 * 2;
        assert_finds_the_discs(&recipe);
    }
}

static void an_empty_plate_has_none_at_any_noise(void **state)
{
    (void)state;
    for (int noise = 0; noise <= 30; noise += 5) {
        assert_finds_the_discs(&(struct recipe){
            .width = 320, .height = 240, .slope = 200, .noise = noise, .dark = noise % 2});
    }
}

static void other_sizes_and_the_other_polarity_do_not_count(void **state)
{
    (void)state;
    settings->min_diameter = 10;
    settings->max_diameter = 20;
    const struct recipe recipes[] = {
        {320, 240, 40, 3, 7, {60, 200}, 20, 3, false},
        {320, 240, 20, 26, 100, {60, 200}, 20, 3, false},
        {320, 240, 30, 10, 20, {60, 200}, 20, 3, true},
    };
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        paint(&recipes[i]);
        assert_int_equal(count(320, 240), 0);
    }
}

static void edges_corners_and_lines_do_not_count(void **state)
{
    (void)state;
    paint(&(struct recipe){.width = 320, .height = 240, .noise = 3});
    fill(320, 21, 30, 101, 90, 200);
    fill(320, 0, 162, 320, 78, 120);
    fill(320, 200, 0, 14, 240, 180);
    assert_int_equal(count(320, 240), 0);
}

static void regions_have_any_shape(void **state)
{
    (void)state;
    fill(200, 0, 0, 200, 100, 30);
    fill(200, 10, 10, 100, 6, 200); // a bar
    fill(200, 20, 40, 30, 30, 200); // a washer
    fill(200, 25, 45, 20, 20, 30);
    fill(200, 70, 41, 30, 30, 200); // a U, with two tops
    fill(200, 75, 41, 20, 25, 30);
    fill(200, 120, 50, 10, 10, 200); // two squares that meet at a corner
    fill(200, 130, 60, 10, 10, 200);
    fill(200, 150, 80, 20, 20, 200); // two on the border, a pixel apart
    fill(200, 171, 80, 20, 20, 200);
    const double expected[][3] = {{59.5, 12.5, 600},  {34.5, 54.5, 900},  {84.5, 58.625, 400},
                                  {129.5, 59.5, 200}, {159.5, 89.5, 400}, {180.5, 89.5, 400}};
    struct point points[COUNT_OF(expected)];
    assert_int_equal(count(200, 100), COUNT_OF(expected));
    list_points(points, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_near(points[i].x, expected[i][0], 0.01);
        assert_near(points[i].y, expected[i][1], 0.01);
        assert_near(M_PI_4 * points[i].size * points[i].size, expected[i][2], 0.01);
    }
}

static void a_clump_is_split(void **state)
{
    (void)state;
    // A ring of six discs of 12 pixels, each overlapping its neighbours.
    for (int i = 0; i < 64 * 64; i++) {
        const int row = i / 64;
        pixels[i] = 30;
        for (int disc = 0; disc < 6; disc++) {
            const double angle = disc * M_PI / 3;
            const double away =
                hypot(i % 64 - 32 - 11.5 * cos(angle), row - 32 - 11.5 * sin(angle));
            pixels[i] = away < 6 ? 150 : pixels[i];
        }
    }
    settings->min_diameter = 9;
    settings->max_diameter = 14;
    assert_int_equal(count(64, 64), 6);
}

static const struct recipe tray = {131, 97, 12, 5, 24, {50, 150}, 40, 4, false};

static void zones_that_tile_the_frame_add_up(void **state)
{
    (void)state;
    measure_add_zone(measure, "upper", (const double[]){0, 0, 1, 0, 0, 1}, 3);
    measure_add_zone(measure, "lower", (const double[]){1, 1, 0, 1, 1, 0}, 3);
    assert_finds_the_discs(&tray);
    struct point points[MAX_DISCS];
    int upper = 0;
    for (int i = list_points(points, MAX_DISCS) - 1; i >= 0; i--) {
        upper +=
            (roundf(points[i].x) + 0.5) / tray.width + (roundf(points[i].y) + 0.5) / tray.height <
            1;
    }
    assert_in_range(upper, 1, disc_count - 1);
    assert_int_equal(measure_value(measure, "zones.upper.objects.count"), upper);
    assert_int_equal(measure_value(measure, "zones.lower.objects.count"), disc_count - upper);
}

static void assert_lists(const struct point *expected, int length)
{
    struct point points[MAX_DISCS];
    assert_int_equal(list_points(points, MAX_DISCS), length);
    for (int i = 0; i < length; i++) {
        assert_true(distance(&points[i], &expected[i]) == 0 && points[i].size == expected[i].size);
    }
}

static void a_full_list_is_cut_but_the_count_is_not(void **state)
{
    (void)state;
    struct point all[MAX_DISCS];
    assert_finds_the_discs(&tray);
    list_points(all, MAX_DISCS);
    for (settings->capacity = disc_count; settings->capacity > 0; settings->capacity -= 4) {
        assert_int_equal(count(tray.width, tray.height), disc_count);
        assert_int_equal(measure_value(measure, "objects.overflow"),
                         settings->capacity < disc_count);
        assert_lists(all, settings->capacity);
    }
}

static void every_way_of_running_gives_the_same_points(void **state)
{
    (void)state;
    struct gpu_settings *opencl = &measure->settings.opencl;
    const struct gpu_settings usual = *opencl;
    struct point expected[MAX_DISCS];
    opencl->kernels = FAMILY_STRIP;
    opencl->storage = STORAGE_BUFFER;
    assert_finds_the_discs(&tray);
    list_points(expected, MAX_DISCS);
    opencl->kernels = FAMILY_TILE;
    opencl->storage = STORAGE_IMAGE;
    count(tray.width, tray.height);
    assert_lists(expected, disc_count);
    measure_frame(measure, pixels);
    assert_lists(expected, disc_count);
    *opencl = usual;
}

static void the_smallest_frame_takes_the_widest_range(void **state)
{
    (void)state;
    settings->min_diameter = 1;
    settings->max_diameter = FRAME_MAX_SIDE;
    assert_finds_the_discs(&(struct recipe){17, 16, 1, 6, 6, {100, 100}, 0, 0, false});
}

// The two diameters then give levels of the same blur.
static void the_range_may_be_narrow(void **state)
{
    (void)state;
    settings->min_diameter = 8;
    settings->max_diameter = 8.1;
    assert_finds_the_discs(&(struct recipe){256, 128, 30, 8, 8.1, {60, 120}, 20, 2, false});
}

int main(void)
{
    static int spots = OBJECTS_SPOTS;
    static int regions = OBJECTS_REGIONS;
#define WITH(method, test)                                                                         \
    {                                                                                              \
#method ": " #test, test, reset, NULL, &(method)                                           \
    }
#define WITH_BOTH(test) WITH(spots, test), WITH(regions, test)
    const struct CMUnitTest tests[] = {
        WITH_BOTH(separate_discs_are_counted_exactly),
        WITH_BOTH(an_empty_plate_has_none_at_any_noise),
        WITH_BOTH(other_sizes_and_the_other_polarity_do_not_count),
        WITH_BOTH(edges_corners_and_lines_do_not_count),
        WITH(regions, regions_have_any_shape),
        WITH(spots, a_clump_is_split),
        WITH_BOTH(zones_that_tile_the_frame_add_up),
        WITH_BOTH(a_full_list_is_cut_but_the_count_is_not),
        WITH_BOTH(the_smallest_frame_takes_the_widest_range),
        WITH(spots, the_range_may_be_narrow),
        WITH_BOTH(every_way_of_running_gives_the_same_points),
    };
    measure = measure_create();
    settings = &measure->settings.metrics.objects;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    measure_free(measure);
    return failures;
}
