#include "mqtt/outbox/outbox.h"

#include "base/clock.h"
#include "base/file.h"
#include "store/store.h"
#include "support/scratch.h"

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

enum { SIZE = 100, STORED = SIZE + OUTBOX_RECORD_BYTES, ROOMY = 1 << 20 };

static struct store *folder;
static struct telemetry telemetry;
static struct outbox *outbox;
static enum outbox_kind kind;
static struct outbox_outlook outlook;
static double skipped; // seconds that the test has jumped ahead

static double after(double seconds)
{
    skipped += seconds;
    return clock_monotonic() + skipped;
}

// Closing without outbox_save() is what a kill does.
static void restart(uint64_t limit)
{
    outbox_close(outbox);
    telemetry.outbox_dropped = 0;
    outbox = outbox_open(folder, limit, &telemetry, &(struct error){0});
    assert_non_null(outbox);
}

static int set_up(void **state)
{
    (void)state;
    scratch_make();
    folder = scratch_store();
    outbox = NULL;
    skipped = 0;
    kind = OUTBOX_SUMMARY;
    outlook = (struct outbox_outlook){0};
    restart(ROOMY);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    outbox_close(outbox);
    store_close(folder);
    scratch_remove();
    return 0;
}

static double tend(double now)
{
    return outbox_tend(outbox, now, outlook);
}

static void add(int first, int end)
{
    for (int number = first; number < end; number++) {
        char payload[SIZE + 1];
        snprintf(payload, sizeof payload, "%0*d", SIZE, number);
        outbox_add(outbox, kind, payload, SIZE);
    }
}

static void store(int first, int end)
{
    add(first, end);
    tend(after(2));
}

// The next message's number, or -1.
static int take(void)
{
    const struct outbox_record *record = outbox_take(outbox, kind, after(0.01), true);
    if (!record) {
        return -1;
    }
    char payload[SIZE + 1] = "";
    assert_int_equal(record->size, SIZE);
    assert_int_equal(record->kind, kind);
    return (int)strtol(memcpy(payload, record->payload, SIZE), NULL, 10);
}

static void settle(enum outbox_result result)
{
    outbox_settle(outbox, kind, result, after(0));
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
    return telemetry.outbox_dropped;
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
    assert_int_equal(outbox_depth(outbox), 0);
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

static void version_1_is_written_and_read_byte_for_byte(void **state)
{
    (void)state;
    outbox_add(outbox, OUTBOX_SUMMARY, "{\"seq\":0}", 9);
    outbox_save(outbox);
    char bytes[256];
    const char *path = scratch_path("outbox-000000000000000");
    const size_t first_record_end = OUTBOX_HEADER_BYTES + OUTBOX_RECORD_BYTES + 9;
    assert_int_equal(file_read(path, bytes, sizeof bytes), first_record_end);
    assert_memory_equal(bytes, pinned, first_record_end);

    assert_true(file_replace(path, pinned, sizeof pinned - 1));
    restart(ROOMY);
    const struct outbox_record *record = outbox_take(outbox, kind, after(1), true);
    assert_true(record && record->kind == OUTBOX_SUMMARY && record->size == 9);
    assert_memory_equal(record->payload, "{\"seq\":0}", 9);
    record = outbox_take(outbox, kind, after(1), true);
    assert_true(record && record->kind == OUTBOX_EVENT && record->size == 2);
}

static void a_refused_event_among_summaries_joins_the_events(void **state)
{
    (void)state;
    assert_true(file_replace(scratch_path("outbox-000000000000000"), pinned, sizeof pinned - 1));
    restart(ROOMY);
    store(0, 3);
    const enum outbox_result results[] = {OUTBOX_DONE, OUTBOX_REFUSED};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_non_null(outbox_take(outbox, kind, after(1), true));
        settle(results[i]);
    }
    deliver(0, 3);
    const struct outbox_record *record = outbox_take(outbox, OUTBOX_EVENT, after(1), true);
    assert_true(record && record->size == 2);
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
    assert_int_equal(outbox_depth(outbox), 400 - sent);
}

static void a_slow_answer_or_no_broker_costs_no_writes(void **state)
{
    (void)state;
    outlook.round_trip = 2;
    add(0, 1);
    assert_int_equal(take(), 0);
    tend(after(2.5));
    settle(OUTBOX_DONE);
    outlook.hopeless = true;
    store(1, 10);
    assert_int_equal(list_files().count, 0);
    outbox_save(outbox);
    restart(ROOMY);
    deliver(1, 10);
}

static void a_file_of_a_later_version_is_left_alone(void **state)
{
    (void)state;
    static const char later[] = "CSOUTBOX\x02\0\0\0 and whatever follows";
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
    assert_int_equal(dropped() + telemetry.outbox_depth, 1000);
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
        assert_true(telemetry.outbox_depth >= (uint64_t)day);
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
    assert_int_equal(outbox_undelivered(outbox), 30);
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
            for (; outbox_take(outbox, kind, start + millisecond / 1e3, true); sent++) {
                settle(OUTBOX_DONE);
            }
            tend(start + millisecond / 1e3);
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
        restart(ROOMY);
        deliver(0, MAX(0, size - OUTBOX_HEADER_BYTES) / STORED);
        deliver(10, 12);
        assert_finished();
        const bool torn = size <= OUTBOX_HEADER_BYTES || (size - OUTBOX_HEADER_BYTES) % STORED;
        assert_int_equal(dropped(), torn);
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
    assert_int_equal(outbox_unsaved(outbox), 10 - FEW);
    store(10, 12);
    assert_int_equal(outbox_unsaved(outbox), 0);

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
    outbox_close(outbox);
    outbox = NULL;
    store_close(folder);
    setenv("STATE_DIRECTORY", "/dev/null", 1);
    folder = store_open("unwritable", &(struct error){0});
    restart(ROOMY);
    store(0, 20000);
    const int first = (int)dropped();
    assert_in_range(20000 - first, ROOMY / STORED - 1, ROOMY / SIZE);

    deliver(first, 20000);
    assert_finished();
}

// With no descriptor left, every open() fails.
static void a_read_error_is_not_damage(void **state)
{
    (void)state;
    store(0, 10);
    restart(ROOMY);
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    const int taken = take();
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_int_equal(taken, -1);
    assert_true(tend(after(0)) <= after(1));
    deliver(0, 10);
    assert_int_equal(dropped(), 0);
}

// Whatever happens in whatever order, each message is taken in turn until it is delivered.
static void a_random_life_loses_nothing(void **state)
{
    (void)state;
    kind = OUTBOX_EVENT;
    unsigned seed = 1;
    int added = 0, delivered = 0, flying = 0;
    for (int step = 0; step < 20000; step++) {
        const int choice = rand_r(&seed) % 100;
        if (choice < 20) {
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
            outbox_rewind(outbox);
            flying = 0;
        }
        if (choice == 99) {
            outbox_save(outbox);
            restart(ROOMY / (1 + step % 2));
        }
        assert_int_equal(outbox_depth(outbox), added - delivered);
    }
    assert_true(delivered > 1000);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(only_what_has_waited_half_a_second_is_written),
        TEST(version_1_is_written_and_read_byte_for_byte),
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
        TEST(a_random_life_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
