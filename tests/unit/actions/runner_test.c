#include "actions/runner.h"
#include "base/clock.h"
#include "base/file.h"
#include "support/outbox_rig.h"
#include "support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static const double PATIENCE = 120; // seconds

static void a_trigger_names_a_state_a_line_or_a_zone(void **state)
{
    (void)state;
    static const struct field open = {STATE_FIELD("open")};
    static const struct field in = {"in", .name_key = "direction", .event = &state_event};
    static const struct field out = {"out", .name_key = "direction", .event = &state_event};
    static const struct field car = {"in", .name_key = "direction", .subject_name = "door",
                                     .mover_kind = "car"};
    static const char *const labels[] = {"up", "down", NULL};
    static const struct field gate = {"gate", .labels = labels, .event = &state_event};
    const struct {
        const char *trigger, *group;
        const struct field *field;
        double number;
        bool runs;
    } cases[] = {
        {"open", "states", &open, STATE_ON, true},
        {"open", "states", &open, STATE_OFF, false},
        {"opened", "states", &open, STATE_ON, false},
        {"door", "lines.door", &out, 3, true},
        {"door.in", "lines.door", &in, 3, true},
        {"door.in", "lines.door", &out, 3, false},
        {"door", "lines.doorway", &in, 3, false},
        {"gate", "classes", &gate, 0, true},
        {"gate.down", "classes", &gate, 1, true},
        {"gate.down", "classes", &gate, 0, false},
        {"door.car", "", &car, 3, true},
        {"door.car.in", "", &car, 3, true},
        {"door.car.out", "", &car, 3, false},
        {"door.cart", "", &car, 3, false},
        {"door", "", &car, 3, false},
        {"door.", "lines.door", &in, 3, false},
    };
    static struct action_settings action = {.on.count = 1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(action.on.items[0], sizeof action.on.items[0], "%s", cases[i].trigger);
        const struct schema_value value = {WHOLE_FRAME, cases[i].group, .field = cases[i].field};
        assert_int_equal(action_is_triggered(&action, &value, cases[i].number), cases[i].runs);
    }
}

static struct outbox_rig rig;

static void add_event(struct action_runner *runner, int number)
{
    const struct outbox_message event = {OUTBOX_EVENT, .stamp.seq = number};
    outbox_add(rig.outbox, &event);
    outbox_rig_turn(&rig, 0, false);
    char caption[16];
    snprintf(caption, sizeof caption, "%d", number);
    action_runner_add(runner, &event, caption);
}

static void a_full_queue_drops_its_oldest_and_counts_them(void **state)
{
    (void)state;
    enum { EXTRA = 5, LAST = ACTION_QUEUE_EVENTS + EXTRA };
    static struct action_settings action = {
        "slow",
        .command = {4,
                    {"sh", "-c",
                     "cd $0; echo $CAMSTAT_CAPTION >> ran; until [ -e go ]; do sleep 0.01; done"}},
        .timeout = 1000,
    };
    snprintf(action.command.items[3], sizeof action.command.items[3], "%s", scratch_make());
    outbox_rig_start(&rig, action.command.items[3], MIB);
    struct action_runner *runner = action_runner_open(action.name, &(struct error){0});
    action_runner_configure(runner, &action, "porch", rig.outbox);
    const struct action_counts *counts = action_runner_counts(runner);

    const double deadline = clock_monotonic() + PATIENCE;
    add_event(runner, 0);
    while (access(scratch_path("ran"), F_OK) != 0 && clock_monotonic() < deadline) {
        clock_sleep(-1, clock_monotonic() + 0.01);
    }
    for (int number = 1; number <= LAST; number++) {
        add_event(runner, number);
    }
    assert_int_equal(counts->dropped, EXTRA);
    assert_int_equal(counts->waiting, 1 + ACTION_QUEUE_EVENTS);
    assert_true(counts->failing);

    assert_true(file_overwrite(scratch_path("go"), "", 0));
    while (counts->waiting > 0 && clock_monotonic() < deadline) {
        clock_sleep(-1, clock_monotonic() + 0.01);
    }
    char ran[256] = "";
    assert_true(file_read(scratch_path("ran"), ran, sizeof ran - 1) > 0);
    assert_memory_equal(ran, "0\n6\n7\n", 6);
    assert_int_equal(counts->runs, 1 + ACTION_QUEUE_EVENTS);
    assert_int_equal(counts->failures, 0);
    action_runner_close(runner);
    outbox_rig_close(&rig);
    scratch_remove();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trigger_names_a_state_a_line_or_a_zone),
        cmocka_unit_test(a_full_queue_drops_its_oldest_and_counts_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
