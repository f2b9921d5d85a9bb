#include "base/util.h"
#include "source/frame_clock.h"
#include "support/near.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { FRAMES = 300 };

// What a source says of each frame, and the times that the clock gives them.
struct footage {
    double fps;
    bool looks_ahead;
    double stamps[FRAMES], arrivals[FRAMES];
    double times[FRAMES];
};

static struct footage footage_at(double fps)
{
    struct footage footage = {.fps = fps};
    for (int i = 0; i < FRAMES; i++) {
        footage.stamps[i] = footage.arrivals[i] = NAN;
    }
    return footage;
}

static void play(struct footage *footage)
{
    struct frame_clock clock = {0};
    for (int i = 0; i < FRAMES; i++) {
        struct frame_timing timing = frame_timing_make(i, footage->fps);
        timing.stamp = footage->stamps[i];
        timing.arrival = footage->arrivals[i];
        if (footage->looks_ahead && i + 1 < FRAMES) {
            timing.next_stamp = footage->stamps[i + 1];
            timing.next_arrival = footage->arrivals[i + 1];
        }
        footage->times[i] = frame_clock_place(&clock, &timing);
        assert_true(i == 0 || footage->times[i] > footage->times[i - 1]);
    }
}

static void assert_even_from(const struct footage *footage, int first, double step, double within)
{
    for (int i = first; i < FRAMES; i++) {
        assert_near(footage->times[i] - footage->times[i - 1], step, within);
    }
}

// Ten frames a second, of which `size` come together, when the last of them has been taken.
static double burst_time(int frame, int size)
{
    const int last = frame / size * size + size - 1;
    return 0.1 * last + 0.002 * (frame % size);
}

static void frames_with_no_times_follow_the_rate_exactly(void **state)
{
    (void)state;
    struct footage footage = footage_at(30);
    play(&footage);
    for (int i = 0; i < FRAMES; i++) {
        assert_true(footage.times[i] == i / 30.0);
    }
}

static void a_rate_that_varies_and_a_long_gap_are_kept(void **state)
{
    (void)state;
    struct footage footage = footage_at(30);
    footage.looks_ahead = true;
    footage.stamps[0] = 500;
    for (int i = 1; i < FRAMES; i++) {
        const double step = i / 50 % 2 ? 1 / 30.0 : 0.5;
        footage.stamps[i] = footage.stamps[i - 1] + step + 3600 * (i == 120);
    }
    play(&footage);
    for (int i = 0; i < FRAMES; i++) {
        assert_near(footage.times[i], footage.stamps[i] - 500, 1e-6);
    }
}

static void a_wild_stamp_is_replaced(void **state)
{
    (void)state;
    static const double errors[] = {37600, -9800, 30, 1.5, -0.5};
    for (size_t e = 0; e < COUNT_OF(errors); e++) {
        for (int live = 0; live < 2; live++) {
            struct footage footage = footage_at(10);
            footage.looks_ahead = !live;
            for (int i = 0; i < FRAMES; i++) {
                footage.stamps[i] = 0.1 * i + errors[e] * (i % 25 == 12);
                footage.arrivals[i] = live ? 77 + 0.1 * i : NAN;
            }
            play(&footage);
            assert_even_from(&footage, 1, 0.1, 1e-6);
        }
    }
}

static void time_goes_on_where_the_stamps_start_again(void **state)
{
    (void)state;
    struct footage footage = footage_at(30); // not the true rate, which is not stated
    footage.looks_ahead = true;
    for (int i = 0; i < FRAMES; i++) {
        footage.stamps[i] = 0.1 * (i % 40);
    }
    play(&footage);
    assert_even_from(&footage, 1, 0.1, 1e-6);
}

static void a_live_clock_that_is_set_forward_adds_no_time(void **state)
{
    (void)state;
    struct footage footage = footage_at(10);
    for (int i = 0; i < FRAMES; i++) {
        footage.stamps[i] = 0.1 * i + 3600 * (i >= 100);
        footage.arrivals[i] = 0.1 * i;
    }
    play(&footage);
    assert_even_from(&footage, 1, 0.1, 1e-6);
}

static void bursts_are_spread_whether_stamped_or_arriving(void **state)
{
    (void)state;
    static const int sizes[] = {2, 3, 10, 15};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        for (int variant = 0; variant < 8; variant++) {
            struct footage footage = footage_at(variant & 1 ? 10 : 30);
            footage.looks_ahead = variant & 2;
            double *known = variant & 4 ? footage.stamps : footage.arrivals;
            for (int i = 0; i < FRAMES; i++) {
                known[i] = burst_time(i, sizes[s]);
            }
            play(&footage);
            // Without a stated rate, it takes some bursts to learn it.
            assert_even_from(&footage, 8 * sizes[s], 0.1, 0.026);
            assert_near(footage.times[FRAMES - 1], 0.1 * (FRAMES - 1), 2);
        }
    }
}

static void a_stall_is_told_from_a_loss_by_what_follows(void **state)
{
    (void)state;
    struct footage stalled = footage_at(10), lossy = footage_at(10);
    stalled.looks_ahead = lossy.looks_ahead = true;
    for (int i = 0; i < FRAMES; i++) {
        stalled.arrivals[i] = i > 100 && i <= 110 ? 11 + 0.0001 * (i - 110) : 0.1 * i;
        lossy.arrivals[i] = 0.1 * i + (i > 100);
    }
    play(&stalled);
    play(&lossy);
    assert_even_from(&stalled, 1, 0.1, 1e-6);
    for (int i = 0; i < FRAMES; i++) {
        assert_near(lossy.times[i], lossy.arrivals[i], 1e-6);
    }
}

static void only_a_late_frame_waits_for_the_next(void **state)
{
    (void)state;
    struct frame_clock clock = {0};
    struct frame_timing timing = frame_timing_make(0, 10);
    timing.arrival = 5;
    frame_clock_place(&clock, &timing);
    timing.number = 1;
    timing.arrival = 5.12;
    assert_near(frame_clock_lookahead(&clock, &timing), 0, 0);
    timing.arrival = 5.3;
    assert_near(frame_clock_lookahead(&clock, &timing), 0.05, 1e-9);
}

// Whatever a live source claims, its time keeps to the real one, and never stands still.
static void live_time_is_real_time(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        unsigned short random[3] = {(unsigned short)seed, 0, 0};
        struct footage footage = footage_at(1 + 59 * erand48(random));
        footage.looks_ahead = seed % 2;
        const double stamp_pace = 3 * erand48(random), longest_gap = erand48(random);
        double now = 0;
        for (int i = 0; i < FRAMES; i++) {
            now += erand48(random) < 0.4 ? longest_gap * erand48(random) : 1e-4;
            footage.arrivals[i] = now;
            if (seed % 3 > 0 && erand48(random) < 0.95) {
                footage.stamps[i] =
                    erand48(random) < 0.9 ? stamp_pace * now : 1e5 * erand48(random);
            }
        }
        play(&footage);
        for (int i = 0; i < FRAMES; i++) {
            assert_near(footage.times[i], footage.arrivals[i] - footage.arrivals[0], 5.5);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_with_no_times_follow_the_rate_exactly),
        cmocka_unit_test(a_rate_that_varies_and_a_long_gap_are_kept),
        cmocka_unit_test(a_wild_stamp_is_replaced),
        cmocka_unit_test(time_goes_on_where_the_stamps_start_again),
        cmocka_unit_test(a_live_clock_that_is_set_forward_adds_no_time),
        cmocka_unit_test(bursts_are_spread_whether_stamped_or_arriving),
        cmocka_unit_test(a_stall_is_told_from_a_loss_by_what_follows),
        cmocka_unit_test(only_a_late_frame_waits_for_the_next),
        cmocka_unit_test(live_time_is_real_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
