// The states' timing and memory, on a drawn scene. tests/health tries them on photographs.
#include "analyzer/health/reference.h"
#include "base/hash.h"
#include "support/near.h"
#include "support/watch.h"

#include <math.h>

// One character for each fault in order: covered, dark, overexposed, blurred, frozen, moved.
static void expect_states(const struct watch *watch, const char *expected)
{
    char states[FAULT_COUNT + 1] = "";
    for (int i = 0; i < FAULT_COUNT; i++) {
        states[i] = "-01"[1 + state_from_value(watch->values[WATCH_STATES + i])];
    }
    assert_string_equal(states, expected);
}

static struct watch *learned(void **state)
{
    struct watch *watch = *state;
    watch_open(watch);
    WATCH(watch, 10, 0);
    expect_states(watch, "-00-0-");
    WATCH(watch, 1, 0);
    expect_states(watch, "000000");
    return watch;
}

static void each_fault_raises_its_state_after_the_delay_and_clears(void **state)
{
    const struct {
        enum fault fault;
        struct staging staging;
        const char *states;
    } cases[] = {
        {FAULT_COVERED, {.cover = 0.8}, "100---"},     {FAULT_DARK, {.dimming = 0.95}, "-10---"},
        {FAULT_OVEREXPOSED, {.glare = 220}, "-01---"}, {FAULT_BLURRED, {.blur = 3}, "000100"},
        {FAULT_FROZEN, {.frozen = true}, "000010"},    {FAULT_MOVED, {.shift = 0.2}, "000-01"},
    };
    struct watch *watch = learned(state);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        watch_for(watch, 4.5, cases[i].staging);
        assert_int_equal(watch->raised, 0);
        watch_for(watch, 2, cases[i].staging);
        expect_states(watch, cases[i].states);
        WATCH(watch, 4.5, 0);
        assert_int_equal(state_from_value(watch->values[WATCH_STATES + cases[i].fault]), STATE_ON);
        WATCH(watch, 2, 0);
        assert_int_equal(watch->raised, 1U << cases[i].fault);
        expect_states(watch, "000000");
    }
}

static void the_measures_are_published(void **state)
{
    struct watch *watch = learned(state);
    assert_true(watch->values[HEALTH_CHANGE] > 0 && watch->values[HEALTH_CHANGE] < 0.01);
    assert_near(watch->values[HEALTH_FOCUS], 1, 0.05);
    assert_true(isnan(watch->values[HEALTH_MATCHED]));
    WATCH(watch, 0.25, .glare = 30);
    assert_near(watch->values[HEALTH_CHANGE], 30 / 255.0, 0.002);
    WATCH(watch, 2, .cover = 0.25);
    assert_near(watch->values[HEALTH_SIMILARITY], 0.75, 0.05);
    WATCH(watch, 2, .shift = 0.125);
    assert_near(watch->values[HEALTH_SHIFT], 16, 0.5);
}

static void nothing_is_learned_from_a_blank_dark_or_restless_scene(void **state)
{
    struct watch *watch = *state;
    watch_open(watch);
    WATCH(watch, 15, .dimming = 0.95);
    WATCH(watch, 15, .cover = 1);
    expect_states(watch, "-00-0-");
    for (int i = 0; i < 10; i++) {
        WATCH(watch, 2, .shift = 0.05 * i);
    }
    expect_states(watch, "-00-0-");
    WATCH(watch, 12, 0);
    expect_states(watch, "000000");
}

static void learning_waits_for_the_lens_to_focus(void **state)
{
    struct watch *watch = *state;
    watch_open(watch);
    WATCH(watch, 8, .blur = 3);
    WATCH(watch, 15, 0);
    assert_near(watch->values[HEALTH_FOCUS], 1, 0.05);
}

static void a_reboot_while_covered_still_says_covered(void **state)
{
    struct watch *watch = learned(state);
    WATCH(watch, 30, .cover = 1);
    watch_open(watch);
    WATCH(watch, 4.5, .cover = 1);
    expect_states(watch, "-00---");
    WATCH(watch, 1, .cover = 1);
    expect_states(watch, "100---");
}

static void moved_lasts_through_a_reload_and_a_night_until_relearning(void **state)
{
    struct watch *watch = learned(state);
    WATCH(watch, 6, .shift = 0.1);
    watch_reload(watch);
    WATCH(watch, 0.25, .shift = 0.1);
    expect_states(watch, "000-01");
    WATCH(watch, 10, .dimming = 1);
    WATCH(watch, 6, .shift = 0.1);
    expect_states(watch, "000-01");

    analyzers_relearn(watch->analyzers);
    WATCH(watch, 0.25, .shift = 0.1);
    expect_states(watch, "-00-0-");
    watch_open(watch);
    WATCH(watch, 11, .shift = 0.1);
    assert_int_equal(watch->raised, 0);
    expect_states(watch, "000000");
}

static void repeated_frames_are_not_frozen(void **state)
{
    struct watch *watch = learned(state);
    WATCH(watch, 6, .frozen = true);
    for (int i = 0; i < 8; i++) {
        WATCH(watch, 0.25, 0);
        WATCH(watch, 0.5, .frozen = true);
    }
    expect_states(watch, "000000");
}

// Each step lasts for minutes of the timeline, which is skipped through.
static void creep(struct watch *watch, struct staging end)
{
    enum { STEPS = 20, LOOKS = 12 };
    for (int step = 1; step <= STEPS; step++) {
        const double part = (double)step / STEPS;
        for (int look = 0; look < LOOKS; look++) {
            WATCH(watch, 0.25, .cover = end.cover * part, .blur = (int)(end.blur * part),
                  .shift = end.shift * part);
            watch->report.time += 10;
        }
    }
}

// Shows a picture every few seconds.
static void linger(struct watch *watch, double minutes, struct staging staging)
{
    for (int look = 0; look < 20; look++) {
        watch_for(watch, 0.25, staging);
        assert_int_equal(watch->raised, 0);
        watch->report.time += 3 * minutes;
    }
}

static void another_light_is_remembered_across_a_restart(void **state)
{
    struct watch *watch = learned(state);
    for (int step = 1; step <= 4; step++) {
        linger(watch, 1, (struct staging){.night = step / 4.0});
    }
    expect_states(watch, "000000");
    watch_open(watch);
    WATCH(watch, 20, .night = 1);
    assert_int_equal(watch->raised, 0);
    assert_int_equal(watch_state(watch, "moved"), STATE_UNKNOWN);

    for (int step = 0; step <= 4; step++) {
        linger(watch, step == 4 ? 6 : 1, (struct staging){.night = step / 4.0});
    }
    watch_open(watch);
    WATCH(watch, 1, .night = 1);
    expect_states(watch, "000000");
    watch_open(watch);
    WATCH(watch, 7, .night = 1, .shift = 0.06);
    expect_states(watch, "000-01");
}

static void shadows_raise_nothing_and_leave_the_focus(void **state)
{
    struct watch *watch = learned(state);
    WATCH(watch, 8, .shadows = 0.7);
    expect_states(watch, "000000");
    WATCH(watch, 8, .dimming = 0.5);
    assert_near(watch->values[HEALTH_FOCUS], 1, 0.1);
}

static void a_slow_fault_is_never_learned(void **state)
{
    struct watch *watch = learned(state);
    creep(watch, (struct staging){.cover = 0.9});
    expect_states(watch, "100---");
    creep(watch, (struct staging){.blur = 3});
    expect_states(watch, "000100");
    creep(watch, (struct staging){.shift = 0.04});
    expect_states(watch, "000-01");
}

static const char *hash_contents(void *hash, const uint8_t *bytes, size_t size)
{
    *(uint64_t *)hash = hash_bytes(HASH_START, bytes, size);
    return NULL;
}

// Of what the store was last given to write.
static uint64_t file_identity(const struct watch *watch)
{
    uint64_t hash = 0;
    struct store_file *file = store_file(watch->store, "reference", 0);
    assert_int_equal(store_read(file, hash_contents, &hash), STORE_FOUND);
    return hash;
}

static void the_file_is_written_rarely(void **state)
{
    struct watch *watch = learned(state);
    const uint64_t first = file_identity(watch);
    linger(watch, 48 * 60, (struct staging){0});
    assert_true(file_identity(watch) == first);

    // Each new light is written while there is room for it, and after that once a day.
    uint64_t last = first;
    int writes = 0;
    for (int light = 1; light <= 6; light++) {
        for (int step = 0; step <= 4; step++) {
            linger(watch, step == 4 ? 6 : 1, (struct staging){.night = step / 4.0, .lamps = light});
        }
        writes += file_identity(watch) != last;
        last = file_identity(watch);
    }
    assert_int_equal(writes, REFERENCE_APPEARANCES - 1);
    linger(watch, 26 * 60, (struct staging){0});
    assert_true(file_identity(watch) != last);
}

static void another_size_keeps_the_layout_and_another_shape_is_learned(void **state)
{
    struct watch *watch = learned(state);
    analyzers_interrupt(watch->analyzers);
    watch->width = 192;
    watch->height = 144;
    WATCH(watch, 12, .cover = 1);
    expect_states(watch, "100---");
    WATCH(watch, 6, 0);
    expect_states(watch, "000-00");
    WATCH(watch, 6, 0);
    expect_states(watch, "000000");

    analyzers_interrupt(watch->analyzers);
    watch->height = 108;
    WATCH(watch, 12, .shift = 0.3);
    assert_int_equal(watch->raised, 0);
    expect_states(watch, "000000");
}

// A grid of keypoints, of which the first `*changed` have other descriptors.
static bool next_point(const void *changed, size_t *cursor, struct point *point)
{
    static uint8_t descriptor[DESCRIPTOR_LENGTH];
    const int index = (int)(*cursor)++, column = index % 10, row = index / 10;
    uint32_t seed = 2654435761U * (1 + index) + (index < *(const int *)changed);
    for (int i = 0; i < DESCRIPTOR_LENGTH; i++) {
        descriptor[i] = random_between(&seed, 0, 90);
    }
    *point = (struct point){12.0F * (float)column, 20.0F * (float)row, 3, .descriptor = descriptor};
    return index < 40;
}

static void keypoints_are_matched_and_remembered(void **state)
{
    struct watch *watch = learned(state);
    static int changed;
    watch->report.point_lists[0] =
        (struct point_list){"keypoints", POINT_DESCRIPTOR, &changed, next_point};
    watch->report.point_list_count = 1;
    WATCH(watch, 1, 0);
    assert_near(watch->values[HEALTH_MATCHED], 1, 0);
    changed = 10;
    watch_open(watch);
    WATCH(watch, 1, 0);
    assert_near(watch->values[HEALTH_MATCHED], 0.75, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WATCH_TEST(each_fault_raises_its_state_after_the_delay_and_clears),
        WATCH_TEST(the_measures_are_published),
        WATCH_TEST(nothing_is_learned_from_a_blank_dark_or_restless_scene),
        WATCH_TEST(learning_waits_for_the_lens_to_focus),
        WATCH_TEST(a_reboot_while_covered_still_says_covered),
        WATCH_TEST(moved_lasts_through_a_reload_and_a_night_until_relearning),
        WATCH_TEST(repeated_frames_are_not_frozen),
        WATCH_TEST(another_light_is_remembered_across_a_restart),
        WATCH_TEST(shadows_raise_nothing_and_leave_the_focus),
        WATCH_TEST(a_slow_fault_is_never_learned),
        WATCH_TEST(the_file_is_written_rarely),
        WATCH_TEST(another_size_keeps_the_layout_and_another_shape_is_learned),
        WATCH_TEST(keypoints_are_matched_and_remembered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
