#include "daemon/totals.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/util.h"
#include "support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const struct field in = {.name = "in",
                                .whole = true,
                                .kind = VALUE_COUNTER,
                                .subject = "line",
                                .name_key = "direction",
                                .event = &(struct event_type){.name = "crossing"}};

static struct schema schema;
static struct store *store;
static struct daemon_totals totals;

// With the lines "door" and "gate", or only the second. Nothing is saved first, as after a kill.
static void restart(bool with_door)
{
    store_close(store);
    store = scratch_store();
    arena_free(&schema.arena);
    schema = (struct schema){0};
    schema_add(&schema, WHOLE_FRAME, "lines.gate", &in, 0);
    if (with_door) {
        schema_add(&schema, WHOLE_FRAME, "lines.door", &in, 0);
    }
    assert_true(totals_init(&totals, &schema, store, &schema.arena));
    totals_start(&totals);
}

static int set_up(void **state)
{
    (void)state;
    scratch_make();
    store = NULL;
    restart(true);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    store_close(store);
    scratch_remove();
    return 0;
}

// Time stands still, so that a slow disk is never given up on.
static void settle(void)
{
    while (totals_tend(&totals, 0, true) < INFINITY) {
        clock_sleep(-1, clock_monotonic() + 0.001);
    }
}

static double count(int counter, double value)
{
    return totals_count(&totals, counter, (double[]){value, value});
}

static void assert_told(double gate, double door)
{
    double values[2] = {0};
    totals_fill(&totals, values);
    assert_true(values[0] == gate && values[1] == door);
}

static void a_total_is_told_only_once_it_is_written(void **state)
{
    (void)state;
    assert_true(count(0, 3) == 3 && count(0, 5) == 2);
    assert_told(0, 0);
    settle();
    assert_told(5, 0);
    restart(true);
    assert_told(5, 0);
    count(0, 1);
    settle();
    assert_told(6, 0);
}

static void a_line_that_is_taken_out_keeps_its_total(void **state)
{
    (void)state;
    count(1, 7);
    settle();
    restart(false);
    count(0, 2);
    settle();
    restart(true);
    assert_told(2, 7);
    assert_false(totals_reset(&totals, "doo", false));
    assert_true(totals_reset(&totals, "gate", true) && totals_reset(&totals, "door", false));
    settle();
    restart(true);
    assert_told(2, 0);
}

static void an_event_is_repeated_until_it_is_safe(void **state)
{
    (void)state;
    struct numbered_event event;
    for (uint64_t seq = 0; seq < 3; seq++) {
        assert_true(totals_hold_event(
            &totals, &(struct numbered_event){9, seq, 1e9, .event = schema_event(&schema, 1, 4)}));
    }
    assert_false(totals_take_event(&totals, &event));
    settle();
    for (uint64_t seq = 0; seq < 3; seq++) {
        assert_true(totals_take_event(&totals, &event) && event.seq == seq && !event.repeated);
    }
    totals_forget_events(&totals, 1);
    settle();
    restart(true);
    assert_true(totals_take_event(&totals, &event) && event.repeated);
    assert_true(event.run == 9 && event.seq == 2 && event.event.index == 1 &&
                event.event.value == 4);
    assert_false(totals_take_event(&totals, &event));
}

static void damage_costs_only_its_record_and_the_file_is_set_aside(void **state)
{
    (void)state;
    count(0, 2);
    count(1, 7);
    settle();
    static uint8_t bytes[TOTALS_FILE_BYTES];
    const ssize_t size = file_read(scratch_path("totals"), bytes, sizeof bytes);
    static struct totals_contents contents;
    assert_null(totals_decode(&contents, bytes, size));
    for (ssize_t cut = 1; cut < size; cut++) {
        assert_non_null(totals_decode(&contents, bytes, cut));
    }
    bytes[20] ^= 1;
    assert_true(file_replace(scratch_path("totals"), bytes, size));
    restart(true);
    settle();
    assert_told(0, 7);
    assert_int_equal(access(scratch_path("totals.damaged-1"), F_OK), 0);
}

// Version 1, which every later release must read: "lines.gate.in" is 41.
static void version_1_is_read(void **state)
{
    (void)state;
    uint8_t file[1 + 48][64] = {0};
    for (size_t i = 0; i < COUNT_OF(file); i++) {
        memcpy(file[i], "camstatT\1", sizeof "camstatT\1");
        memcpy(file[i] + 56, (uint64_t[]){i == 0 ? 0x4ee5901c902efb61 : 0xb620439a607dbcf}, 8);
    }
    memcpy(file[0] + 12, (uint64_t[]){0x194ae0a5fd1acfbe}, 8);
    memcpy(file[0] + 20, (double[]){41}, 8);
    assert_true(file_replace(scratch_path("totals"), file, sizeof file));
    restart(true);
    assert_told(41, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_total_is_told_only_once_it_is_written),
        TEST(a_line_that_is_taken_out_keeps_its_total),
        TEST(an_event_is_repeated_until_it_is_safe),
        TEST(damage_costs_only_its_record_and_the_file_is_set_aside),
        TEST(version_1_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
