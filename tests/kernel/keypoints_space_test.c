// The keypoint stages on their own: the scale space against a plain blur, and refinement on a
// scale space whose differences are a known quadratic.
#include "gpu/run.h"
#include "metric/keypoints/list.h"
#include "model/taps.h"
#include "support/measure.h"
#include "support/near.h"

#include <math.h>

enum { MAX_SAMPLES = 1 << 15 };

struct bench {
    struct gpu *gpu;
    struct gpu_plan *plan;
    struct keypoints_settings settings;
};

static int open_device(void **state)
{
    static struct bench bench;
    struct gpu_settings settings;
    option_table_reset(&gpu_options, &settings);
    settings.storage = STORAGE_BUFFER;
    struct error error;
    bench.gpu = gpu_open(&settings, &error);
    *state = &bench;
    return bench.gpu ? 0 : -1;
}

static int close_device(void **state)
{
    struct bench *bench = *state;
    gpu_plan_free(bench->plan);
    gpu_close(bench->gpu);
    return 0;
}

static void start_plan(struct bench *bench)
{
    gpu_plan_free(bench->plan);
    bench->plan = gpu_plan_create(bench->gpu, 1);
    assert_non_null(bench->plan);
    option_table_reset(&keypoints_options, &bench->settings);
}

static void run_plan(struct bench *bench)
{
    static const uint8_t unused = 0;
    const struct frame frame = {.data = &unused, .buffer = -1};
    struct error error;
    if (!gpu_plan_seal(bench->plan, &error) || !gpu_upload(bench->plan, &frame, &error) ||
        !gpu_start(bench->plan, 0, true, NULL, &error) || !gpu_finish(bench->plan, &error)) {
        fail_msg("%s", error.message);
    }
}

struct image {
    int width, height;
    double samples[MAX_SAMPLES];
};

static double sample(const struct image *image, int x, int y)
{
    x = CLAMP(x, 0, image->width - 1);
    y = CLAMP(y, 0, image->height - 1);
    return image->samples[y * image->width + x];
}

static void blur(struct image *image, double sigma)
{
    static struct image before;
    const int radius = taps_radius(sigma, 0);
    double taps[TAPS_MAX_SIZE];
    taps_gauss(sigma, radius, taps);
    for (int across = 0; across <= 1; across++) {
        before = *image;
        for (int i = 0; i < image->width * image->height; i++) {
            image->samples[i] = 0;
            for (int t = -radius; t <= radius; t++) {
                image->samples[i] +=
                    taps[radius + t] *
                    sample(&before, i % image->width + t * across, i / image->width + t * !across);
            }
        }
    }
}

// Linear interpolation at every `step` of the source.
static void resample(const struct image *from, double step, struct image *to)
{
    to->width = (int)ceil(from->width / step);
    to->height = (int)ceil(from->height / step);
    for (int y = 0; y < to->height; y++) {
        for (int x = 0; x < to->width; x++) {
            const int left = (int)(x * step), right = (int)ceil(x * step);
            const int top = (int)(y * step), bottom = (int)ceil(y * step);
            to->samples[y * to->width + x] =
                (sample(from, left, top) + sample(from, right, top) + sample(from, left, bottom) +
                 sample(from, right, bottom)) /
                4;
        }
    }
}

static void check_layer(const float *samples, const struct octave *octave,
                        const struct image *image)
{
    assert_int_equal(octave->width, image->width);
    assert_int_equal(octave->height, image->height);
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            assert_true(fabs(samples[y * octave->stride + x] - sample(image, x, y)) < 1e-5);
        }
    }
}

static void check_space(const float *gaussians, const struct scale_space *space,
                        const struct image *picture, bool upscale)
{
    static struct image layer, next;
    resample(picture, upscale ? 0.5 : 1, &next);
    blur(&next, sqrt(pow(space->sigma, 2) - (upscale ? 1 : 0.25)));
    for (int index = 0; index < space->octave_count; index++) {
        const struct octave *octave = &space->octaves[index];
        layer = next;
        for (int n = 0; n < space->layers + 3; n++) {
            check_layer(gaussians + octave->start + n * octave->height * octave->stride, octave,
                        &layer);
            if (n == space->layers) {
                resample(&layer, 2, &next);
            }
            const double sigma = space->sigma * exp2((double)n / space->layers);
            if (n < space->layers + 2) {
                blur(&layer, sigma * sqrt(exp2(2.0 / space->layers) - 1));
            }
        }
    }
    assert_true(MIN(next.width, next.height) <= 10);
}

static void scale_space_matches_plain_blurs(void **state)
{
    // The second spans two strips with the widest blur.
    static const struct {
        double sigma;
        int layers, width, height;
        bool upscale;
    } cases[] = {
        {1.6, 3, 16, 16, false}, {2.4, 1, 531, 17, false}, {1.1, 8, 16, 16, true},
        {0.8, 2, 97, 45, false}, {1.6, 3, 33, 23, true},
    };
    static struct image picture;
    static uint8_t pixels[MAX_SAMPLES];
    struct bench *bench = *state;
    uint32_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        start_plan(bench);
        bench->settings.layers = cases[i].layers;
        bench->settings.sigma = cases[i].sigma;
        bench->settings.upscale = cases[i].upscale;
        picture.width = cases[i].width;
        picture.height = cases[i].height;
        struct plane plane = {picture.width, picture.height, .stride = round_up(picture.width, 64)};
        for (int y = 0; y < plane.height; y++) {
            for (int x = 0; x < plane.width; x++) {
                pixels[y * plane.stride + x] = random_between(&seed, 0, 255);
                picture.samples[y * plane.width + x] = pixels[y * plane.stride + x] / 255.0;
            }
        }
        plane.pixels = gpu_constant(bench->plan, "plane", pixels, sizeof pixels);

        struct scale_space space;
        scale_space_plan(&space, bench->plan, &plane, &bench->settings);
        const float *gaussians =
            gpu_read(bench->plan, space.gaussians, sizeof(float) * space.samples, GPU_ALWAYS);
        run_plan(bench);
        check_space(gaussians, &space, &picture, cases[i].upscale);
    }
}

// peak * (1 - d' A d / 2), where d runs from the vertex, in x, y and layers.
struct quadratic {
    double peak;
    double x, y, layer;
    double xx, yy, ss, xy, xs, ys;
};

static double quadratic_at(const struct quadratic *q, int column, int row, int layer)
{
    const double x = column - q->x, y = row - q->y, s = layer - q->layer;
    return q->peak * (1 - (q->xx * x * x + q->yy * y * y + q->ss * s * s) / 2 - q->xy * x * y -
                      q->xs * x * s - q->ys * y * s);
}

static const struct keypoint_list *search_quadratic(struct bench *bench, const struct quadratic *q)
{
    static float gaussians[MAX_SAMPLES];
    start_plan(bench);
    bench->settings.capacity = 16;
    struct scale_space space;
    scale_space_lay_out(&space, bench->plan, 20, 20, &bench->settings);
    const struct octave *octave = &space.octaves[0];
    const int size = octave->stride * octave->height;
    // A steep slope under all the layers gives the keypoint one angle.
    for (int i = 0; i < size * (space.layers + 3); i++) {
        const int x = i % octave->stride, y = i % size / octave->stride;
        gaussians[i] =
            (float)(i < size ? 0.25 * (x - 10)
                             : gaussians[i - size] + quadratic_at(q, x, y, i / size - 1));
    }
    space.gaussians = gpu_constant(bench->plan, "gaussians", gaussians, sizeof gaussians);

    const struct zone_map no_zones = {0};
    const struct metric_input input = {
        .plan = bench->plan, .zones = &no_zones, .whole_frame = true, .inspectable = true};
    const struct keypoint_list *list = keypoint_list_plan(&input, &space, &bench->settings);
    run_plan(bench);
    return list;
}

static int count_on(struct bench *bench, struct quadratic q)
{
    return (int)search_quadratic(bench, &q)->results->words[KEYPOINTS_COUNT];
}

static void refinement_finds_the_vertex(void **state)
{
    static const struct quadratic cases[] = {
        {0.05, 9.3, 10.2, 1.75, 0.10, 0.15, 0.2, 0.04, 0, 0},
        {0.05, 9.3, 10.2, 1.75, 0.10, 0.15, 0.2, 0, 0.05, 0},
        {0.05, 9.3, 10.2, 1.75, 0.10, 0.15, 0.2, 0, 0, 0.06},
        {-0.03, 7.62, 12.35, 3.3, 0.12, 0.09, 0.25, -0.03, 0.05, -0.07},
        // So sheared that several samples beat their neighbours: all must end as one keypoint.
        {0.05, 10.3, 9.8, 2.3, 0.10, 0.10, 0.92, 0, 0.3, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct keypoint_list *list = search_quadratic(*state, &cases[i]);
        assert_int_equal(list->results->words[KEYPOINTS_COUNT], 1);
        assert_near(list->keypoints[0].x, cases[i].x, 1e-3);
        assert_near(list->keypoints[0].y, cases[i].y, 1e-3);
        assert_near(list->keypoints[0].size, (2 * 1.6 * exp2(cases[i].layer / 3)), 1e-3);
    }
}

// The nearest sample is 3% under the peak, so only the refined value passes.
static void contrast_is_judged_at_the_vertex(void **state)
{
    const double least = 0.04 / 3;
    struct quadratic q = {1.005 * least, 9.4, 10.4, 2.4, 0.1, 0.1, 0.2, 0, 0, 0};
    assert_int_equal(count_on(*state, q), 1);
    q.peak = 0.995 * least;
    assert_int_equal(count_on(*state, q), 0);
}

// Along a diagonal, where only the cross derivative tells an edge from a spot.
static void edges_are_rejected_by_their_curvatures(void **state)
{
    struct quadratic q = {0.05, 9.1, 10.1, 2.1, 0.1, 0.1, 0.2, 0, 0, 0};
    q.xy = 0.1 * (9.8 - 1) / (9.8 + 1);
    assert_int_equal(count_on(*state, q), 1);
    q.xy = 0.1 * (10.2 - 1) / (10.2 + 1);
    assert_int_equal(count_on(*state, q), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scale_space_matches_plain_blurs),
        cmocka_unit_test(refinement_finds_the_vertex),
        cmocka_unit_test(contrast_is_judged_at_the_vertex),
        cmocka_unit_test(edges_are_rejected_by_their_curvatures),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
