#include "ledger/ledger.h"

#include "base/clock.h"
#include "ledger/history/history_table.h"
#include "ledger/history/recorder.h"
#include "ledger/history/retention.h"
#include "ledger/old_totals.h"
#include "ledger/outbox/outbox_disk.h"
#include "ledger/totals_table.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Seconds from a write that failed to the next try.
static const double RETRY_PERIOD = 1;

struct ledger {
    _Atomic(struct store *) store; // its thread may take a turn before this is set
    struct outbox *outbox;
    uint64_t run, boot;
    atomic_bool clock_doubted; // finding that out takes system calls, so the store's thread does
    struct log_repeat loss_warning;

    // The store's thread's own.
    struct old_totals old_totals;
    bool has_read;              // the totals of some database
    unsigned database_openings; // as of when all totals were last given to be written
    double retry_time;
    struct log_repeat warning;
    struct total_rows rows;
    bool writes_history; // the batch is part of the write that is under way
    bool has_recovered;  // the history has what the last run's totals have
    struct history_batch batch;
    struct history_workspace workspace;
    struct retention retention;

    pthread_mutex_t lock; // over the rest
    bool in_frame;        // events have been added whose totals are still to come
    struct running_totals totals;
    struct history_settings history; // all zero until the first binding
    bool history_awaited;
    struct history_recorder recorder;
};

static void wake_store(void *context)
{
    struct store *store = ((struct ledger *)context)->store;
    if (store) {
        store_wake(store);
    }
}

// With the lock held, so that the recorder sees the readings in their order.
static void read_clock(struct ledger *ledger)
{
    const double since_boot = clock_since_boot(), time = clock_unix();
    const struct history_clock clock = {
        .boot = ledger->boot,
        .since_boot = since_boot,
        .offset = time - since_boot,
        .doubted = ledger->clock_doubted || isnan(clock_unix_if_set()),
    };
    recorder_set_clock(&ledger->recorder, &clock);
}

// With no database there is nothing to add, but one may turn up later, as when a disk is mounted.
static void read_totals(struct ledger *ledger, const struct store_disk *disk, double now)
{
    ledger->rows.count = 0;
    if (ledger->has_read || disk->unreadable ||
        (disk->database && !totals_table_read(disk->database, disk->folder, &ledger->rows))) {
        return;
    }
    ledger->has_read = disk->database;
    pthread_mutex_lock(&ledger->lock);
    if (disk->database || !ledger->totals.known) {
        totals_add_stored(&ledger->totals, &ledger->rows, now);
    }
    pthread_mutex_unlock(&ledger->lock);
}

// Copies what is due to be written. Returns false if nothing is, and gives the events' end.
static bool begin_write(struct ledger *ledger, const struct store_disk *disk, double now,
                        bool closing, uint64_t *end_of_events)
{
    struct running_totals *totals = &ledger->totals;
    pthread_mutex_lock(&ledger->lock);
    if (ledger->has_read && ledger->database_openings != disk->database_openings) {
        ledger->database_openings = disk->database_openings;
        ledger->retry_time = 0;
        totals_rewrite(totals, now);
        recorder_rewrite(&ledger->recorder);
    }
    read_clock(ledger);
    *end_of_events = outbox_disk_unwritten_events(ledger->outbox);
    const bool commits =
        closing || *end_of_events > 0 || ledger->recorder.due || totals_have_changed(totals);
    const bool due = commits || now >= totals->due || ledger->old_totals.present;
    const bool begins = due && (closing || (!ledger->in_frame && now >= ledger->retry_time));
    if (begins) {
        // Each commit has the history and all the totals as of one moment. After a kill, both then
        // lack the same seconds.
        totals_hurry(totals, now, commits);
        totals_begin_write(totals, &ledger->rows, now);
        ledger->writes_history = commits || ledger->rows.count > 0;
    }
    if (begins && ledger->writes_history) {
        recorder_begin_write(&ledger->recorder, &ledger->batch);
    }
    pthread_mutex_unlock(&ledger->lock);
    return begins;
}

static bool commit(struct ledger *ledger, const char *folder, struct database *database,
                   uint64_t end_of_events)
{
    if (!ledger->writes_history) {
        return true;
    }
    database_begin(database);
    struct watched_clock last_run = {0};
    if (!ledger->has_recovered && totals_table_read_clock(folder, &last_run)) {
        history_table_recover(&ledger->workspace, database, &last_run);
    }
    outbox_disk_write_events(ledger->outbox, database, end_of_events);
    totals_table_write(database, ledger->run, &ledger->rows, ledger->batch.frame_time);
    history_table_write(&ledger->workspace, database, &ledger->batch, ledger->run);
    const bool committed = database_end(database);
    ledger->has_recovered |= committed;
    return committed;
}

static bool write_clock(struct ledger *ledger, const char *folder)
{
    if (isnan(ledger->rows.watched) ||
        totals_table_write_clock(folder, ledger->run, ledger->rows.watched)) {
        ledger->warning = (struct log_repeat){0};
        return true;
    }
    log_warning_once(&ledger->warning,
                     "cannot write the totals of seconds in %s: %s; it is tried again each second",
                     folder, strerror(errno));
    return false;
}

// `database` is NULL if there is none to write to.
static void write_changes(struct ledger *ledger, const struct store_disk *disk,
                          struct database *database, double now, bool closing)
{
    uint64_t end_of_events;
    if (!begin_write(ledger, disk, now, closing, &end_of_events)) {
        return;
    }
    const bool committed = database && commit(ledger, disk->folder, database, end_of_events);
    const bool written = committed && write_clock(ledger, disk->folder);
    pthread_mutex_lock(&ledger->lock);
    totals_end_write(&ledger->totals, written);
    if (ledger->writes_history) {
        recorder_end_write(&ledger->recorder, &ledger->batch, committed);
    }
    if (!committed || !ledger->recorder.due) {
        ledger->history_awaited = false;
    }
    pthread_mutex_unlock(&ledger->lock);
    outbox_disk_end_write(ledger->outbox, database, committed);
    if (!written) {
        ledger->retry_time = now + RETRY_PERIOD;
    }
    if (committed && ledger->old_totals.present) {
        database_sync(database);
        old_totals_retire(&ledger->old_totals, disk->folder);
    }
}

// Returns whether there is more to delete.
static bool delete_old_history(struct ledger *ledger, struct database *database)
{
    pthread_mutex_lock(&ledger->lock);
    const struct history_settings settings = ledger->history;
    const struct history_clock clock = ledger->recorder.pending.clock;
    const bool written = ledger->has_recovered && !ledger->recorder.due;
    pthread_mutex_unlock(&ledger->lock);
    // What was recorded before the clock was set must get its right age first.
    if (!database || !written || settings.mib == 0) {
        return false;
    }
    return retention_run(&ledger->retention, database, &settings, &clock);
}

static double take_turn(void *context, const struct store_disk *disk, bool closing)
{
    struct ledger *ledger = context;
    const double now = clock_monotonic();
    const bool writable = outbox_disk_begin(ledger->outbox, disk);
    read_totals(ledger, disk, now);
    ledger->clock_doubted = clock_trust() != CLOCK_TRUSTED;
    struct database *database = writable && ledger->has_read ? disk->database : NULL;
    // A new folder gets its database in the store's second turn.
    if (ledger->store) {
        write_changes(ledger, disk, database, now, closing);
    }
    const double next = outbox_disk_finish(ledger->outbox, disk, now, closing);
    if (!closing && delete_old_history(ledger, database)) {
        return now;
    }

    pthread_mutex_lock(&ledger->lock);
    const bool waits = ledger->in_frame || !ledger->store;
    const double due = ledger->recorder.due ? now : ledger->totals.due;
    pthread_mutex_unlock(&ledger->lock);
    if (waits) {
        return next;
    }
    return fmin(next, fmax(due, ledger->retry_time));
}

struct ledger *ledger_open(const struct ledger_request *request, struct error *error)
{
    // Most of it is room for the worst case, whose pages cost nothing until they are touched.
    struct ledger *ledger = calloc(1, sizeof *ledger);
    if (ledger) {
        ledger->outbox = outbox_open(request->outbox_bytes, request->telemetry, wake_store, ledger);
    }
    if (!ledger || !ledger->outbox) {
        free(ledger);
        error_no_memory(error);
        return NULL;
    }
    ledger->run = request->run;
    ledger->boot = outbox_stamp(ledger->outbox, ledger->run, 0).boot;
    ledger->clock_doubted = clock_trust() != CLOCK_TRUSTED;
    pthread_mutex_init(&ledger->lock, NULL);
    totals_init(&ledger->totals);
    outbox_configure(ledger->outbox, request->outbox_bytes, request->publishing);
    old_totals_read(&ledger->old_totals, request->folder, request->schema, &ledger->totals,
                    ledger->outbox);

    const struct store_request store = {
        .folder = request->folder,
        .of_another_user = request->of_another_user,
        .job = {ledger, take_turn},
    };
    ledger->store = store_open(&store, error);
    if (!ledger->store) {
        ledger_close(ledger);
        return NULL;
    }
    wake_store(ledger);
    return ledger;
}

void ledger_finish(struct ledger *ledger)
{
    store_finish(ledger->store);
    const uint64_t lost = outbox_unsaved(ledger->outbox);
    if (lost > 0) {
        log_warning_once(&ledger->loss_warning,
                         "%llu undelivered messages are lost, since they could not be written to a "
                         "state directory",
                         (unsigned long long)lost);
    }
}

void ledger_close(struct ledger *ledger)
{
    if (ledger && ledger->store) {
        ledger_finish(ledger);
    }
    // A thread that the disk holds up keeps all that it uses.
    if (ledger && store_close(ledger->store)) {
        outbox_close(ledger->outbox);
        free(ledger);
    }
}

struct store *ledger_store(const struct ledger *ledger)
{
    return ledger->store;
}

struct outbox *ledger_outbox(const struct ledger *ledger)
{
    return ledger->outbox;
}

static struct running_totals *lock_totals(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    return &ledger->totals;
}

static void unlock_and_wake(struct ledger *ledger)
{
    pthread_mutex_unlock(&ledger->lock);
    wake_store(ledger);
}

void ledger_bind(struct ledger *ledger, struct tally *tally, const struct history_settings *history)
{
    totals_bind(lock_totals(ledger), tally->schema, tally, clock_monotonic());
    ledger->history = *history;
    recorder_bind(&ledger->recorder, tally, history->enabled);
    unlock_and_wake(ledger);
}

void ledger_add_event(struct ledger *ledger, const struct outbox_message *message)
{
    pthread_mutex_lock(&ledger->lock);
    ledger->in_frame = true;
    pthread_mutex_unlock(&ledger->lock);
    outbox_add(ledger->outbox, message);
}

void ledger_correct_meter(struct ledger *ledger, int index, double reading)
{
    pthread_mutex_lock(&ledger->lock);
    recorder_correct_meter(&ledger->recorder, index, reading);
    pthread_mutex_unlock(&ledger->lock);
}

void ledger_exchange(struct ledger *ledger, struct tally *tally, const double *values)
{
    struct running_totals *totals = lock_totals(ledger);
    struct history_recorder *recorder = &ledger->recorder;
    const double due = totals->due;
    const bool history_was_due = recorder->due;
    read_clock(ledger);
    recorder_take(recorder, tally, values);
    totals_exchange(totals, tally, clock_monotonic());
    recorder_see_tally(recorder, tally);
    const bool news = ledger->in_frame || totals->due < due || recorder->due != history_was_due;
    ledger->in_frame = false;
    pthread_mutex_unlock(&ledger->lock);
    if (news) {
        wake_store(ledger);
    }
}

void ledger_publish_totals(struct ledger *ledger, double *values)
{
    totals_publish(lock_totals(ledger), values, clock_monotonic(), OUTBOX_DISK_TIMEOUT);
    pthread_mutex_unlock(&ledger->lock);
}

// False once all is written, or the disk has failed.
static bool is_writing(struct ledger *ledger)
{
    const struct running_totals *totals = lock_totals(ledger);
    const bool writing = isfinite(fmin(totals->due, totals->write_due));
    pthread_mutex_unlock(&ledger->lock);
    return writing;
}

void ledger_flush(struct ledger *ledger, double *values, double seconds)
{
    const double start = clock_monotonic();
    totals_hurry(lock_totals(ledger), start, false);
    unlock_and_wake(ledger);
    while (is_writing(ledger) && clock_monotonic() < start + seconds) {
        clock_sleep(-1, clock_monotonic() + 0.001);
    }
    totals_publish(lock_totals(ledger), values, clock_monotonic(), 0);
    pthread_mutex_unlock(&ledger->lock);
}

bool ledger_reset(struct ledger *ledger, const char *path)
{
    struct running_totals *totals = lock_totals(ledger);
    const bool known = totals->known;
    if (known) {
        totals_reset(totals, path, clock_monotonic());
    }
    unlock_and_wake(ledger);
    return known;
}

void ledger_forget(struct ledger *ledger, const char *path)
{
    totals_forget(lock_totals(ledger), path, clock_monotonic());
    unlock_and_wake(ledger);
}

void ledger_swap(struct ledger *ledger, const char *path, const char *other_path)
{
    totals_swap(lock_totals(ledger), path, other_path, clock_monotonic());
    unlock_and_wake(ledger);
}

void ledger_change_history(struct ledger *ledger, const struct history_change *change)
{
    pthread_mutex_lock(&ledger->lock);
    read_clock(ledger);
    recorder_change(&ledger->recorder, change);
    unlock_and_wake(ledger);
}

void ledger_hurry_history(struct ledger *ledger, double since)
{
    struct history_recorder *recorder = &ledger->recorder;
    pthread_mutex_lock(&ledger->lock);
    if (recorder->write_time + recorder->pending.clock.offset < since) {
        recorder->due = true;
        ledger->history_awaited = true;
    }
    unlock_and_wake(ledger);
}

bool ledger_is_writing_history(struct ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    const bool awaited = ledger->history_awaited;
    pthread_mutex_unlock(&ledger->lock);
    return awaited;
}
