#include "base/clock.h"
#include "mqtt/missed_alarms.h"
#include "support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct arena arena;
static struct missed_alarms missed;
static double skipped; // seconds that the test has jumped ahead

static double after(double seconds)
{
    skipped += seconds;
    return clock_monotonic() + skipped;
}

static int set_up(void **state)
{
    (void)state;
    skipped = 0;
    arena = (struct arena){0};
    missed_alarms_init(&missed, &arena);
    scratch_make();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    arena_free(&arena);
    scratch_remove();
    return 0;
}

// Its picture is one byte, the letter of its number.
static void publish(int number, int value)
{
    char json[64];
    const uint8_t picture = (uint8_t)('a' + number);
    snprintf(json, sizeof json, "{\"seq\":%d,\"state\":\"open\",\"value\":%d}", number, value);
    const struct outbox_payload event = {OUTBOX_EVENT, json, strlen(json), 0, &picture, 1};
    missed_alarms_note(&missed, &event, after(0));
}

// Each is its number, its picture, and a question mark if it is marked as a repeat.
static void expect_repeats(const char *expected)
{
    char buffer[64];
    struct text found = text_over(buffer, sizeof buffer);
    struct outbox_payload alarm;
    while (missed_alarms_take(&missed, after(1), &alarm)) {
        text_printf(&found, "%c%.*s%s ", alarm.json[strlen("{\"seq\":")], (int)alarm.picture_size,
                    alarm.picture, strstr(alarm.json, ",\"repeat\":true}") ? "?" : "");
        missed_alarms_settle(&missed, after(0));
    }
    assert_string_equal(buffer, expected);
}

static void alarms_since_just_before_the_will_go_again_once(void **state)
{
    (void)state;
    publish(0, 1);
    missed_alarms_hear_will(&missed, after(1));
    publish(1, 0);
    publish(2, 1);
    publish(2, 1);
    expect_repeats("");
    missed_alarms_hear_birth(&missed, after(7 * 24 * 3600));
    expect_repeats("0a? 2c ");
    missed_alarms_hear_birth(&missed, after(1));
    expect_repeats("");
}

static void an_alarm_long_before_the_will_was_heard(void **state)
{
    (void)state;
    publish(0, 1);
    missed_alarms_hear_will(&missed, after(600));
    missed_alarms_hear_birth(&missed, after(1));
    expect_repeats("");
}

static void with_no_will_or_a_late_one_every_alarm_is_in_doubt(void **state)
{
    (void)state;
    publish(0, 1);
    missed_alarms_hear_birth(&missed, after(3600));
    expect_repeats("0a? ");
    missed_alarms_hear_will(&missed, after(30));
    publish(1, 1);
    missed_alarms_hear_birth(&missed, after(3600));
    expect_repeats("1b? ");
}

static void a_birth_may_be_missed_in_an_outage_or_a_restart(void **state)
{
    (void)state;
    struct store_file *record = store_file(scratch_store(), "alarms", MISSED_ALARMS_RECORD_BYTES);
    missed_alarms_hear_will(&missed, after(1));
    publish(0, 1);
    missed_alarms_poll(&missed, record, after(0));
    missed_alarms_lose_track(&missed);
    expect_repeats("0a ");

    missed_alarms_init(&missed, &arena); // as after a kill
    missed_alarms_load(&missed, record);
    expect_repeats("0? ");
    missed_alarms_hear_birth(&missed, after(1));
    expect_repeats("0? ");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(alarms_since_just_before_the_will_go_again_once),
        TEST(an_alarm_long_before_the_will_was_heard),
        TEST(with_no_will_or_a_late_one_every_alarm_is_in_doubt),
        TEST(a_birth_may_be_missed_in_an_outage_or_a_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
