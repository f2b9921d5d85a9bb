// Pairing and crossing, on bare boxes. tests/e2e/test_motion.py has them on pictures.
#include "analyzer/tracks/crossing.h"
#include "analyzer/tracks/pairing.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// In pixels. A square of this side must pass a line by 5, and by 12.5 before it can come back.
enum { WIDTH = 400, HEIGHT = 300, SIDE = 20 };

static const float FRAME_GAP = 0.1F; // seconds

static struct box square_at(float x, float y)
{
    return box_grown((struct box){x, y, x, y}, SIDE / 2.0F);
}

// --- Crossing

// Up the middle from y = 200 to y = 100, so that `in` is to the right.
static const struct line_list gate = {
    1, {{"gate", .from = {2, {0.5, 2 / 3.0}}, .to = {2, {0.5, 1 / 3.0}}}}};

static struct tracker tracker;
static struct crossings crossings;

static int start_with_one_mover(void **state)
{
    (void)state;
    tracker = (struct tracker){.tracks = {{.mover = true}}, .count = 1};
    crossings = (struct crossings){0};
    return 0;
}

static void see_at(float x, float y)
{
    tracker.time += FRAME_GAP;
    tracker.tracks[0].seen = tracker.time;
    tracker.tracks[0].box = square_at(x, y);
    crossings_count(&crossings, &tracker, &gate, WIDTH, HEIGHT);
}

static void expect_counts(int in, int out)
{
    assert_int_equal(crossings.counts[0][DIRECTION_IN], in);
    assert_int_equal(crossings.counts[0][DIRECTION_OUT], out);
    assert_int_equal(crossings.total, in + out);
}

static void a_crossing_counts_once_it_is_clear_of_the_line(void **state)
{
    (void)state;
    see_at(180, 150);
    see_at(204, 150);
    expect_counts(0, 0);
    see_at(206, 150);
    expect_counts(1, 0);
    see_at(230, 150);
    see_at(170, 150);
    expect_counts(1, 1);
}

static void dithering_on_the_line_counts_once(void **state)
{
    (void)state;
    see_at(180, 150);
    for (int i = 0; i < 5; i++) {
        see_at(208, 150);
        see_at(192, 150);
    }
    expect_counts(1, 0);
    see_at(180, 150);
    expect_counts(1, 1);
}

static void going_round_an_end_is_no_crossing(void **state)
{
    (void)state;
    see_at(180, 90);
    see_at(220, 90);
    see_at(220, 150);
    expect_counts(0, 0);
    see_at(180, 150);
    expect_counts(0, 1);
}

static void a_track_counts_only_once_it_is_a_mover_and_never_as_a_part(void **state)
{
    (void)state;
    tracker.tracks[0].mover = false;
    see_at(180, 150);
    see_at(220, 150);
    expect_counts(0, 0);
    tracker.tracks[0].mover = true;
    see_at(230, 150);
    expect_counts(1, 0);
    tracker.tracks[0].part = true;
    see_at(170, 150);
    expect_counts(1, 0);
}

static void only_a_line_that_has_moved_forgets_the_sides(void **state)
{
    (void)state;
    see_at(180, 150);
    crossings_change_lines(&tracker, &gate, &gate);
    see_at(220, 150);
    expect_counts(1, 0);

    struct line_list before = gate;
    before.items[0].to.items[0] = 0.6;
    crossings_change_lines(&tracker, &before, &gate);
    see_at(180, 150);
    expect_counts(1, 0);
}

// --- Pairing

static struct components components;

static struct track mover_at(float x, float y, float speed)
{
    return (struct track){.box = square_at(x, y),
                          .velocity = {speed, 0},
                          .sightings = 10,
                          .seen = 1,
                          .whole_at = 1,
                          .mover = true};
}

static struct pairing pair(const struct track *tracks, int track_count, const struct box *boxes,
                           int box_count)
{
    components.count = box_count;
    for (int i = 0; i < box_count; i++) {
        components.items[i] = (struct component_shape){boxes[i], .area = (int)box_area(boxes[i])};
    }
    const struct track_frame frame = {&components, 1 + FRAME_GAP, WIDTH, HEIGHT, .least_area = 100};
    struct pairing pairing;
    pairing_find(&pairing, tracks, track_count, &frame, FRAME_GAP);
    return pairing;
}

static void each_track_takes_the_component_that_fits_it_best(void **state)
{
    (void)state;
    const struct track tracks[] = {mover_at(100, 100, 0), mover_at(115, 100, 0),
                                   mover_at(300, 200, 0)};
    const struct box boxes[] = {square_at(20, 20), square_at(113, 100), square_at(96, 100)};
    const struct pairing pairing = pair(tracks, 3, boxes, 3);
    assert_int_equal(pairing.chosen[0], 2);
    assert_int_equal(pairing.chosen[1], 1);
    assert_int_equal(pairing.chosen[2], NO_COMPONENT);
    assert_int_equal(pairing.owners[0], NO_TRACK);
}

static void a_mover_goes_before_a_track_that_fits_better(void **state)
{
    (void)state;
    struct track tracks[] = {mover_at(100, 100, 0), mover_at(108, 100, 0)};
    tracks[0].mover = false;
    const struct pairing pairing = pair(tracks, 2, (struct box[]){square_at(100, 100)}, 1);
    assert_int_equal(pairing.owners[0], 1);
    assert_true(pairing.swallowed[0]);
}

static void movers_that_meet_share_a_component_unless_they_are_one_thing(void **state)
{
    (void)state;
    struct track tracks[] = {mover_at(100, 100, 50), mover_at(104, 100, -50)};
    const struct box both = box_union(tracks[0].box, tracks[1].box);
    struct pairing pairing = pair(tracks, 2, &both, 1);
    assert_int_equal(pairing.claims[0], 2);

    tracks[1].velocity = tracks[0].velocity;
    pairing = pair(tracks, 2, &both, 1);
    assert_int_equal(pairing.claims[0], 1);
    assert_int_not_equal(pairing.swallowed[0], pairing.swallowed[1]);
}

static void a_large_fragment_stays_with_its_track_only_for_a_moment(void **state)
{
    (void)state;
    struct track track = mover_at(100, 100, 0);
    const struct box halves[] = {{90, 90, 110, 101}, {90, 103, 110, 110}};
    struct pairing pairing = pair(&track, 1, halves, 2);
    assert_int_equal(pairing.owners[1], 0);
    assert_true(pairing.broken[0]);

    track.whole_at = 0.5;
    pairing = pair(&track, 1, halves, 2);
    assert_int_equal(pairing.owners[1], NO_TRACK);
}

#define CROSSING_TEST(test) cmocka_unit_test_setup(test, start_with_one_mover)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CROSSING_TEST(a_crossing_counts_once_it_is_clear_of_the_line),
        CROSSING_TEST(dithering_on_the_line_counts_once),
        CROSSING_TEST(going_round_an_end_is_no_crossing),
        CROSSING_TEST(a_track_counts_only_once_it_is_a_mover_and_never_as_a_part),
        CROSSING_TEST(only_a_line_that_has_moved_forgets_the_sides),
        cmocka_unit_test(each_track_takes_the_component_that_fits_it_best),
        cmocka_unit_test(a_mover_goes_before_a_track_that_fits_better),
        cmocka_unit_test(movers_that_meet_share_a_component_unless_they_are_one_thing),
        cmocka_unit_test(a_large_fragment_stays_with_its_track_only_for_a_moment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
