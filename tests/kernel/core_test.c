// Holds the core kernels against the plain reference, on seeded random sizes, scenes and zones.
// Each variant is a compilation, so the variants are few and the frames many.
#include "metric/plain/core.h"
#include "ref/stats.h"
#include "support/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SIDE = 700, MAX_PIXELS = 40000, ZONES = 3 };

struct variant {
    enum gpu_family kernels;
    enum gpu_storage storage;
    int work_group[2];
    int strip_width;
    bool zones;
    bool random_settings;
};

static uint8_t pixels[MAX_PIXELS];
static bool inside[1 + ZONES][MAX_PIXELS];

// Squares of every size, for blobs at every scale, then noise, and often flat black and white.
static void draw_scene(uint32_t *seed, int width, int height)
{
    memset(pixels, random_between(seed, 0, 255), sizeof pixels);
    for (int n = 0; n < width * height / 40; n++) {
        const int side = 1 + (random_between(seed, 1, 24) >> random_between(seed, 0, 3));
        const int left = random_between(seed, 1 - side, width - 1);
        const int top = random_between(seed, 1 - side, height - 1);
        const int value = random_between(seed, -60, 315);
        for (int y = MAX(top, 0); y < MIN(top + side, height); y++) {
            memset(pixels + y * width + MAX(left, 0), CLAMP(value, 0, 255),
                   MIN(left + side, width) - MAX(left, 0));
        }
    }
    const int noise = random_between(seed, 0, 2) * 6;
    for (int i = 0; i < width * height; i++) {
        const int value = pixels[i] + random_between(seed, -noise, noise);
        pixels[i] = CLAMP(value, 0, 255);
    }
}

static void draw_zones(uint32_t *seed, struct measure *measure, int width, int height)
{
    measure->settings.zones.count = 0;
    for (int z = 0; z < ZONES; z++) {
        double corners[10];
        for (size_t i = 0; i < COUNT_OF(corners); i++) {
            corners[i] = random_between(seed, 0, 20) / 20.0;
        }
        struct zone_shape *shape =
            &measure_add_zone(measure, (const char *[]){"a", "b", "c"}[z], corners, 3 + z)->shape;
        if (z == ZONES - 1) {
            *shape = (struct zone_shape){.exclude = {1, {shape->polygon}}};
        }
        for (int y = 0; y < height; y++) {
            zone_fill_row(shape, width, height, y, inside[1 + z] + y * width);
        }
    }
}

static void expect(const struct measure *measure, int region, const char *field, double expected,
                   double tolerance)
{
    char path[SCHEMA_PATH_SIZE];
    snprintf(path, sizeof path, "%s%s",
             (const char *[]){"", "zones.a.", "zones.b.", "zones.c."}[region], field);
    const double value = measure_value(measure, path);
    if (isnan(value) != isnan(expected) || fabs(value - expected) > tolerance) {
        fail_msg("%s is %.12g, not %.12g, at %d x %d", path, value, expected, measure->layout.width,
                 measure->layout.height);
    }
}

static void check_stats(const struct measure *measure, struct plain_plane plane, int region)
{
    static double values[MAX_PIXELS];
    for (int i = 0; i < plane.width * plane.height; i++) {
        values[i] = plane.pixels[i] / 255.0;
    }
    const struct ref_stats stats = ref_stats(values, plane.width * plane.height, inside[region]);
    expect(measure, region, "stats.count", stats.count, 0);
    expect(measure, region, "stats.sum", stats.sum, 1e-7);
    expect(measure, region, "stats.min", stats.min, 0);
    expect(measure, region, "stats.max", stats.max, 0);
    expect(measure, region, "stats.mean", stats.mean, 1e-11);
    expect(measure, region, "stats.variance", stats.variance, 1e-11);
    expect(measure, region, "stats.std", sqrt(stats.variance), 1e-9);
    expect(measure, region, "entropy.bits",
           plain_entropy(plane, measure->settings.metrics.entropy.block, inside[region]), 1e-5);
}

static int check_edges(const struct measure *measure, struct plain_plane plane)
{
    static uint8_t map[MAX_PIXELS];
    plain_edges(plane, &measure->settings.metrics.edges, map);
    const struct picture *edges = &measure->report->edges;
    for (int y = 0; y < plane.height; y++) {
        if (memcmp(edges->pixels + y * edges->stride, map + y * plane.width, plane.width) != 0) {
            fail_msg("the edges differ in row %d at %d x %d", y, plane.width, plane.height);
        }
    }
    for (int region = 0; region <= measure->settings.zones.count; region++) {
        int count = 0;
        double area = 0;
        for (int i = 0; i < plane.width * plane.height; i++) {
            count += inside[region][i] && map[i];
            area += inside[region][i];
        }
        expect(measure, region, "edges.count", count, 0);
        expect(measure, region, "edges.density", area > 0 ? count / area : NAN, 1e-15);
    }
    return (int)measure_value(measure, "edges.count");
}

static void check_blob_counts(const struct measure *measure, const struct point *points, int count,
                              int region)
{
    int by_scale[16] = {0};
    int bright = 0;
    int dark = 0;
    for (const struct point *point = points; point < points + count; point++) {
        if (inside[region][(int)point->y * measure->layout.width + (int)point->x]) {
            by_scale[point->scale - 1]++;
            bright += point->polarity > 0;
            dark += point->polarity < 0;
        }
    }
    expect(measure, region, "blobs.count", bright + dark, 0);
    expect(measure, region, "blobs.bright", bright, 0);
    expect(measure, region, "blobs.dark", dark, 0);
    for (int i = 0; i < measure->settings.metrics.blobs.scales; i++) {
        char field[32];
        snprintf(field, sizeof field, "blobs.by_scale.%d", i);
        expect(measure, region, field, by_scale[i], 0);
    }
}

static int check_blobs(const struct measure *measure, struct plain_plane plane)
{
    static struct point points[MAX_PIXELS];
    const int count = plain_blobs(plane, &measure->settings.metrics.blobs, points);
    const struct point_list *list = &measure->report->point_lists[0];
    size_t cursor = 0;
    struct point point;
    for (int i = 0; i < count; i++) {
        assert_true(list->next(list->owner, &cursor, &point));
        assert_true(point.x == points[i].x && point.y == points[i].y);
        assert_true(point.scale == points[i].scale && point.polarity == points[i].polarity);
    }
    assert_false(list->next(list->owner, &cursor, &point));
    for (int region = 0; region <= measure->settings.zones.count; region++) {
        check_blob_counts(measure, points, count, region);
    }
    return count;
}

static void configure(struct measure *measure, const struct variant *variant, uint32_t *seed)
{
    struct metric_settings *metrics = &measure->settings.metrics;
    measure->settings.opencl.kernels = variant->kernels;
    measure->settings.opencl.storage = variant->storage;
    if (variant->strip_width) {
        measure->settings.opencl.strip_width = variant->strip_width;
    }
    const struct metric_common common = {true, 1, {variant->work_group[0], variant->work_group[1]}};
    metrics->stats.common = metrics->entropy.common = common;
    metrics->edges.common = metrics->blobs.common = common;
    if (variant->random_settings) {
        metrics->entropy.block = random_between(seed, 2, 40);
        metrics->edges.sigma = random_between(seed, 3, 45) / 10.0;
        metrics->blobs.sigma = random_between(seed, 8, 25) / 10.0;
        metrics->blobs.kernel_size = 2 * random_between(seed, 1, 15) + 1;
    }
}

static int number_from_environment(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static void matches_reference(void **state)
{
    const struct variant *variant = *state;
    uint32_t seed =
        2654435761U * number_from_environment("CAMSTAT_TEST_SEED", 1) + variant->kernels;
    const int frames = number_from_environment("CAMSTAT_TEST_FRAMES", 40);
    struct measure *measure = measure_create();
    configure(measure, variant, &seed);
    memset(inside[0], true, sizeof inside[0]);
    int edges = 0;
    int blobs = 0;
    for (int n = 0; n < frames; n++) {
        const int width = n == 0 ? 16 : random_between(&seed, 16, n % 4 ? 150 : MAX_SIDE);
        const int height = n == 0 ? 16 : random_between(&seed, 16, MIN(MAX_PIXELS / width, 280));
        draw_scene(&seed, width, height);
        if (variant->zones) {
            draw_zones(&seed, measure, width, height);
        }
        measure->settings.metrics.edges.threshold = random_between(&seed, 0, 12) / 1000.0;
        measure->settings.metrics.blobs.threshold = random_between(&seed, 0, 40) / 1000.0;
        measure->settings.metrics.blobs.scales = random_between(&seed, 1, 10);
        measure_plan(measure, layout_grey(width, height));
        measure_frame(measure, pixels);

        const struct plain_plane plane = {width, height, pixels};
        for (int region = 0; region <= measure->settings.zones.count; region++) {
            check_stats(measure, plane, region);
        }
        edges += check_edges(measure, plane);
        blobs += check_blobs(measure, plane);
    }
    assert_true(edges > 0 && blobs > 0);
    measure_free(measure);
}

// A CPU sorts many blocks at once, and treats each length of run in its own way.
static void entropy_counts_runs_of_every_length(void **state)
{
    (void)state;
    uint32_t seed = number_from_environment("CAMSTAT_TEST_SEED", 1);
    struct measure *measure = measure_create();
    configure(measure, &(struct variant){FAMILY_STRIP, .storage = STORAGE_BUFFER}, &seed);
    memset(inside[0], true, sizeof inside[0]);
    for (int n = 0; n < number_from_environment("CAMSTAT_TEST_FRAMES", 12); n++) {
        const int height = 17, width = random_between(&seed, 900, MAX_PIXELS / height);
        for (int i = 0; i < width * height; i++) {
            const int block = i % width / 16, levels = 1 + (block * 7 % 256 >> (block + n) % 9);
            pixels[i] = (uint8_t)(255 * block + random_between(&seed, 1, levels));
        }
        draw_zones(&seed, measure, width, height);
        measure_plan(measure, layout_grey(width, height));
        measure_frame(measure, pixels);
        for (int region = 0; region <= ZONES; region++) {
            check_stats(measure, (struct plain_plane){width, height, pixels}, region);
        }
    }
    measure_free(measure);
}

#define VARIANT(title, ...)                                                                        \
    {                                                                                              \
        .name = (title), .test_func = matches_reference, .initial_state = &(struct variant)        \
        {                                                                                          \
            .kernels = __VA_ARGS__                                                                 \
        }                                                                                          \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        VARIANT("strips on buffers", FAMILY_STRIP, .storage = STORAGE_BUFFER),
        VARIANT("tiles of 8 x 8 on images, with zones", FAMILY_TILE, .storage = STORAGE_IMAGE,
                {8, 8}, .zones = true),
        VARIANT("narrow strips on images, with zones and random settings", FAMILY_STRIP,
                .storage = STORAGE_IMAGE, .strip_width = 64, .zones = true,
                .random_settings = true),
        VARIANT("tiles of 12 x 5 on buffers, with random settings", FAMILY_TILE,
                .storage = STORAGE_BUFFER, {12, 5}, .random_settings = true),
        cmocka_unit_test(entropy_counts_runs_of_every_length),
    };
    if (argc > 1) {
        cmocka_set_test_filter(argv[1]);
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
