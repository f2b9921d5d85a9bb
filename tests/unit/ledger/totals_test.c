#include "ledger/totals_table.h"

#include "store/database_file.h"
#include "support/near.h"
#include "support/scratch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const struct field fields[] = {
    {.name = "count", .whole = true, .kind = VALUE_COUNTER},
    {.name = "seconds", .kind = VALUE_COUNTER},
};
enum { COUNT, SECONDS };
static const double PATIENCE = 1;

static const char *folder;
static struct database database;
static struct schema schema;
static struct tally *tally;
static struct running_totals totals;
static struct total_rows rows;
static uint64_t run;
static double now;
static int rows_written;

static void configure(const char *group)
{
    tally_free(tally);
    arena_free(&schema.arena);
    schema = (struct schema){0};
    schema_add(&schema, WHOLE_FRAME, group, &fields[COUNT], 0);
    schema_add(&schema, WHOLE_FRAME, group, &fields[SECONDS], 0);
    tally = tally_create(&schema);
    totals_bind(&totals, &schema, tally, now);
}

static void read_stored(void)
{
    assert_true(totals_table_read(&database, folder, &rows));
    totals_add_stored(&totals, &rows, now);
    totals_rewrite(&totals, now);
    totals_exchange(&totals, tally, now);
}

// Nothing is saved first, as after a kill.
static void restart_unread(void)
{
    run++;
    totals_init(&totals);
    configure("totals.door");
}

static void restart(void)
{
    restart_unread();
    read_stored();
}

static int set_up(void **state)
{
    (void)state;
    folder = scratch_make();
    assert_true(database_rebuild(&database, folder));
    assert_int_equal(database_open(&database, folder, true), DATABASE_OPEN);
    now = 100;
    restart();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    database_close(&database);
    scratch_remove();
    return 0;
}

static void frame(int count, bool running)
{
    now += 0.1;
    tally_advance(tally, 0.1);
    tally->values[COUNT] += count;
    tally->running[SECONDS] = running;
    totals_exchange(&totals, tally, now);
}

enum write { WRITE_ALL, WRITE_ROWS_ONLY, WRITE_FAILS };

// WRITE_ROWS_ONLY is what a kill between the two writes leaves.
static void write_due(enum write how)
{
    if (now < totals.due) {
        return;
    }
    totals_begin_write(&totals, &rows, now);
    if (how != WRITE_FAILS) {
        database_begin(&database);
        totals_table_write(&database, run, &rows, NAN);
        assert_true(database_end(&database));
        rows_written += rows.count;
    }
    if (how == WRITE_ALL && !isnan(rows.watched)) {
        assert_true(totals_table_write_clock(folder, run, rows.watched));
    }
    if (how != WRITE_ROWS_ONLY) {
        totals_end_write(&totals, how == WRITE_ALL);
    }
}

static double published(int index)
{
    double values[COUNT_OF(fields)];
    totals_publish(&totals, values, now, PATIENCE);
    return values[index];
}

static void a_total_is_published_once_it_is_written(void **state)
{
    (void)state;
    frame(1, false);
    assert_near(published(COUNT), 0, 0);
    write_due(WRITE_ALL);
    assert_near(published(COUNT), 1, 0);
}

static void a_disk_that_stalls_or_fails_holds_no_total_back(void **state)
{
    (void)state;
    frame(1, false);
    totals_begin_write(&totals, &rows, now);
    now += PATIENCE;
    assert_near(published(COUNT), 1, 0);
    totals_end_write(&totals, false);
    frame(1, false);
    assert_near(published(COUNT), 2, 0);
    write_due(WRITE_ALL);
    restart();
    assert_near(published(COUNT), 2, 0);
}

static void seconds_that_run_write_only_the_clock(void **state)
{
    (void)state;
    frame(0, true);
    write_due(WRITE_ALL);
    rows_written = 0;
    for (int i = 0; i < 1000; i++) {
        frame(0, true);
        write_due(WRITE_ALL);
    }
    assert_int_equal(rows_written, 0);
    const double before = published(SECONDS);
    assert_near(before, 100, 1.1);
    restart();
    assert_true(published(SECONDS) == before);
}

static void seconds_that_run_for_hours_are_written_seldom(void **state)
{
    (void)state;
    int writes = 0;
    for (int frames = 1; frames <= 6 * 36000; frames++) {
        frame(0, true);
        writes += frames > 5 * 36000 && now >= totals.due;
        write_due(WRITE_ALL);
        const double seconds = frames * 0.1;
        assert_near(published(SECONDS), seconds, CLAMP(seconds / 100, 0.5, 120) + 0.2);
    }
    assert_in_range(writes, 29, 31);
    frame(0, false);
    write_due(WRITE_ALL);
    assert_near(published(SECONDS), 6 * 3600, 0.01);
}

static void what_is_counted_before_the_database_can_be_read_is_added(void **state)
{
    (void)state;
    frame(5, false);
    write_due(WRITE_ALL);
    restart_unread();
    frame(2, false);
    assert_true(isnan(published(COUNT)));
    read_stored();
    write_due(WRITE_ALL);
    assert_near(published(COUNT), 7, 0);
    assert_near(tally->values[COUNT], 7, 0);
}

static void the_old_file_counts_only_where_the_database_has_no_row(void **state)
{
    (void)state;
    for (int start = 0; start < 2; start++) {
        restart_unread();
        totals_inherit(&totals, totals_key("totals.door.count"), 40);
        read_stored();
        assert_near(published(COUNT), 40 + start, 0);
        frame(1, false);
        write_due(WRITE_ALL);
    }
}

static void a_total_that_is_taken_out_goes_on_where_it_was(void **state)
{
    (void)state;
    frame(3, false);
    configure("totals.gate");
    frame(1, false);
    write_due(WRITE_ALL);
    assert_near(published(COUNT), 1, 0);
    restart();
    assert_near(published(COUNT), 3, 0);
}

static void a_reset_or_a_swap_shows_at_once_and_loses_no_count(void **state)
{
    (void)state;
    frame(3, true);
    frame(0, true);
    tally->values[COUNT]++; // the frame loop counts while another thread resets
    totals_reset(&totals, "totals.door.count", now);
    assert_near(published(COUNT), 0, 0);
    frame(0, true);
    assert_near(tally->values[COUNT], 1, 0);
    assert_near(tally->values[SECONDS], 0.2, 1e-9);

    totals_swap(&totals, "totals.door.count", "totals.gate.count", now);
    assert_near(published(COUNT), 0, 0);
    configure("totals.gate");
    assert_near(published(COUNT), 1, 0);
}

static void no_kill_makes_a_total_run_backwards_or_ahead(void **state)
{
    (void)state;
    unsigned seed = 1;
    bool running = false;
    double least[COUNT_OF(fields)] = {0};
    for (int step = 0; step < 5000; step++) {
        const int choice = rand_r(&seed) % 100;
        running ^= choice < 10;
        frame(choice % 7 == 0, running);
        const double most[] = {tally->values[COUNT], tally->values[SECONDS]};
        if (choice == 98 || choice % 2 == 1 || now > totals.due + PATIENCE / 2) {
            write_due(choice == 98 ? WRITE_ROWS_ONLY : WRITE_ALL);
        }
        if (choice >= 97) {
            restart();
        }
        for (size_t i = 0; i < COUNT_OF(fields); i++) {
            assert_true(published(i) >= least[i] && published(i) <= most[i] + 1e-9);
            least[i] = published(i);
        }
    }
    assert_true(least[COUNT] > 500 && least[SECONDS] > 150);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_total_is_published_once_it_is_written),
        TEST(a_disk_that_stalls_or_fails_holds_no_total_back),
        TEST(seconds_that_run_write_only_the_clock),
        TEST(seconds_that_run_for_hours_are_written_seldom),
        TEST(what_is_counted_before_the_database_can_be_read_is_added),
        TEST(the_old_file_counts_only_where_the_database_has_no_row),
        TEST(a_total_that_is_taken_out_goes_on_where_it_was),
        TEST(a_reset_or_a_swap_shows_at_once_and_loses_no_count),
        TEST(no_kill_makes_a_total_run_backwards_or_ahead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
