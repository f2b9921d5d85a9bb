// Measures what a day writes to the card: with 1,000 events that a broker takes, a rule that stays
// on, and as many values as a camera has by default.
//
// It runs the real ledger on a clock that skips ahead. The kernel's write-back cannot be hurried in
// the same way, so the files are written out at the pace at which it would write them. The count is
// the kernel's, in whole pages; it leaves out a file system's own journal.
//
// With "pictures", each event has a picture of the largest size for the history, and one for the
// broker. The history is then so small that it is full for most of the day, and must also delete.
//
// usage: wear FOLDER [pictures]      FOLDER must be on a disk, and not in memory
#include "base/clock.h"
#include "ledger/ledger.h"
#include "render/event_picture.h"
#include "store/store_private.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const double LIMIT_BYTES = 40e6;
// Each picture is written twice, to the log and to the database, and is later deleted.
static const double PICTURES_LIMIT_BYTES = 30e6;

enum {
    STEPS_PER_SECOND = 2,
    DAY_STEPS = DAY_SECONDS * STEPS_PER_SECOND,
    EVENTS = 1000,
    WRITE_BACK_STEPS = 30 * STEPS_PER_SECOND, // vm.dirty_expire_centisecs
    GAUGES = 10,
    STATES = 8,
};
enum { IN, OUT, COUNT, SECONDS, FIRST_GAUGE, VALUE_COUNT = FIRST_GAUGE + GAUGES + STATES };

static _Atomic int64_t skipped_steps;
static bool with_pictures;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
int clock_gettime(clockid_t clock, struct timespec *now)
{
    const long second = 1000000000;
    const int64_t steps = skipped_steps;
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_nsec += steps % STEPS_PER_SECOND * (second / STEPS_PER_SECOND);
    now->tv_sec += steps / STEPS_PER_SECOND + now->tv_nsec / second;
    now->tv_nsec %= second;
    return result;
}

static void describe(struct schema *schema)
{
    static struct field fields[VALUE_COUNT];
    static char names[VALUE_COUNT][16];
    for (int i = 0; i < VALUE_COUNT; i++) {
        snprintf(names[i], sizeof names[i], "value%d", i);
        fields[i] = (struct field){names[i], .headline = true};
        if (i < FIRST_GAUGE) {
            fields[i].kind = VALUE_COUNTER;
        } else if (i >= FIRST_GAUGE + GAUGES) {
            fields[i] = (struct field){STATE_FIELD(names[i])};
        }
        schema_add(schema, WHOLE_FRAME, "group", &fields[i], 0);
    }
}

static void add_picture(struct outbox *outbox, enum outbox_picture kind,
                        const struct message_stamp *stamp, size_t size)
{
    static uint8_t jpeg[ALERT_PICTURE_BYTES];
    // SQLite does not write a page again that already holds the same bytes.
    memset(jpeg, (int)stamp->seq, size);
    outbox_expect_picture(outbox, kind, stamp);
    outbox_add_picture(outbox, kind, stamp->seq, jpeg, size);
}

static void add_event(struct ledger *ledger, int number)
{
    static union {
        struct outbox_message message;
        char bytes[KIB];
    } event;
    event.message.kind = OUTBOX_EVENT;
    event.message.stamp = outbox_stamp(ledger_outbox(ledger), 1, number);
    event.message.length =
        snprintf(event.message.text, sizeof event - sizeof event.message,
                 ",\"line\":\"door\",\"direction\":\"in\",\"total\":%d,\"track\":%d,"
                 "\"kind\":\"person\",\"size\":0.012,\"speed\":0.31,\"kmh\":4.4,"
                 "\"left\":0.41667,\"top\":0.29861,\"right\":0.46875,\"bottom\":0.52083}",
                 number, number);
    if (with_pictures) {
        struct outbox *outbox = ledger_outbox(ledger);
        add_picture(outbox, OUTBOX_HISTORY_PICTURE, &event.message.stamp, HISTORY_PICTURE_BYTES);
        add_picture(outbox, OUTBOX_ALARM_PICTURE, &event.message.stamp, ALERT_PICTURE_BYTES);
    }
    ledger_add_event(ledger, &event.message);
}

// The clock stands still meanwhile, as it nearly does for a prompt broker.
static void deliver(struct outbox *outbox)
{
    struct outbox_payload payload;
    while (outbox_depth(outbox) > 0) {
        if (outbox_take(outbox, OUTBOX_EVENT, clock_monotonic(), true, &payload)) {
            outbox_settle(outbox, OUTBOX_EVENT, OUTBOX_DONE, clock_monotonic());
        } else {
            usleep(20);
        }
    }
}

// The store's thread sleeps by the real clock, so it must be woken to do what is due. The turn that
// it is in may have begun too early.
static void await_store(struct ledger *ledger)
{
    struct store *store = ledger_store(ledger);
    for (const unsigned before = store->turns; store->turns - before < 2; usleep(20)) {
        store_wake(store);
    }
}

// They stay open, since closing one would drop SQLite's locks on it.
static void write_back(const char *folder)
{
    static const char *const names[] = {"camstat.db", "camstat.db-wal", "camstat.db-shm",
                                        "watched"};
    static int fds[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        if (fds[i] <= 0) {
            fds[i] = open(path, O_RDONLY | O_CLOEXEC);
        }
        sync_file_range(fds[i], 0, 0,
                        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE |
                            SYNC_FILE_RANGE_WAIT_AFTER);
    }
}

static double read_io(const char *key)
{
    char text[KIB] = "";
    FILE *file = fopen("/proc/self/io", "re");
    if (!file || fread(text, 1, sizeof text - 1, file) == 0) {
        exit(EX_OSERR);
    }
    fclose(file);
    return strtod(strstr(text, key) + strlen(key), NULL);
}

static void live_a_day(struct ledger *ledger, struct tally *tally, const char *folder)
{
    double values[VALUE_COUNT] = {[VALUE_COUNT - 1] = STATE_ON};
    int events = 0;
    tally->running[SECONDS] = true;
    for (int step = 1; step <= DAY_STEPS; step++) {
        skipped_steps = step;
        tally_advance(tally, 1.0 / STEPS_PER_SECOND);
        for (int i = 0; i < GAUGES; i++) {
            values[FIRST_GAUGE + i] = 2 + sin(step + i);
        }
        if (events < (int64_t)step * EVENTS / DAY_STEPS) {
            tally->values[events % 2 ? IN : OUT]++;
            add_event(ledger, events++);
        }
        ledger_exchange(ledger, tally, values);
        await_store(ledger);
        deliver(ledger_outbox(ledger));
        if (step % WRITE_BACK_STEPS == 0) {
            write_back(folder);
        }
    }
}

int main(int argc, char **argv)
{
    with_pictures = argc == 3 && strcmp(argv[2], "pictures") == 0;
    if (argc != 2 && !with_pictures) {
        return EX_USAGE;
    }
    static struct schema schema;
    static struct telemetry telemetry;
    describe(&schema);
    struct tally *tally = tally_create(&schema);
    struct error error;
    const struct ledger_request request = {argv[1],
                                           .schema = &schema,
                                           .run = 1,
                                           .outbox_bytes = 64 * MIB,
                                           .publishing = true,
                                           .telemetry = &telemetry};
    struct ledger *ledger = ledger_open(&request, &error);
    if (!tally || !ledger) {
        return EX_OSERR;
    }
    const struct history_settings settings = {true, .days = 90, .mib = with_pictures ? 4 : 64,
                                              .pictures = with_pictures};
    ledger_bind(ledger, tally, &settings);
    outbox_set_outlook(ledger_outbox(ledger), (struct outbox_outlook){.connected = true});
    live_a_day(ledger, tally, argv[1]);
    ledger_close(ledger);

    const double written = read_io("\nwrite_bytes:");
    printf("a day writes %.1f MB to the card, in whole pages; its calls to write() have %.1f MB\n",
           written / 1e6, read_io("wchar:") / 1e6);
    const double limit = LIMIT_BYTES + (with_pictures ? PICTURES_LIMIT_BYTES : 0);
    return written > 0 && written <= limit ? 0 : 1;
}
