#include "base/clock.h"
#include "base/envelope.h"
#include "base/file.h"
#include "base/ring.h"
#include "ledger/history/retention.h"
#include "ledger/outbox/old_messages.h"
#include "ledger/outbox/spool.h"
#include "support/near.h"
#include "support/outbox_rig.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

enum {
    SIZE = 100,
    STORED = OUTBOX_RECORD_BYTES + sizeof(struct message_stamp) + SIZE,
    ROOMY = 1 << 20,
};

static const char *folder;
static struct outbox_rig rig;
static enum outbox_kind kind;
static double skipped; // seconds that the test has jumped ahead

static double after(double seconds)
{
    skipped += seconds;
    return clock_monotonic() + skipped;
}

// Closing without save() is what a kill does.
static void restart(uint64_t limit)
{
    outbox_rig_start(&rig, folder, limit);
}

static int set_up(void **state)
{
    (void)state;
    folder = scratch_make();
    skipped = 0;
    kind = OUTBOX_SUMMARY;
    restart(ROOMY);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    outbox_rig_close(&rig);
    scratch_remove();
    return 0;
}

static double tend(double now)
{
    return outbox_rig_turn(&rig, now, false);
}

// At the time 0 no summary is old enough to be written, so the turn only loads and releases.
static void load(void)
{
    tend(0);
}

static void save(void)
{
    outbox_rig_turn(&rig, after(0), true);
}

static void add(int first, int end)
{
    for (int number = first; number < end; number++) {
        char payload[SIZE + 1];
        snprintf(payload, sizeof payload, "%0*d", SIZE, number);
        outbox_rig_add(&rig, kind, payload);
    }
}

static void store(int first, int end)
{
    add(first, end);
    tend(after(2));
}

// The next message of a kind, or one with no JSON.
static struct outbox_payload take_any(enum outbox_kind queue, double now)
{
    struct outbox_payload payload = {0};
    outbox_take(rig.outbox, queue, now, true, &payload);
    return payload;
}

// The number of the next message that is in memory, or -1.
static int take_loaded(void)
{
    const struct outbox_payload payload = take_any(kind, after(0.01));
    if (!payload.json) {
        return -1;
    }
    assert_int_equal(payload.size, SIZE);
    assert_int_equal(payload.kind, kind);
    return (int)strtol(payload.json, NULL, 10);
}

static int take(void)
{
    load();
    return take_loaded();
}

static void settle(enum outbox_result result)
{
    outbox_settle(rig.outbox, kind, result, after(0));
}

static void deliver(int first, int end)
{
    for (int number = first; number < end; number++) {
        assert_int_equal(take(), number);
        settle(OUTBOX_DONE);
    }
}

static uint64_t dropped(void)
{
    tend(after(0));
    return rig.telemetry.outbox_dropped;
}

struct listing {
    size_t count, bytes;
    char first[PATH_MAX];
};

static struct listing list_files(void)
{
    struct listing listing = {0};
    glob_t found = {0};
    glob(scratch_path("outbox-*"), 0, NULL, &found);
    for (; listing.count < found.gl_pathc; listing.count++) {
        struct stat status;
        assert_int_equal(stat(found.gl_pathv[listing.count], &status), 0);
        listing.bytes += status.st_size;
    }
    snprintf(listing.first, PATH_MAX, "%s", listing.count ? found.gl_pathv[0] : "");
    globfree(&found);
    return listing;
}

static void assert_finished(void)
{
    assert_int_equal(take(), -1);
    assert_int_equal(outbox_depth(rig.outbox), 0);
    assert_int_equal(list_files().count, 0);
}

static void only_what_has_waited_half_a_second_is_written(void **state)
{
    (void)state;
    const double before = clock_monotonic();
    add(0, 2);
    const double added = clock_monotonic();
    deliver(0, 1);
    const double due = tend(before + 0.49);
    assert_true(due >= before + 0.5 && due <= added + 0.5);
    assert_int_equal(list_files().count, 0);
    tend(due);
    assert_int_equal(list_files().bytes, OUTBOX_HEADER_BYTES + STORED);
    deliver(1, 2);
    assert_finished();
    tend(after(1000));
    assert_true(tend(after(100)) == INFINITY);
}

// Version 1, which every later release must read.
static const char pinned[] = "CSOUTBOX\x01\0\0\0"
                             "\0\0\x10\0\0\0\0\0"
                             "\0\0\0\0\0\0\0\0"
                             "\xf3\x57\xa4\xd3\xdb\x07\x15\xcf"
                             "\xff"
                             "CR\x01\x09\0\0\0"
                             "\0\0\0\0\0\0\0\0"
                             "\x4e\x91\xde\xdf\x74\xb0\x59\x65"
                             "{\"seq\":0}"
                             "\xff"
                             "CR\x02\x02\0\0\0"
                             "\x01\0\0\0\0\0\0\0"
                             "\x60\xf8\x9c\x89\xd6\xd8\x4d\xd5"
                             "{}";

static void version_1_is_read_byte_for_byte(void **state)
{
    (void)state;
    assert_true(file_replace(scratch_path("outbox-000000000000000"), pinned, sizeof pinned - 1));
    restart(ROOMY);
    struct outbox_payload payload = take_any(kind, after(1));
    assert_int_equal(payload.kind, OUTBOX_SUMMARY);
    assert_string_equal(payload.json, "{\"seq\":0}");
    payload = take_any(kind, after(1));
    assert_int_equal(payload.kind, OUTBOX_EVENT);
    assert_string_equal(payload.json, "{}");
}

static void a_refused_event_among_summaries_joins_the_events(void **state)
{
    (void)state;
    assert_true(file_replace(scratch_path("outbox-000000000000000"), pinned, sizeof pinned - 1));
    restart(ROOMY);
    store(0, 3);
    const enum outbox_result results[] = {OUTBOX_DONE, OUTBOX_REFUSED};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_non_null(take_any(kind, after(1)).json);
        settle(results[i]);
    }
    deliver(0, 3);
    load();
    assert_string_equal(take_any(OUTBOX_EVENT, after(1)).json, "{}");
}

static void write_old_file(const char *name, enum record_kind old_kind, const char *json)
{
    const int fd = open(scratch_path(name), O_WRONLY | O_CREAT, 0600);
    const struct outbox_record record = {0, old_kind, (uint32_t)strlen(json), (char *)json};
    assert_true(outbox_file_write_header(fd, &(struct outbox_header){.limit = ROOMY}));
    assert_true(outbox_file_write_record(fd, OUTBOX_HEADER_BYTES, &record));
    close(fd);
}

// In an earlier boot, the clock was set an hour ahead after these two were made.
static void the_messages_of_0_2_0_keep_their_corrections(void **state)
{
    (void)state;
    write_old_file("outbox-000000000000000", RECORD_OLD_SUMMARY,
                   "{\"run\":7,\"seq\":0,\"time\":1000.5,\"frames\":1}");
    write_old_file("outbox-events-000000000000000", RECORD_OLD_EVENT,
                   "{\"run\":7,\"seq\":0,\"time\":1001,\"value\":1}");
    const struct clock_epoch epochs[] = {{1, 7, {0, 0}, 900000}, {1, 7, {1, 1}, 4500000}};
    uint8_t clock[ENVELOPE_BYTES + sizeof epochs];
    memcpy(clock + ENVELOPE_HEAD, epochs, sizeof epochs);
    envelope_seal(&(struct envelope){"camstatC", 1}, clock, sizeof epochs);
    assert_true(file_replace(scratch_path("clock"), clock, sizeof clock));

    for (int start = 0; start < 2; start++) {
        restart(ROOMY);
        assert_int_equal(outbox_depth(rig.outbox), 2);
        assert_string_equal(take_any(OUTBOX_SUMMARY, after(1)).json,
                            "{\"run\":7,\"seq\":0,\"time\":4600.5,\"frames\":1}");
        assert_string_equal(take_any(OUTBOX_EVENT, after(1)).json,
                            "{\"run\":7,\"seq\":0,\"time\":4601,\"id\":1,\"value\":1}");
        assert_int_equal(list_files().count, 1);
    }
}

static void a_message_is_dated_by_the_clock_as_it_is_now(void **state)
{
    (void)state;
    struct boots boots;
    boots_init(&boots);
    struct message_stamp stamp = boots_stamp(&boots, 1, 0);
    const double made = stamp.time;
    assert_true(boots_date(&boots, &stamp) == made);
    stamp.time = stamp.since_boot; // as if the clock had not been set
    assert_near(boots_date(&boots, &stamp), made, 0.5);
    stamp.boot = 99;
    assert_true(boots_date(&boots, &stamp) == stamp.time);
    boots_note(&boots, 99, 5000);
    assert_near(boots_date(&boots, &stamp), stamp.since_boot + 5000, 1e-6);
}

static void an_event_waits_for_the_disk_but_not_for_ever(void **state)
{
    (void)state;
    kind = OUTBOX_EVENT;
    add(0, 1);
    const double added = after(0);
    assert_null(take_any(kind, added - 0.5).json);
    assert_true(outbox_wake_time(rig.outbox) <= added + OUTBOX_DISK_TIMEOUT);
    after(OUTBOX_DISK_TIMEOUT);
    assert_int_equal(take_loaded(), 0);
    load(); // the disk is back before the broker has answered
    settle(OUTBOX_DONE);
    assert_finished();
}

static void a_disk_that_stalls_with_a_backlog_holds_up_nothing_new(void **state)
{
    (void)state;
    for (kind = 0; kind < OUTBOX_KINDS; kind++) {
        store(0, 200);
        add(200, 201);
        after(OUTBOX_DISK_TIMEOUT);
        int last = -1;
        for (int taken; (taken = take_loaded()) >= 0; last = taken) {
            settle(OUTBOX_DONE);
        }
        assert_int_equal(last, 200);
    }
}

static void events_made_while_mqtt_is_off_are_only_recorded(void **state)
{
    (void)state;
    kind = OUTBOX_EVENT;
    store(0, 2);
    outbox_configure(rig.outbox, ROOMY, false);
    store(2, 5);
    restart(ROOMY);
    store(5, 6);
    deliver(0, 2);
    deliver(5, 6);
    assert_finished();
    assert_true(database_run(&rig.database, "SELECT count(*) FROM events", ""));
    assert_int_equal(database_integer(&rig.database, 0), 6);
    database_end(&rig.database);
}

static void events_that_wait_for_the_broker_are_not_deleted(void **state)
{
    (void)state;
    kind = OUTBOX_EVENT;
    outbox_configure(rig.outbox, ROOMY, true);
    store(0, 3);
    outbox_configure(rig.outbox, ROOMY, false);
    store(0, 100);
    const struct history_settings off = {.days = 1, .mib = 1};
    retention_run(&(struct retention){0}, &rig.database, &off, &(struct history_clock){0});
    assert_true(database_run(&rig.database, "SELECT count(*) FROM events", ""));
    assert_int_equal(database_integer(&rig.database, 0), 3);
    database_end(&rig.database);
    deliver(0, 3);
}

static void events_alone_keep_within_the_size(void **state)
{
    (void)state;
    restart(100 * SIZE);
    kind = OUTBOX_EVENT;
    store(0, 1000);
    assert_in_range(dropped(), 900, 960);
    deliver((int)dropped(), 1000);
    assert_finished();
}

static void summaries_are_given_up_before_any_event(void **state)
{
    (void)state;
    restart(100 * STORED);
    kind = OUTBOX_EVENT;
    store(0, 30);
    kind = OUTBOX_SUMMARY;
    store(0, 1000);
    assert_true(list_files().bytes <= 100 * STORED);
    deliver((int)dropped(), 1000);
    kind = OUTBOX_EVENT;
    deliver(0, 30);
    assert_finished();
}

static void new_summaries_go_ahead_of_a_long_backlog_only(void **state)
{
    (void)state;
    store(0, 100);
    add(100, 101);
    deliver(0, 101);
    store(0, 2000);
    deliver(0, 5);
    add(2000, 2002);
    deliver(2000, 2002);
    deliver(5, 2000);
    assert_finished();
}

static void a_quota_slows_the_replay_and_loses_nothing(void **state)
{
    (void)state;
    store(0, 400);
    for (int refusals = 0; refusals < 5; refusals++) {
        after(1);
        assert_int_equal(take(), 0);
        settle(OUTBOX_TOO_FAST);
    }
    int sent = 0;
    for (const double end = after(0) + 2; after(0) < end;) {
        if (take() >= 0) {
            settle(OUTBOX_DONE);
            sent++;
        }
    }
    assert_in_range(sent, 20, 40); // 2 s at a step of 64 ms
    assert_int_equal(outbox_depth(rig.outbox), 400 - sent);
}

static void a_slow_answer_or_no_broker_costs_no_writes(void **state)
{
    (void)state;
    outbox_set_outlook(rig.outbox, (struct outbox_outlook){.round_trip = 2});
    add(0, 1);
    assert_int_equal(take(), 0);
    tend(after(2.5));
    settle(OUTBOX_DONE);
    outbox_set_outlook(rig.outbox, (struct outbox_outlook){.no_broker = true});
    store(1, 10);
    assert_int_equal(list_files().count, 0);
    save();
    restart(ROOMY);
    deliver(1, 10);
}

static void a_file_of_a_later_version_is_left_alone(void **state)
{
    (void)state;
    static const char later[] = "CSOUTBOX\x03\0\0\0 and whatever follows";
    store(0, 5);
    const char *path = scratch_path("outbox-000000000000005");
    assert_true(file_replace(path, later, sizeof later));
    restart(ROOMY);
    store(5, 10);
    restart(ROOMY);
    deliver(0, 10);
    assert_int_equal(dropped(), 0);

    char bytes[256];
    assert_int_equal(list_files().count, 1);
    assert_int_equal(file_read(list_files().first, bytes, sizeof bytes), sizeof later);
    assert_memory_equal(bytes, later, sizeof later);
}

static void the_oldest_go_and_are_counted(void **state)
{
    (void)state;
    const uint64_t limit = 100 * STORED;
    restart(limit);
    store(0, 1000);
    assert_in_range(list_files().bytes, limit * 7 / 8, limit);
    assert_int_equal(dropped() + rig.telemetry.outbox_depth, 1000);
    deliver((int)dropped(), 1000);
    assert_finished();
}

static void the_default_size_holds_a_day(void **state)
{
    (void)state;
    const double intervals[] = {1, 5000};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        const int day = (int)ceil(86400 / intervals[i]) + 86400; // with an event a second
        restart(outbox_day_bytes(SIZE, intervals[i]));
        for (int count = 0; dropped() == 0; count += 100) {
            store(count, count + 100);
        }
        assert_true(rig.telemetry.outbox_depth >= (uint64_t)day);
    }
}

static void a_smaller_size_costs_nothing_that_is_stored(void **state)
{
    (void)state;
    store(0, 500);
    restart(10 * STORED);
    store(500, 600);
    restart(10 * STORED);
    deliver(0, 600);
    assert_int_equal(dropped(), 0);
    store(0, 100);
    assert_true(list_files().bytes <= 10 * STORED);
}

static void a_restart_goes_on_from_the_mark(void **state)
{
    (void)state;
    store(0, 50);
    deliver(0, 20);
    tend(after(1));
    restart(ROOMY);
    assert_int_equal(outbox_depth(rig.outbox), 30);
    deliver(20, 50);
    assert_finished();
}

static void a_replay_is_paced_but_outruns_new_messages(void **state)
{
    (void)state;
    kind = OUTBOX_EVENT;
    store(0, 3000);
    for (int fresh = 0; fresh <= 2; fresh += 2) {
        int sent = 0;
        const double start = after(10);
        for (int millisecond = 0; millisecond < 1000; millisecond++) {
            add(0, fresh);
            tend(start + millisecond / 1e3);
            for (; take_any(kind, start + millisecond / 1e3).json; sent++) {
                settle(OUTBOX_DONE);
            }
        }
        assert_in_range(sent - 1000 * fresh, 500, 500 + 2 * OUTBOX_MAX_FLIGHT);
    }
}

enum { FEW = 4, FEW_BYTES = OUTBOX_HEADER_BYTES + FEW * STORED };

static void a_cut_anywhere_costs_only_the_tail(void **state)
{
    (void)state;
    for (int size = 0; size < FEW_BYTES; size += size < 70 ? 1 : 7) {
        store(0, FEW);
        assert_int_equal(truncate(list_files().first, size), 0);
        restart(ROOMY);
        store(10, 12);
        const uint64_t dropped_before = dropped();
        restart(ROOMY);
        deliver(0, MAX(0, size - OUTBOX_HEADER_BYTES) / STORED);
        deliver(10, 12);
        assert_finished();
        const bool torn = size <= OUTBOX_HEADER_BYTES || (size - OUTBOX_HEADER_BYTES) % STORED;
        assert_int_equal(dropped_before + dropped(), torn);
    }
}

static void a_wrong_byte_costs_only_its_record(void **state)
{
    (void)state;
    for (int at = 0; at < FEW_BYTES; at += at < 70 ? 1 : 7) {
        if (at >= 8 && at < 12) {
            continue; // the version
        }
        store(0, FEW);
        FILE *file = fopen(list_files().first, "r+b");
        assert_non_null(file);
        fseek(file, at, SEEK_SET);
        const int byte = fgetc(file);
        fseek(file, at, SEEK_SET);
        fputc(byte ^ 0x81, file);
        fclose(file);

        restart(ROOMY);
        const int hit = at < OUTBOX_HEADER_BYTES ? FEW : (at - OUTBOX_HEADER_BYTES) / STORED;
        deliver(0, hit);
        deliver(hit + 1, FEW);
        assert_finished();
        assert_int_equal(dropped(), hit < FEW);
    }
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = MIN(bytes, limit.rlim_max);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

static void a_full_disk_costs_only_what_a_kill_finds_unwritten(void **state)
{
    (void)state;
    limit_files(FEW_BYTES + STORED / 2);
    store(0, 10);
    limit_files(RLIM_INFINITY);
    assert_int_equal(outbox_unsaved(rig.outbox), 10 - FEW);
    store(10, 12);
    assert_int_equal(outbox_unsaved(rig.outbox), 0);

    limit_files(0);
    store(12, 20);
    limit_files(RLIM_INFINITY);
    restart(ROOMY);
    deliver(0, 12);
    assert_finished();
}

static void with_no_folder_memory_holds_the_newest(void **state)
{
    (void)state;
    outbox_rig_start(&rig, NULL, ROOMY);
    store(0, 20000);
    const int first = (int)dropped();
    assert_int_equal(20000 - first,
                     ROOMY / (sizeof(struct ring_entry) + sizeof(struct outbox_message) + SIZE));

    deliver(first, 20000);
    assert_finished();
}

// With no descriptor left, every open() fails. The second file is opened only when it is needed.
static void a_read_error_is_not_damage(void **state)
{
    (void)state;
    const int count = 2 * ROOMY / SPOOL_PARTS / STORED;
    store(0, count);
    restart(ROOMY);
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    int delivered = 0;
    for (; take() == delivered; delivered++) {
        settle(OUTBOX_DONE);
    }
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_in_range(delivered, 1, count - 1);
    tend(after(2));
    for (; delivered < count; delivered++) {
        tend(after(0));
        assert_int_equal(take_loaded(), delivered);
        settle(OUTBOX_DONE);
    }
    assert_int_equal(dropped(), 0);
}

// Whatever happens in whatever order, each message is taken in turn until it is delivered.
static void live_at_random(void)
{
    unsigned seed = 1;
    int added = 0, delivered = 0, flying = 0;
    for (int step = 0; step < 20000; step++) {
        const int choice = rand_r(&seed) % 100;
        // Past this many, new summaries go first.
        const bool has_room = kind == OUTBOX_EVENT || added - delivered < 400;
        if (choice < 20 && has_room) {
            add(added, added + 1);
            added++;
        } else if (choice < 60) {
            const int taken = take();
            assert_true(taken >= 0 || flying > 0 || delivered == added);
            assert_true(taken < 0 || taken == delivered + flying++);
            assert_in_range(flying, 0, OUTBOX_MAX_FLIGHT);
        } else if (choice < 90 && flying > 0 && step / 1000 % 2) {
            settle(OUTBOX_DONE);
            delivered++, flying--;
        } else if (choice >= 94 && choice < 97) {
            tend(after(1));
        } else if (choice >= 97) {
            outbox_rewind(rig.outbox);
            flying = 0;
        }
        if (choice == 99) {
            save();
            restart(ROOMY / (1 + step % 2));
        }
        assert_int_equal(outbox_depth(rig.outbox), added - delivered);
    }
    assert_true(delivered > 1000);
}

static void a_random_life_loses_no_summary(void **state)
{
    (void)state;
    live_at_random();
}

static void a_random_life_loses_no_event(void **state)
{
    (void)state;
    kind = OUTBOX_EVENT;
    live_at_random();
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_what_has_waited_half_a_second_is_written),
        TEST(version_1_is_read_byte_for_byte),
        TEST(the_messages_of_0_2_0_keep_their_corrections),
        TEST(a_message_is_dated_by_the_clock_as_it_is_now),
        TEST(an_event_waits_for_the_disk_but_not_for_ever),
        TEST(a_disk_that_stalls_with_a_backlog_holds_up_nothing_new),
        TEST(events_made_while_mqtt_is_off_are_only_recorded),
        TEST(events_that_wait_for_the_broker_are_not_deleted),
        TEST(events_alone_keep_within_the_size),
        TEST(a_file_of_a_later_version_is_left_alone),
        TEST(the_oldest_go_and_are_counted),
        TEST(a_refused_event_among_summaries_joins_the_events),
        TEST(summaries_are_given_up_before_any_event),
        TEST(new_summaries_go_ahead_of_a_long_backlog_only),
        TEST(a_quota_slows_the_replay_and_loses_nothing),
        TEST(a_slow_answer_or_no_broker_costs_no_writes),
        TEST(the_default_size_holds_a_day),
        TEST(a_smaller_size_costs_nothing_that_is_stored),
        TEST(a_restart_goes_on_from_the_mark),
        TEST(a_replay_is_paced_but_outruns_new_messages),
        TEST(a_cut_anywhere_costs_only_the_tail),
        TEST(a_wrong_byte_costs_only_its_record),
        TEST(a_full_disk_costs_only_what_a_kill_finds_unwritten),
        TEST(with_no_folder_memory_holds_the_newest),
        TEST(a_read_error_is_not_damage),
        TEST(a_random_life_loses_no_summary),
        TEST(a_random_life_loses_no_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
