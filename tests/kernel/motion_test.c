// Holds the motion kernels against plain C and known answers, and the families against each other.
#include "base/hash.h"
#include "support/measure.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 75, HEIGHT = 43, MAX_PIXELS = 1445 * 50, GROUND = 40, BRIGHT = 200 };

static uint8_t pixels[MAX_PIXELS];

// One of each family. They outlive the tests, so that each compiles once.
static struct measure *families[2];

static int open_families(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        families[i] = measure_create();
        families[i]->settings.opencl.kernels = i ? FAMILY_TILE : FAMILY_STRIP;
        families[i]->settings.opencl.storage = i ? STORAGE_IMAGE : STORAGE_BUFFER;
        families[i]->settings.metrics.motion.common = (struct metric_common){true, 1, {3, 5}};
    }
    return 0;
}

static int close_families(void **state)
{
    (void)state;
    measure_free(families[0]);
    measure_free(families[1]);
    return 0;
}

static void fill_with_noise(uint32_t seed, int count, int low, int high)
{
    for (int i = 0; i < count; i++) {
        pixels[i] = random_between(&seed, low, high);
    }
}

// Makes `pixels` the background, fully learned, and leaves it so until the guide is changed.
static struct motion *learn(struct measure *measure)
{
    measure_plan(measure, layout_grey(WIDTH, HEIGHT));
    struct motion *motion = measure_frame(measure, pixels)->motion;
    motion->guide->age = MOTION_LEARNING_FRAMES;
    return motion;
}

static int mask_area(const struct motion *motion)
{
    int area = 0;
    for (int i = 0; i < motion->stride * motion->height; i++) {
        area += motion->mask[i] != 0;
    }
    return area;
}

static void the_picture_is_the_mean_of_each_block(void **state)
{
    (void)state;
    enum { WIDE = 1445, LOW = 50, FACTOR = 4 };
    fill_with_noise(1, WIDE * LOW, 0, UINT8_MAX);
    for (int family = 0; family < 2; family++) {
        measure_plan(families[family], layout_grey(WIDE, LOW));
        const struct motion *motion = measure_frame(families[family], pixels)->motion;
        assert_int_equal(motion->width, WIDE / FACTOR);
        assert_int_equal(motion->height, LOW / FACTOR);
        for (int i = 0; i < motion->width * motion->height; i++) {
            const int x = i % motion->width, y = i / motion->width;
            int sum = FACTOR * FACTOR / 2;
            for (int j = 0; j < FACTOR * FACTOR; j++) {
                sum += pixels[(y * FACTOR + j / FACTOR) * WIDE + x * FACTOR + j % FACTOR];
            }
            assert_int_equal(motion->picture[y * motion->stride + x], sum / (FACTOR * FACTOR));
        }
    }
}

// Sets each pixel that has at least `least` of `value` around it, within the picture.
static void count_around(const bool *in, bool value, int radius, int least, bool *out)
{
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int count = 0;
        for (int j = 0; j < WIDTH * HEIGHT; j++) {
            count += abs(i % WIDTH - j % WIDTH) <= radius && abs(i / WIDTH - j / WIDTH) <= radius &&
                     in[j] == value;
        }
        out[i] = count >= least;
    }
}

static void the_mask_is_a_vote_and_a_closing(void **state)
{
    (void)state;
    static bool marks[WIDTH * HEIGHT], voted[WIDTH * HEIGHT], grown[WIDTH * HEIGHT],
        clear[WIDTH * HEIGHT];
    uint32_t seed = 2;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        marks[i] = random_between(&seed, 0, 99) < 10 + 50 * (i % WIDTH) / WIDTH;
    }
    count_around(marks, true, 2, 13, voted);
    count_around(voted, true, 3, 1, grown);
    count_around(grown, false, 3, 1, clear);
    for (int family = 0; family < 2; family++) {
        memset(pixels, GROUND, sizeof pixels);
        const struct motion *motion = learn(families[family]);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            pixels[i] = marks[i] ? BRIGHT : GROUND;
        }
        measure_frame(families[family], pixels);
        assert_in_range(mask_area(motion), 100, WIDTH * HEIGHT / 2);
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            assert_int_equal(motion->mask[i / WIDTH * motion->stride + i % WIDTH],
                             clear[i] ? 0 : UINT8_MAX);
        }
    }
}

// Long enough for the model itself to take on the new exposure.
static void a_change_of_exposure_marks_nothing(void **state)
{
    (void)state;
    fill_with_noise(3, WIDTH * HEIGHT, 20, 120);
    const struct motion *motion = learn(families[0]);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        pixels[i] *= 2;
    }
    for (int frame = 0; frame < 70; frame++) {
        measure_frame(families[0], pixels);
        assert_int_equal(mask_area(motion), 0);
    }
    assert_in_range(motion->background[0], pixels[0] - 4, pixels[0] + 4);
}

static void cells_are_held_learned_or_absorbed_as_guided(void **state)
{
    (void)state;
    const struct {
        enum cell_action action;
        int frames;
        bool marked;
    } cases[] = {{CELL_HOLD, 100, true},
                 {CELL_LEARN, 1, true},
                 {CELL_LEARN, 100, false},
                 {CELL_ABSORB, 1, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        memset(pixels, GROUND, sizeof pixels);
        const struct motion *motion = learn(families[0]);
        memset(pixels, BRIGHT, (size_t)WIDTH * MOTION_CELL);
        motion->guide->ticks = 1;
        memset(motion->guide->cells[0], cases[i].action, MOTION_CELLS_ACROSS);
        for (int frame = 0; frame < cases[i].frames; frame++) {
            measure_frame(families[0], pixels);
        }
        memset(motion->guide->cells[0], CELL_LEARN, MOTION_CELLS_ACROSS);
        measure_frame(families[0], pixels);
        assert_int_equal(mask_area(motion) > 0, cases[i].marked);
    }
}

// Each pixel is covered in three frames out of eight, by a level that is never the same.
static void what_passes_during_the_learning_is_not_learned(void **state)
{
    (void)state;
    measure_plan(families[0], layout_grey(WIDTH, HEIGHT));
    const struct motion *motion = NULL;
    for (int frame = 0; frame < MOTION_LEARNING_FRAMES; frame++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            const bool covered = (i % WIDTH / MOTION_CELL + frame) % 8 < 3;
            pixels[i] = covered && frame > 0 ? BRIGHT - 3 * frame : GROUND;
        }
        motion = measure_frame(families[0], pixels)->motion;
        motion_guide_learn(motion->guide);
    }
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        assert_in_range(motion->background[i / WIDTH * motion->stride + i % WIDTH], GROUND - 2,
                        GROUND + 2);
    }
    memset(pixels, GROUND, sizeof pixels);
    memset(pixels, BRIGHT - 3 * MOTION_LEARNING_FRAMES / 2, (size_t)WIDTH * MOTION_CELL);
    measure_frame(families[0], pixels);
    assert_in_range(mask_area(motion), WIDTH * (MOTION_CELL - 1), WIDTH * MOTION_CELL);
}

static uint64_t hash_of_a_random_history(struct measure *measure)
{
    fill_with_noise(4, WIDTH * HEIGHT, 60, 100);
    const struct motion *motion = learn(measure);
    uint64_t hash = HASH_START;
    uint32_t seed = 5;
    for (int frame = 1; frame < 70; frame++) {
        motion->guide->age = MIN(frame, MOTION_LEARNING_FRAMES);
        motion->guide->ticks = random_between(&seed, 0, 4);
        motion->guide->cells[frame % 5][frame % 9] = random_between(&seed, CELL_LEARN, CELL_ABSORB);
        fill_with_noise(frame, WIDTH * HEIGHT, 60 + frame / 2, 100 + frame);
        memset(pixels + frame % 30 * WIDTH, UINT8_MAX, (size_t)5 * WIDTH);
        measure_frame(measure, pixels);
        const uint8_t *planes[] = {motion->picture, motion->background, motion->margins,
                                   motion->mask};
        for (size_t i = 0; i < COUNT_OF(planes); i++) {
            hash = hash_bytes(hash, planes[i], (size_t)motion->stride * motion->height);
        }
    }
    return hash;
}

static void the_families_agree_bit_for_bit(void **state)
{
    (void)state;
    assert_int_equal(hash_of_a_random_history(families[0]), hash_of_a_random_history(families[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_picture_is_the_mean_of_each_block),
        cmocka_unit_test(the_mask_is_a_vote_and_a_closing),
        cmocka_unit_test(a_change_of_exposure_marks_nothing),
        cmocka_unit_test(cells_are_held_learned_or_absorbed_as_guided),
        cmocka_unit_test(what_passes_during_the_learning_is_not_learned),
        cmocka_unit_test(the_families_agree_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, open_families, close_families);
}
