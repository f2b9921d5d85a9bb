#include "store/database_file.h"

#include "base/file.h"
#include "base/notice.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { EVENTS = 300, PAGE = 1024 };

static const char *folder;
static struct database database;
static uint8_t whole[96 * PAGE];
static size_t whole_size;

static int set_up(void **state)
{
    (void)state;
    folder = scratch_make();
    assert_true(database_rebuild(&database, folder));
    assert_int_equal(database_open(&database, folder, true), DATABASE_OPEN);
    database_begin(&database);
    database_run(&database, "INSERT INTO totals VALUES (1, 'lines.door.in', 41, 0, NULL, NULL)",
                 "");
    for (int64_t id = 1; id <= EVENTS; id++) {
        database_run(&database,
                     "INSERT INTO events VALUES (?1, 1, ?1, 0, 0, 0, hex(zeroblob(20)), 1)", "i",
                     id);
    }
    assert_true(database_end(&database));
    database_close(&database);
    whole_size = (size_t)file_read(scratch_path(DATABASE_FILE), whole, sizeof whole);
    assert_in_range(whole_size, 20 * PAGE, sizeof whole);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    database_close(&database);
    scratch_remove();
    return 0;
}

static int64_t number(const char *sql)
{
    const int64_t result = database_run(&database, sql, "") ? database_integer(&database, 0) : -1;
    assert_true(database_end(&database));
    return result;
}

// Does what the store does with a file of these bytes. Returns whether it was found damaged.
static bool open_and_mend(const uint8_t *bytes, size_t size)
{
    database_close(&database);
    assert_true(file_overwrite(scratch_path(DATABASE_FILE), bytes, size));
    assert_int_equal(database_open(&database, folder, true), DATABASE_OPEN);
    if (!database.damaged) {
        return false;
    }
    assert_true(database_rebuild(&database, folder));
    assert_int_equal(database_open(&database, folder, true), DATABASE_OPEN);
    assert_false(database.damaged);

    static uint8_t aside[sizeof whole];
    const char *path = scratch_path(DATABASE_FILE ".damaged-1");
    assert_int_equal(file_read(path, aside, sizeof aside), size);
    assert_memory_equal(aside, bytes, size);
    unlink(path);
    unlink(scratch_path(DATABASE_FILE ".damaged-1-wal"));
    return true;
}

static bool last_notice_says(const char *words)
{
    json_t *notices = notice_list();
    const json_t *last = json_array_get(notices, json_array_size(notices) - 1);
    const bool says = strstr(json_string_value(json_object_get(last, "text")), words);
    json_decref(notices);
    return says;
}

static void a_zeroed_page_of_events_costs_only_its_own(void **state)
{
    (void)state;
    memset(whole + 24 * PAGE, 0, PAGE);
    assert_true(open_and_mend(whole, whole_size));
    assert_int_equal(number("SELECT value FROM totals"), 41);
    assert_in_range(number("SELECT count(*) FROM events"), EVENTS - 20, EVENTS - 1);
    assert_true(last_notice_says("Lost: some of the events"));
}

static void a_file_that_is_cut_short_keeps_its_start(void **state)
{
    (void)state;
    assert_true(open_and_mend(whole, whole_size * 2 / 3 / PAGE * PAGE));
    assert_int_equal(number("SELECT value FROM totals"), 41);
    assert_in_range(number("SELECT count(*) FROM events"), 1, EVENTS * 2 / 3);
}

static void a_file_that_is_empty_or_blank_is_damaged(void **state)
{
    (void)state;
    memset(whole, 0, whole_size);
    for (size_t size = 0; size <= whole_size; size += whole_size) {
        assert_true(open_and_mend(whole, size));
        assert_int_equal(number("SELECT count(*) FROM totals"), 0);
        assert_true(last_notice_says("Lost: the totals, the events"));
    }
}

static void garbage_anywhere_leaves_a_database_that_works(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int trial = 0; trial < 40; trial++) {
        static uint8_t bytes[sizeof whole];
        memcpy(bytes, whole, whole_size);
        // The first page has the list of tables. Its first 100 bytes include the version.
        const size_t at = 100 + rand_r(&seed) % ((trial % 2 ? PAGE : whole_size) - 132);
        for (size_t i = 0; i < 32; i++) {
            bytes[at + i] = (uint8_t)rand_r(&seed);
        }
        open_and_mend(bytes, whole_size);
        database_run(&database, "REPLACE INTO totals (key, value) VALUES (2, 1)", "");
        assert_true(database_end(&database));
        assert_in_range(number("SELECT count(members) FROM events"), 0, EVENTS);
    }
}

static void a_later_version_is_left_as_it_is(void **state)
{
    (void)state;
    whole[63] = 2; // the last byte of user_version
    assert_true(file_overwrite(scratch_path(DATABASE_FILE), whole, whole_size));
    assert_int_equal(database_open(&database, folder, true), DATABASE_UNREADABLE);
    static uint8_t after[sizeof whole];
    assert_int_equal(file_read(scratch_path(DATABASE_FILE), after, sizeof after), whole_size);
    assert_memory_equal(after, whole, whole_size);
}

static void a_file_that_vanishes_is_made_again_with_all_it_had(void **state)
{
    (void)state;
    assert_int_equal(database_open(&database, folder, true), DATABASE_OPEN);
    assert_false(database_has_vanished(&database));
    unlink(scratch_path(DATABASE_FILE));
    assert_true(database_has_vanished(&database));
    assert_true(database_rebuild(&database, folder));
    assert_int_equal(database_open(&database, folder, true), DATABASE_OPEN);
    assert_int_equal(number("SELECT count(*) FROM events"), EVENTS);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_zeroed_page_of_events_costs_only_its_own),
        TEST(a_file_that_is_cut_short_keeps_its_start),
        TEST(a_file_that_is_empty_or_blank_is_damaged),
        TEST(garbage_anywhere_leaves_a_database_that_works),
        TEST(a_later_version_is_left_as_it_is),
        TEST(a_file_that_vanishes_is_made_again_with_all_it_had),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
