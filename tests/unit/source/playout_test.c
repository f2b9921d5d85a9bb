#include "source/video/playout.h"

#include "source/video/key_frames.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static const double fps = 25;
static const double tick = 0.001; // seconds

// A camera and a decoder. Times are in seconds, and 0 means the plain case.
struct scene {
    int key_interval;  // in frames
    double piece;      // frames come only at multiples of this
    double whole_from; // and no longer from then on
    double head_start; // so much comes at once, at the start
    double stall_at, stall;
    double speed; // times the usual rate
    double stamp_scale;
    double stamp_jump; // at 10 s
    double allowed_hold;
    double decode_time;
    double watch_from;
};

struct outcome {
    int decoded, skipped;
    double shortest_step, longest_step; // between decoded frames
    double longest_delay;               // from a frame's arrival to its decoding
};

static double time_of(const struct scene *scene, int frame)
{
    return frame / (scene->speed == 0 ? fps : scene->speed * fps);
}

static double arrival_of(const struct scene *scene, int frame)
{
    double time = fmax(time_of(scene, frame) - scene->head_start, 0);
    if (scene->piece > 0 && (scene->whole_from == 0 || time < scene->whole_from)) {
        time = floor(time / scene->piece + 1e-9) * scene->piece;
    }
    if (time >= scene->stall_at && time < scene->stall_at + scene->stall) {
        time = scene->stall_at + scene->stall;
    }
    return time;
}

static double stamp_of(const struct scene *scene, int frame)
{
    const double time = time_of(scene, frame);
    const double scale = scene->stamp_scale == 0 ? 1 : scene->stamp_scale;
    return time * scale + (time >= 10 ? scene->stamp_jump : 0);
}

static struct outcome play(struct scene scene, double seconds)
{
    static struct playout playout;
    playout_init(&playout, scene.allowed_hold);
    struct outcome outcome = {.shortest_step = INFINITY};
    int frames[PLAYOUT_SLOTS];
    int next = 0;
    int last_frame = -1;
    double last_time = NAN;
    for (int ticks = 0; ticks * tick < seconds; ticks++) {
        const double now = ticks * tick;
        for (; arrival_of(&scene, next) <= now && !playout_is_full(&playout); next++) {
            const bool key = next % scene.key_interval == 0;
            frames[playout_add(&playout, stamp_of(&scene, next), key, now)] = next;
        }
        enum playout_action action;
        int slot;
        while (!(now < last_time + scene.decode_time) &&
               (action = playout_take(&playout, now, &slot)) != PLAYOUT_WAIT) {
            if (action == PLAYOUT_SKIP) {
                outcome.skipped++;
                continue;
            }
            const int frame = frames[slot];
            assert_true(frame == last_frame + 1 || frame % scene.key_interval == 0);
            if (now >= scene.watch_from && outcome.decoded++ > 0) {
                outcome.shortest_step = fmin(outcome.shortest_step, now - last_time);
                outcome.longest_step = fmax(outcome.longest_step, now - last_time);
                outcome.longest_delay =
                    fmax(outcome.longest_delay, now - arrival_of(&scene, frame));
            }
            last_frame = frame;
            last_time = now;
        }
    }
    return outcome;
}

static void assert_even(struct outcome outcome)
{
    assert_int_equal(outcome.skipped, 0);
    assert_true(outcome.shortest_step > 0.8 / fps);
    assert_true(outcome.longest_step < 1.2 / fps);
}

static void a_steady_camera_gets_no_delay(void **state)
{
    (void)state;
    const struct scene scenes[] = {
        {.key_interval = 50},
        {.key_interval = 50, .head_start = 2, .watch_from = 1},
        {.key_interval = 50, .stamp_scale = 3},
        {.key_interval = 50, .stamp_scale = NAN},
        {.key_interval = 50, .stamp_jump = 1000},
        {.key_interval = 50, .stamp_jump = -1000},
    };
    for (size_t i = 0; i < sizeof scenes / sizeof scenes[0]; i++) {
        const struct outcome outcome = play(scenes[i], 20);
        assert_even(outcome);
        assert_true(outcome.longest_delay < 5 * tick);
    }
}

static void pieces_are_spread_out(void **state)
{
    (void)state;
    const struct scene playlist = {
        .key_interval = 50, .piece = 4, .head_start = 4, .allowed_hold = 30};
    assert_even(play(playlist, 60));

    const struct outcome relay =
        play((struct scene){.key_interval = 50, .piece = 2, .watch_from = 5}, 60);
    assert_even(relay);
    assert_true(relay.longest_delay < 2.1);
}

static void the_delay_is_bounded_and_is_made_up(void **state)
{
    (void)state;
    const struct scene stalled = {.key_interval = 50, .stall_at = 5, .stall = 3};
    assert_true(play(stalled, 20).longest_delay < 0.1);

    const struct scene mended = {
        .key_interval = 50, .piece = 2, .whole_from = 10, .watch_from = 150};
    assert_true(play(mended, 160).longest_delay < 0.1);

    const struct scene slow_stamps = {.key_interval = 50, .stamp_scale = 2, .allowed_hold = 5};
    assert_true(play(slow_stamps, 60).longest_delay < 5.1);
}

static void a_slow_decoder_skips_to_key_frames(void **state)
{
    (void)state;
    const struct outcome outcome =
        play((struct scene){.key_interval = 50, .decode_time = 1.5 / fps}, 60);
    assert_in_range(outcome.skipped, 60 * fps * 0.3, 60 * fps * 0.36);
    assert_true(outcome.longest_delay < 1.5);
}

static void frames_go_on_until_a_rare_key_frame_is_there(void **state)
{
    (void)state;
    const struct outcome outcome =
        play((struct scene){.key_interval = 250, .decode_time = 1.5 / fps}, 60);
    assert_true(outcome.skipped > 0);
    assert_true(outcome.longest_step < 0.1);
    assert_true(outcome.longest_delay < 3.5);
}

static void a_full_buffer_does_not_wait_for_a_key_frame(void **state)
{
    (void)state;
    const struct outcome outcome =
        play((struct scene){.key_interval = 2000, .decode_time = 4 / fps}, 100);
    assert_true(outcome.longest_delay < PLAYOUT_SLOTS / fps + 0.5);
}

static void a_full_buffer_does_not_hide_the_delay(void **state)
{
    (void)state;
    const struct scene fast = {.key_interval = 50, .speed = 20, .decode_time = 3 * tick};
    assert_true(play(fast, 20).longest_delay < 1);
}

static void key_frames_suffice_only_if_they_always_come_in_time(void **state)
{
    (void)state;
    struct key_frames keys = {0};
    for (int frame = 0; frame <= 20; frame++) {
        assert_false(key_frames_suffice(&keys, 1));
        key_frames_note(&keys, 100 + frame / 10.0, frame % 10 == 0);
    }
    assert_true(key_frames_suffice(&keys, 1));
    assert_false(key_frames_suffice(&keys, 2));
    assert_false(key_frames_suffice(&keys, 0));
    key_frames_note(&keys, 103.5, false);
    assert_false(key_frames_suffice(&keys, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_camera_gets_no_delay),
        cmocka_unit_test(pieces_are_spread_out),
        cmocka_unit_test(the_delay_is_bounded_and_is_made_up),
        cmocka_unit_test(a_slow_decoder_skips_to_key_frames),
        cmocka_unit_test(frames_go_on_until_a_rare_key_frame_is_there),
        cmocka_unit_test(a_full_buffer_does_not_wait_for_a_key_frame),
        cmocka_unit_test(a_full_buffer_does_not_hide_the_delay),
        cmocka_unit_test(key_frames_suffice_only_if_they_always_come_in_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
