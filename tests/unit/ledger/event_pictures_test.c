#include "base/clock.h"
#include "support/outbox_rig.h"
#include "support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ROOMY = 1 << 20, RUN = 5 };

static const char *folder;
static struct outbox_rig rig;
static double skipped; // seconds that the test has jumped ahead

static double after(double seconds)
{
    skipped += seconds;
    return clock_monotonic() + skipped;
}

static int set_up(void **state)
{
    (void)state;
    folder = scratch_make();
    skipped = 0;
    outbox_rig_start(&rig, folder, ROOMY);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    outbox_rig_close(&rig);
    scratch_remove();
    return 0;
}

static struct message_stamp add_alarm(uint64_t seq)
{
    struct outbox_message *message = calloc(1, sizeof *message + 1);
    *message =
        (struct outbox_message){OUTBOX_EVENT, 1, .stamp = outbox_stamp(rig.outbox, RUN, seq)};
    message->text[0] = '}';
    const struct message_stamp stamp = message->stamp;
    outbox_expect_picture(rig.outbox, OUTBOX_ALARM_PICTURE, &stamp);
    outbox_add(rig.outbox, message);
    free(message);
    return stamp;
}

// It is one byte, its event's `seq`.
static void add_picture(uint64_t seq)
{
    outbox_add_picture(rig.outbox, OUTBOX_ALARM_PICTURE, seq, &(uint8_t){(uint8_t)seq}, 1);
}

enum { NO_EVENT = -2, NO_PICTURE = -1 };

// Returns the picture of the next event.
static int deliver(void)
{
    outbox_rig_turn(&rig, after(0.01), false);
    struct outbox_payload payload;
    if (!outbox_take(rig.outbox, OUTBOX_EVENT, after(0), true, &payload)) {
        return NO_EVENT;
    }
    outbox_settle(rig.outbox, OUTBOX_EVENT, OUTBOX_DONE, after(0));
    return payload.picture_size > 0 ? payload.picture[0] : NO_PICTURE;
}

static int64_t count_stored(void)
{
    database_run(&rig.database, "SELECT count(*) FROM alarm_pictures", "");
    const int64_t count = database_integer(&rig.database, 0);
    assert_true(database_end(&rig.database));
    return count;
}

static void expect_waits_for_pictures(void)
{
    add_alarm(0);
    add_alarm(1);
    assert_int_equal(deliver(), NO_EVENT);
    add_picture(0);
    assert_int_equal(deliver(), 0);
    assert_int_equal(deliver(), NO_EVENT);
    outbox_add_picture(rig.outbox, OUTBOX_ALARM_PICTURE, 1, NULL, 0);
    assert_int_equal(deliver(), NO_PICTURE);
}

static void an_alarm_waits_for_its_picture(void **state)
{
    (void)state;
    expect_waits_for_pictures();
}

static void it_does_so_with_no_disk_too(void **state)
{
    (void)state;
    outbox_rig_start(&rig, NULL, ROOMY);
    expect_waits_for_pictures();
}

static void a_prompt_broker_costs_the_card_no_picture(void **state)
{
    (void)state;
    outbox_set_outlook(rig.outbox, (struct outbox_outlook){.connected = true});
    const struct message_stamp stamp = add_alarm(9);
    add_picture(9);
    assert_int_equal(outbox_event_id(rig.outbox, &stamp), 0);
    assert_int_equal(deliver(), 9);
    assert_int_equal(outbox_event_id(rig.outbox, &stamp), 1);
    assert_int_equal(count_stored(), 0);
    outbox_rig_turn(&rig, after(5), true);
    assert_int_equal(count_stored(), 0);
}

static void a_long_outage_stores_the_first_and_at_a_stop_the_last(void **state)
{
    (void)state;
    enum { ALARMS = 70 };
    for (int seq = 0; seq < ALARMS; seq++) {
        add_alarm(seq);
        add_picture(seq);
        outbox_rig_turn(&rig, after(10), false);
    }
    assert_int_equal(count_stored(), 50);
    outbox_rig_turn(&rig, after(0), true);
    outbox_rig_start(&rig, folder, ROOMY);
    for (int seq = 0; seq < ALARMS; seq++) {
        assert_int_equal(deliver(), seq);
    }
    outbox_rig_turn(&rig, after(1), false);
    assert_int_equal(count_stored(), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_alarm_waits_for_its_picture),
        TEST(it_does_so_with_no_disk_too),
        TEST(a_prompt_broker_costs_the_card_no_picture),
        TEST(a_long_outage_stores_the_first_and_at_a_stop_the_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
