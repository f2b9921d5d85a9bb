// From frames to the rows that a user reads, with the clocks passed in.
#include "history/events.h"
#include "history/rows.h"
#include "ledger/history/history_table.h"
#include "ledger/history/recorder.h"
#include "ledger/history/retention.h"
#include "ledger/outbox/event_table.h"
#include "store/database_file.h"
#include "support/near.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>

static const double NOON = 1798891200; // 2027-01-02T12:00:00Z
static const double FIRST_FRAME = 100; // seconds since the boot
enum { RUN = 7 };

static const char *const class_labels[] = {"open", "shut", NULL};
static const struct field line_fields[] = {
    {.name = "in", .kind = VALUE_COUNTER},
    {.name = "out", .kind = VALUE_COUNTER},
};
static const struct field other_fields[] = {
    {.name = "seconds", .kind = VALUE_COUNTER},
    {STATE_FIELD("state")},
    {.name = "class", .kind = VALUE_LABEL, .labels = class_labels},
    {.name = "level", .headline = true},
    {.name = "meter", .answer = true, .meter = true},
    {.name = "raw"},
};
enum { IN, OUT, SECONDS, STATE, CLASS, LEVEL, METER, RAW, VALUE_COUNT };

static const char *folder;
static struct database database;
static struct schema schema;
static struct tally *tally;
static double values[VALUE_COUNT];
static struct history_clock now;
static struct history_settings settings;
static struct history_recorder recorder;
static struct history_batch batch;
static struct history_workspace workspace;
static struct retention retention;
static bool disk_works;
static char output[64 * KIB];

static void configure(const char *line)
{
    tally_free(tally);
    arena_free(&schema.arena);
    schema = (struct schema){0};
    schema_add_item(&schema, "lines", line, line_fields, COUNT_OF(line_fields));
    for (size_t i = 0; i < COUNT_OF(other_fields); i++) {
        schema_add(&schema, WHOLE_FRAME, "x", &other_fields[i], 0);
    }
    tally = tally_create(&schema);
    recorder_bind(&recorder, tally, settings.enabled);
}

static void restart(void)
{
    memset(&recorder, 0, sizeof recorder);
    retention = (struct retention){0};
    configure("door");
}

static int set_up(void **state)
{
    (void)state;
    setenv("TZ", "UTC0", true);
    folder = scratch_make();
    assert_true(database_rebuild(&database, folder));
    assert_int_equal(database_open(&database, folder, true), DATABASE_OPEN);
    now = (struct history_clock){.boot = 1, FIRST_FRAME, .offset = NOON - FIRST_FRAME};
    settings = (struct history_settings){.enabled = true, .days = 90, .mib = 64};
    disk_works = true;
    for (int i = 0; i < VALUE_COUNT; i++) {
        values[i] = NAN;
    }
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

static void finish_write(void)
{
    if (disk_works) {
        database_begin(&database);
        history_table_write(&workspace, &database, &batch, RUN);
        assert_true(database_end(&database));
    }
    recorder_end_write(&recorder, &batch, disk_works);
}

static void write_now(void)
{
    recorder_set_clock(&recorder, &now);
    recorder_begin_write(&recorder, &batch);
    finish_write();
}

static void unwritten_frame(double seconds, int ins)
{
    now.since_boot += seconds;
    tally_advance(tally, seconds);
    tally->values[IN] += ins;
    tally->running[SECONDS] = values[STATE] == STATE_ON;
    recorder_set_clock(&recorder, &now);
    recorder_take(&recorder, tally, values);
    recorder_see_tally(&recorder, tally);
}

// It comes `seconds` after the last, and counts some who have come in.
static void frame(double seconds, int ins)
{
    unwritten_frame(seconds, ins);
    if (recorder.due || ins > 0) {
        write_now();
    }
}

// `paths` has spaces between them.
static const char *ask(const char *by, const char *from, const char *to, const char *paths)
{
    write_now();
    const char *list[8];
    char copy[128];
    snprintf(copy, sizeof copy, "%s", paths);
    struct history_query query = {folder, list, .format = HISTORY_CSV};
    for (char *path = strtok(copy, " "); path; path = strtok(NULL, " ")) {
        list[query.path_count++] = path;
    }
    struct error error = {0};
    query.out = fmemopen(output, sizeof output, "w");
    assert_true(history_query_parse(&query, &(struct history_words){by, from, to},
                                    (int64_t)(now.since_boot + now.offset), &error));
    const bool written =
        by ? history_write_rows(&query, 0, &error) : history_write_events(&query, NULL, &error);
    fclose(query.out);
    if (!written) {
        snprintf(output, sizeof output, "%s", error.message);
    }
    return output;
}

static int64_t number(const char *sql)
{
    const int64_t result = database_run(&database, sql, "") ? database_integer(&database, 0) : -1;
    assert_true(database_end(&database));
    return result;
}

static void add_event(const char *members, bool for_broker)
{
    database_run(&database, "INSERT INTO events VALUES (NULL, ?, 0, ?, ?, ?, ?, ?)", "iiffti",
                 (int64_t)RUN, (int64_t)now.boot, now.since_boot, now.since_boot + now.offset,
                 members, -1, (int64_t)for_broker);
    assert_true(database_end(&database));
}

static void each_kind_has_its_own_sum_and_a_gap_is_empty(void **state)
{
    (void)state;
    values[STATE] = STATE_OFF;
    values[CLASS] = 1;
    values[LEVEL] = 0.25;
    values[METER] = 12345.678;
    frame(0, 0);
    frame(20, 2);
    values[STATE] = STATE_ON;
    values[METER] = 12345.679;
    frame(10, 1);
    frame(45, 0);
    now.since_boot += 130; // the camera is away
    values[STATE] = values[LEVEL] = NAN;
    values[METER] = 12346;
    tally_stop(tally);
    frame(0, 0);
    assert_string_equal(
        ask("minute", "2027-01-02T12:00", NULL, "watched lines.door.in x"),
        "time,watched,lines.door.in,x.seconds,x.state,x.class.open,x.class.shut,x.meter,x.level\n"
        "2027-01-02T12:00:00+00:00,60,3,30,30,0,60,0.001,0.25\n"
        "2027-01-02T12:01:00+00:00,15,0,15,15,0,15,0,0.25\n"
        "2027-01-02T12:02:00+00:00,,,,,,,,\n"
        "2027-01-02T12:03:00+00:00,0,0,0,0,0,0,0.321,\n");
    assert_string_equal(ask("day", "yesterday", NULL, ""),
                        "time,lines.door.in,lines.door.out,x.seconds,x.meter\n"
                        "2027-01-01T00:00:00+00:00,,,,\n"
                        "2027-01-02T00:00:00+00:00,3,0,45,0.322\n");
    assert_non_null(strstr(ask("day", NULL, NULL, "x.raw"), "has no value \"x.raw\""));
}

static void a_mean_is_over_time_and_hours_are_local(void **state)
{
    (void)state;
    values[LEVEL] = 1;
    frame(0, 0);
    frame(1799, 1);
    values[LEVEL] = 5;
    frame(2, 2);
    frame(900, 0);
    values[LEVEL] = 2;
    frame(1802, 4);
    setenv("TZ", "IST-5:30", true);
    assert_string_equal(ask("hour", "2027-01-02T17:10", "2027-01-02T19:00", "lines.*.in x.level"),
                        "time,lines.door.in,x.level\n"
                        "2027-01-02T17:00:00+05:30,1,1.002222\n"
                        "2027-01-02T18:00:00+05:30,6,3\n");
}

static void a_reset_and_a_meter_that_falls_are_no_rise(void **state)
{
    (void)state;
    values[METER] = 500;
    frame(0, 5);
    tally->values[IN] = 0;
    recorder_see_tally(&recorder, tally);
    values[METER] = 2;
    frame(60, 1);
    write_now();
    restart();
    values[METER] = 3.5;
    frame(0, 0);
    assert_non_null(strstr(ask("day", NULL, NULL, "lines.door.in x.meter"), ",6,1.5\n"));
}

static void a_clock_that_jumps_neither_doubles_nor_loses_a_count(void **state)
{
    (void)state;
    frame(0, 1);
    frame(3600, 2);
    now.offset -= 3600;
    frame(1, 4);
    assert_non_null(strstr(ask("day", NULL, NULL, "lines.door.in"), ",7\n"));
    now.offset += 2 * 3600;
    frame(1, 8);
    assert_string_equal(ask("hour", "2027-01-02T12:00", NULL, "lines.door.in"),
                        "time,lines.door.in\n2027-01-02T12:00:00+00:00,5\n"
                        "2027-01-02T13:00:00+00:00,2\n2027-01-02T14:00:00+00:00,8\n");
}

static void what_came_before_the_clock_was_set_moves_with_it(void **state)
{
    (void)state;
    frame(0, 1);
    write_now();

    // The next boot starts at the time of that count, but it is three hours later.
    now = (struct history_clock){.boot = 2, 20, .offset = NOON - 20, .doubted = true};
    restart();
    frame(0, 2);
    add_event(",\"line\":\"door\"}", false);
    frame(60, 4);
    restart();
    unwritten_frame(0, 8);
    now.offset += 3 * 3600;
    frame(1, 16);
    now.doubted = false;
    frame(1, 32);
    now.offset += 600; // it is trusted by now, so this moves nothing
    frame(1, 0);

    assert_non_null(strstr(ask("minute", "2027-01-02T12:00", "2027-01-02T12:02", "lines.door.in"),
                           "12:00:00+00:00,1\n2027-01-02T12:01:00+00:00,\n"));
    assert_non_null(strstr(ask("minute", "2027-01-02T15:00", "2027-01-02T15:02", "lines.door.in"),
                           "15:00:00+00:00,2\n2027-01-02T15:01:00+00:00,60\n"));
    assert_string_equal(ask("hour", "2027-01-02T12:00", NULL, "lines.door.in"),
                        "time,lines.door.in\n2027-01-02T12:00:00+00:00,1\n"
                        "2027-01-02T13:00:00+00:00,\n2027-01-02T14:00:00+00:00,\n"
                        "2027-01-02T15:00:00+00:00,62\n");
    assert_string_equal(ask(NULL, NULL, NULL, ""),
                        "time,id,line\n2027-01-02T15:00:00+00:00,1,door\n");
    assert_int_equal(number("SELECT count(*) FROM doubted_minutes"), 0);
}

static void seconds_that_only_the_clock_has_are_in_their_minutes(void **state)
{
    (void)state;
    frame(0, 0);
    static struct total_rows rows = {.count = 1, .items = {{1, "x.seconds", 0, .since = 1000}}};
    totals_table_write(&database, RUN, &rows, NOON + 50);
    assert_true(database_end(&database));
    assert_true(totals_table_write_clock(folder, RUN, 1000 + 75.5));
    const char *expected = "time,x.seconds\n2027-01-02T12:00:00+00:00,10\n"
                           "2027-01-02T12:01:00+00:00,60\n2027-01-02T12:02:00+00:00,5.5\n"
                           "2027-01-02T12:03:00+00:00,\n";
    assert_string_equal(ask("minute", "2027-01-02T12:00", "2027-01-02T12:04", "x.seconds"),
                        expected);

    history_table_recover(&workspace, &database, &(struct watched_clock){RUN, 1000 + 75.5});
    totals_table_write(&database, RUN + 1, &rows, NAN);
    assert_true(database_end(&database));
    assert_string_equal(ask("minute", "2027-01-02T12:00", "2027-01-02T12:04", "x.seconds"),
                        expected);
}

static void quiet_minutes_are_written_five_at_a_time(void **state)
{
    (void)state;
    frame(0, 0);
    frame(299, 0);
    assert_int_equal(number("SELECT count(*) FROM minutes"), 1);
    now.since_boot += 1; // no frame need come
    recorder_set_clock(&recorder, &now);
    assert_true(recorder.due);
}

static void change(struct history_change change, const char *line_afterwards)
{
    change.group = "lines";
    change.event_key = "line";
    recorder_change(&recorder, &change);
    configure(line_afterwards);
}

static void counts_and_events_follow_a_rename_and_a_swap(void **state)
{
    (void)state;
    frame(0, 1);
    add_event(",\"line\":\"door\",\"direction\":\"in\"}", false);
    add_event(",\"line\":\"doors\",\"direction\":\"in\"}", false);
    unwritten_frame(1, 2);
    change((struct history_change){HISTORY_RENAME, .name = "door", .new_name = "gate"}, "gate");
    unwritten_frame(1, 4);
    change((struct history_change){HISTORY_REVERSE, .name = "gate"}, "gate");
    unwritten_frame(1, 8);
    add_event(",\"line\":\"gate\",\"direction\":\"in\"}", false);
    assert_string_equal(ask("day", NULL, NULL, "lines"),
                        "time,lines.gate.in,lines.gate.out\n2027-01-02T00:00:00+00:00,8,7\n");
    assert_string_equal(ask(NULL, NULL, NULL, ""), "time,id,line,direction\n"
                                                   "2027-01-02T12:00:00+00:00,1,gate,out\n"
                                                   "2027-01-02T12:00:00+00:00,2,doors,in\n"
                                                   "2027-01-02T12:00:03+00:00,3,gate,in\n");
    assert_non_null(
        strstr(ask(NULL, NULL, NULL, "lines.gate.in"), "direction\n2027-01-02T12:00:03"));

    change((struct history_change){HISTORY_SET_ASIDE, .name = "gate"}, "gate");
    frame(1, 16);
    assert_non_null(strstr(ask("day", NULL, NULL, "lines former.*.in"), ",16,0,8\n"));
}

static void counts_outlast_a_slow_disk_and_days_without_one(void **state)
{
    (void)state;
    unwritten_frame(0, 1);
    recorder_begin_write(&recorder, &batch);
    unwritten_frame(1, 2);
    finish_write();
    assert_non_null(strstr(ask("day", NULL, NULL, "lines.door.in watched"), ",3,1\n"));

    values[LEVEL] = values[METER] = values[CLASS] = values[STATE] = 1;
    for (int hour = 0; hour < 100; hour++) {
        unwritten_frame(3600, 1);
    }
    assert_true(recorder.pending.cell_count >= MAX_PENDING_CELLS - MAX_SERIES);
    disk_works = false;
    write_now();
    disk_works = true;
    long sum = 0;
    const char *rows = strchr(ask("day", "7d", NULL, "lines.door.in"), '\n');
    for (const char *comma = strchr(rows, ','); comma; comma = strchr(comma + 1, ',')) {
        sum += comma[1] == '\n' ? 0 : strtol(comma + 1, NULL, 10);
    }
    assert_int_equal(sum, 103);
}

static void retain(void)
{
    now.since_boot += 2;
    while (retention_run(&retention, &database, &settings, &now)) {
    }
}

static void add_picture(void)
{
    number("INSERT INTO pictures SELECT max(id), zeroblob(8000) FROM events");
}

static void old_events_and_minutes_go_but_hours_stay(void **state)
{
    (void)state;
    frame(0, 1);
    add_event(",\"waits\":1}", true);
    add_event(",\"waits\":0}", false);
    add_picture();
    retain();
    now.offset += 91 * DAY_SECONDS;
    retain();
    assert_int_equal(number("SELECT count(*) FROM events"), 2); // it may be a mistake

    now.since_boot += HOUR_SECONDS;
    retain();
    assert_int_equal(number("SELECT group_concat(id) FROM events"), 1);
    assert_int_equal(number("SELECT count(*) FROM pictures"), 0);
    assert_int_equal(number("SELECT count(*) FROM minutes"), 0);
    assert_non_null(strstr(ask("day", "2027-01-02", "2027-01-02", "lines.door.in"), ",1\n"));
    struct event_table table = {0};
    assert_true(event_table_open(&table, &database));
    assert_int_equal(table.next_id, 3);
}

static void pictures_give_way_first_and_the_file_shrinks(void **state)
{
    (void)state;
    for (int minute = 0; minute < 300; minute++) {
        frame(60, 1);
        add_event(",\"line\":\"door\"}", false);
        add_picture();
    }
    write_now();
    settings.mib = 1;
    retain();
    assert_in_range(number("PRAGMA page_count"), 800, 1024);
    assert_in_range(number("SELECT min(event) FROM pictures"), 180, 220);
    assert_int_equal(number("SELECT max(event) FROM pictures"), 300);
    assert_int_equal(number("SELECT count(*) FROM events"), 300);
    assert_int_equal(number("SELECT count(*) FROM minutes"), 301);
}

static void with_the_history_off_nothing_more_is_kept(void **state)
{
    (void)state;
    frame(0, 1);
    add_event(",\"kept\":1}", false);
    settings.enabled = false;
    configure("door");
    frame(120, 2);
    add_event(",\"kept\":0}", false);
    retain();
    assert_non_null(strstr(ask("day", NULL, NULL, "lines.door.in"), ",1\n"));
    assert_string_equal(ask(NULL, NULL, NULL, ""), "time,id,kept\n2027-01-02T12:00:00+00:00,1,1\n");
}

static void events_have_a_column_for_each_key_and_no_formula(void **state)
{
    (void)state;
    add_event(",\"line\":\"-door\",\"kind\":null,\"speed\":-0.25}", false);
    add_event(",\"state\":\"open\",\"speed\":1e-07,\"odd\":[1]}", false);
    assert_string_equal(ask(NULL, NULL, NULL, ""),
                        "time,id,line,kind,speed,state\n"
                        "2027-01-02T12:00:00+00:00,1,\"'-door\",,-0.25,\n"
                        "2027-01-02T12:00:00+00:00,2,,,1e-07,open\n");
    struct error error;
    json_t *event = history_find_event(folder, 1, &error);
    assert_near(json_number_value(json_object_get(event, "speed")), -0.25, 0);
    json_decref(event);
    assert_null(history_find_event(folder, 3, &error));
    assert_int_equal(error.code, EX_NOINPUT);
}

// The ids of today's events that are about a path.
static const char *ids_of(const char *path)
{
    static char ids[16];
    size_t count = 0;
    for (const char *row = ask(NULL, NULL, NULL, path); (row = strstr(row, "00,")); row++) {
        ids[count++] = row[strlen("00,")];
    }
    ids[count] = '\0';
    return ids;
}

static void a_path_tells_a_line_from_a_kind_of_the_same_name(void **state)
{
    (void)state;
    add_event(",\"line\":\"road\",\"direction\":\"in\",\"kind\":\"car\"}", false);
    add_event(",\"line\":\"car\",\"direction\":\"out\",\"kind\":null}", false);
    add_event(",\"line\":\"in\",\"direction\":\"out\",\"kind\":\"car\"}", false);
    add_event(",\"zone\":\"road\",\"class\":\"wet\"}", false);
    assert_string_equal(ids_of("lines.car"), "2");
    assert_string_equal(ids_of("lines.in.in"), "");
    assert_string_equal(ids_of("lines.*.kinds.car"), "13");
    assert_string_equal(ids_of("lines.road.kinds.car.in"), "1");
    assert_string_equal(ids_of("classes.road.wet"), "4");
    assert_string_equal(ids_of("road"), "14");
}

static const char *spread_of(const char *key)
{
    const char *path = "lines.road";
    struct history_query query = {folder, &path, .path_count = 1, .to = INT32_MAX};
    query.out = fmemopen(output, sizeof output, "w");
    assert_true(history_write_spread(&query, key, &(struct error){0}));
    fclose(query.out);
    return output;
}

static void a_spread_is_of_the_chosen_events_that_have_the_number(void **state)
{
    (void)state;
    add_event(",\"line\":\"road\",\"kmh\":null}", false);
    add_event(",\"line\":\"path\",\"kmh\":99}", false);
    for (int i = 0; i < 20; i++) {
        char members[64];
        snprintf(members, sizeof members, ",\"line\":\"road\",\"kmh\":%d.5}", 1 + i * 7 % 20);
        add_event(members, false);
    }
    assert_string_equal(spread_of("kmh"),
                        "{\"count\":20,\"median\":10.5,\"p85\":17.5,\"most\":20.5}");
    assert_string_equal(spread_of("line"),
                        "{\"count\":0,\"median\":null,\"p85\":null,\"most\":null}");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_kind_has_its_own_sum_and_a_gap_is_empty),
        TEST(a_mean_is_over_time_and_hours_are_local),
        TEST(a_reset_and_a_meter_that_falls_are_no_rise),
        TEST(a_clock_that_jumps_neither_doubles_nor_loses_a_count),
        TEST(what_came_before_the_clock_was_set_moves_with_it),
        TEST(seconds_that_only_the_clock_has_are_in_their_minutes),
        TEST(quiet_minutes_are_written_five_at_a_time),
        TEST(counts_and_events_follow_a_rename_and_a_swap),
        TEST(counts_outlast_a_slow_disk_and_days_without_one),
        TEST(old_events_and_minutes_go_but_hours_stay),
        TEST(pictures_give_way_first_and_the_file_shrinks),
        TEST(with_the_history_off_nothing_more_is_kept),
        TEST(events_have_a_column_for_each_key_and_no_formula),
        TEST(a_path_tells_a_line_from_a_kind_of_the_same_name),
        TEST(a_spread_is_of_the_chosen_events_that_have_the_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
