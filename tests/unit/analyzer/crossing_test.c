// Crossings, on bare boxes. tests/e2e/test_motion.py has them on pictures.
#include "analyzer/tracks/passages.h"
#include "support/near.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// In pixels. A square of this side must pass a line by 5, and by 12.5 before it can come back.
enum { WIDTH = 400, HEIGHT = 300, SIDE = 20 };

static const double FRAME_GAP = 0.1; // seconds

// Up the middle from y = 200 to y = 100, so that `in` is to the right.
static const struct line_list gate = {
    1, {{"gate", .from = {2, {0.5, 2 / 3.0}}, .to = {2, {0.5, 1 / 3.0}}}}};
static const struct line_map map = {&gate, WIDTH, HEIGHT};

static struct passages passages;
static struct target mover, detected;
static double now;
static int counts[DIRECTION_COUNT];
static struct passage last;

static int start(void **state)
{
    (void)state;
    passages.count = 0;
    mover = (struct target){.id = 1, .standing = TARGET_COUNTED, .area = SIDE * SIDE};
    detected = (struct target){.id = 2, .standing = TARGET_COUNTED};
    counts[DIRECTION_IN] = 0;
    counts[DIRECTION_OUT] = 0;
    return 0;
}

static struct box square_at(float x, float y)
{
    return box_grown((struct box){x, y, x, y}, SIDE / 2.0F);
}

static void count_passages(double least_wait)
{
    const struct passage *passage;
    while ((passage = passages_next(&passages, now, least_wait))) {
        counts[passage->direction]++;
        last = *passage;
    }
}

static void follow(struct target *target)
{
    now += FRAME_GAP;
    passages_begin_frame(&passages, now);
    struct passage pattern = {.time = now, .by_detector = target == &detected};
    if (pattern.by_detector) {
        pattern.detected_track = detected.id;
    }
    assert_true(passages_follow(&passages, target, &map, &pattern));
}

static void move_to(struct target *target, float x, float y)
{
    target->box = square_at(x, y);
    target->travel = (struct vector){x, y};
    follow(target);
}

static void see_at(struct target *target, float x, float y)
{
    move_to(target, x, y);
    count_passages(0);
}

static void expect_counts(int in, int out)
{
    assert_int_equal(counts[DIRECTION_IN], in);
    assert_int_equal(counts[DIRECTION_OUT], out);
}

static void a_crossing_counts_once_it_is_clear_of_the_line(void **state)
{
    (void)state;
    see_at(&mover, 180, 150);
    see_at(&mover, 204, 150);
    expect_counts(0, 0);
    see_at(&mover, 206, 150);
    expect_counts(1, 0);
    see_at(&mover, 230, 150);
    see_at(&mover, 170, 150);
    expect_counts(1, 1);
}

static void a_crossing_has_its_track_size_and_speed(void **state)
{
    (void)state;
    mover.velocity = (struct vector){80, 60};
    see_at(&mover, 180, 150);
    see_at(&mover, 210, 150);
    assert_int_equal(last.track, mover.id);
    assert_near(last.size, 400.0 / (WIDTH * HEIGHT), 1e-6);
    assert_near(last.speed, 100.0 / WIDTH, 1e-6);
    assert_near(last.box.bottom, 160.0 / HEIGHT, 1e-6);
}

static void dithering_on_the_line_counts_once(void **state)
{
    (void)state;
    see_at(&mover, 180, 150);
    for (int i = 0; i < 5; i++) {
        see_at(&mover, 208, 150);
        see_at(&mover, 192, 150);
    }
    expect_counts(1, 0);
    see_at(&mover, 180, 150);
    expect_counts(1, 1);
}

static void going_round_an_end_is_no_crossing(void **state)
{
    (void)state;
    see_at(&mover, 180, 90);
    see_at(&mover, 220, 90);
    see_at(&mover, 220, 150);
    expect_counts(0, 0);
    see_at(&mover, 180, 150);
    expect_counts(0, 1);
}

static void a_box_that_jumps_without_travelling_is_no_crossing(void **state)
{
    (void)state;
    see_at(&mover, 190, 150);
    mover.box = square_at(215, 150);
    follow(&mover);
    count_passages(0);
    expect_counts(0, 0);
}

static void a_track_counts_only_once_it_is_proved_and_never_as_a_part(void **state)
{
    (void)state;
    mover.standing = TARGET_ON_TRIAL;
    see_at(&mover, 180, 150);
    see_at(&mover, 220, 150);
    expect_counts(0, 0);
    mover.standing = TARGET_COUNTED;
    see_at(&mover, 230, 150);
    expect_counts(1, 0);
    mover.standing = TARGET_PART;
    see_at(&mover, 170, 150);
    mover.standing = TARGET_COUNTED;
    see_at(&mover, 160, 150);
    expect_counts(1, 0);
}

static void one_who_parts_from_a_group_beyond_the_line_has_crossed_it(void **state)
{
    (void)state;
    see_at(&mover, 195, 150);
    struct target leader = {
        .id = 3, .standing = TARGET_COUNTED, .box = square_at(210, 150), .velocity = {50, 0}};
    leader.travel = box_centre(leader.box);
    crossing_take_over(&leader, &mover, &map);
    see_at(&leader, 220, 150);
    expect_counts(1, 0);
}

static void only_a_line_that_has_moved_forgets_the_sides(void **state)
{
    (void)state;
    see_at(&mover, 180, 150);
    crossing_change_lines(&mover, &gate, &gate);
    see_at(&mover, 220, 150);
    expect_counts(1, 0);

    struct line_list before = gate;
    before.items[0].to.items[0] = 0.6;
    crossing_change_lines(&mover, &before, &gate);
    see_at(&mover, 180, 150);
    expect_counts(1, 0);
}

static void a_crossing_waits_for_as_long_as_it_is_told_to(void **state)
{
    (void)state;
    move_to(&mover, 180, 150);
    move_to(&mover, 220, 150);
    count_passages(2);
    expect_counts(0, 0);
    now += 2;
    count_passages(2);
    expect_counts(1, 0);
}

static void cross(struct target *target, float y)
{
    see_at(target, 180, y);
    see_at(target, 220, y);
}

static void what_both_the_movers_and_the_detector_see_counts_once(void **state)
{
    cross(&mover, 150);
    cross(&detected, 155);
    expect_counts(1, 0);
    start(state);
    cross(&detected, 155);
    cross(&mover, 150);
    expect_counts(1, 0);
}

static void crossings_at_other_places_or_times_both_count(void **state)
{
    cross(&mover, 120);
    cross(&detected, 180);
    expect_counts(2, 0);
    start(state);
    cross(&mover, 150);
    now += 2;
    cross(&detected, 150);
    expect_counts(2, 0);
}

static void a_couple_that_is_one_mover_counts_as_the_detectors_two(void **state)
{
    (void)state;
    cross(&mover, 150);
    cross(&detected, 145);
    detected = (struct target){.id = 3, .standing = TARGET_COUNTED};
    cross(&detected, 155);
    expect_counts(2, 0);
}

#define TEST(test) cmocka_unit_test_setup(test, start)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_crossing_counts_once_it_is_clear_of_the_line),
        TEST(a_crossing_has_its_track_size_and_speed),
        TEST(dithering_on_the_line_counts_once),
        TEST(going_round_an_end_is_no_crossing),
        TEST(a_box_that_jumps_without_travelling_is_no_crossing),
        TEST(a_track_counts_only_once_it_is_proved_and_never_as_a_part),
        TEST(one_who_parts_from_a_group_beyond_the_line_has_crossed_it),
        TEST(only_a_line_that_has_moved_forgets_the_sides),
        TEST(a_crossing_waits_for_as_long_as_it_is_told_to),
        TEST(what_both_the_movers_and_the_detector_see_counts_once),
        TEST(crossings_at_other_places_or_times_both_count),
        TEST(a_couple_that_is_one_mover_counts_as_the_detectors_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
