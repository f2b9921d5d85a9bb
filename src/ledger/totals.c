#include "ledger/totals.h"

#include "base/hash.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Seconds between writes of the clock, while some total is running. Each write keeps a page of the
// card and the file system's journal busy, so the period grows with the time that the total has
// run.
static const double SHORTEST_CLOCK_PERIOD = 0.5;
static const double LONGEST_CLOCK_PERIOD = 120;
static const double CLOCK_PERIOD_SHARE = 0.01;
// Seconds between writes of a running total's own row. Losing the clock's file costs no more.
static const double SETTLING_PERIOD = 300;
// Seconds by which rounding may set a running total apart from the clock.
static const double ROUNDING = 1e-6;

void totals_init(struct running_totals *totals)
{
    memset(totals, 0, offsetof(struct running_totals, items));
    totals->due = totals->write_due = INFINITY;
}

uint64_t totals_key(const char *path)
{
    return hash_bytes(HASH_START, path, strlen(path));
}

static bool is_running(const struct running_total *total)
{
    return !isnan(total->row.since);
}

static double present_value(const struct running_totals *totals, const struct running_total *total)
{
    if (is_running(total)) {
        return total->row.value + (totals->watched - total->row.since);
    }
    return total->row.value;
}

static void set_value(struct running_totals *totals, struct running_total *total, double value,
                      double now)
{
    total->row.value = value;
    if (is_running(total)) {
        total->row.since = totals->watched;
    }
    total->changed = true;
    totals->due = fmin(totals->due, now);
}

// For a change that the user has asked for, which need not wait for the disk.
static void replace_value(struct running_totals *totals, struct running_total *total, double value,
                          double now)
{
    set_value(totals, total, value, now);
    total->published = total->writing = value;
}

// If the table is full, one that is no longer configured makes room. NULL if none can.
static struct running_total *find_or_add(struct running_totals *totals, uint64_t key)
{
    struct running_total *place = NULL;
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (total->row.key == key) {
            return total;
        }
        if (!place && total->index < 0) {
            place = total;
        }
    }
    if (totals->count < MAX_TOTALS) {
        place = &totals->items[totals->count++];
    }
    if (place) {
        *place = (struct running_total){
            .row = {.key = key, .value = NAN, .since = NAN},
            .index = -1,
            .inherited = NAN,
        };
    }
    return place;
}

static struct running_total *find_path(struct running_totals *totals, const char *path)
{
    struct running_total *total = find_or_add(totals, totals_key(path));
    if (total) {
        snprintf(total->row.path, sizeof total->row.path, "%s", path);
    }
    return total;
}

static double zero_if_none(double value)
{
    return isnan(value) ? 0 : value;
}

static void give_to_tally(const struct running_totals *totals, struct running_total *total,
                          struct tally *tally)
{
    const double value = present_value(totals, total);
    total->seen = total->is_label ? value : zero_if_none(value);
    tally->values[total->index] = total->seen;
}

static void set_running(struct running_totals *totals, struct running_total *total, bool running,
                        double now)
{
    if (running != is_running(total)) {
        set_value(totals, total, zero_if_none(present_value(totals, total)), now);
        total->row.since = running ? totals->watched : NAN;
        total->started = totals->watched;
    }
}

void totals_bind(struct running_totals *totals, const struct schema *schema, struct tally *tally,
                 double now)
{
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        set_running(totals, total, false, now);
        total->index = -1;
    }
    for (int i = 0; i < schema->value_count; i++) {
        const struct field *field = schema->values[i].field;
        struct running_total *total =
            field_is_kept(field) ? find_path(totals, schema->values[i].path) : NULL;
        if (total) {
            total->index = i;
            total->is_label = field->kind != VALUE_COUNTER; // a kept gauge is stored as one is
            give_to_tally(totals, total, tally);
        }
    }
    totals->seen_clock = tally->watched;
}

static double clock_period(double seconds_running)
{
    return CLAMP(seconds_running * CLOCK_PERIOD_SHARE, SHORTEST_CLOCK_PERIOD, LONGEST_CLOCK_PERIOD);
}

// The clock has moved on by `elapsed`, and with it the counter, if that was running.
static void take_counter(struct running_totals *totals, struct running_total *total,
                         const struct tally *tally, double elapsed, double now)
{
    double unexplained = tally->values[total->index] - total->seen;
    if (is_running(total)) {
        unexplained -= elapsed;
        if (elapsed > 0) {
            const double period = clock_period(totals->watched - total->started);
            totals->due = fmin(totals->due, fmax(totals->last_write + period, now));
        }
    }
    if (fabs(unexplained) > ROUNDING) {
        set_value(totals, total, zero_if_none(present_value(totals, total)) + unexplained, now);
    }
    set_running(totals, total, tally->running[total->index], now);
}

void totals_exchange(struct running_totals *totals, struct tally *tally, double now)
{
    const double elapsed = tally->watched - totals->seen_clock;
    totals->seen_clock = tally->watched;
    totals->watched += elapsed;
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (total->index < 0) {
            continue;
        }
        const double value = tally->values[total->index];
        if (!total->is_label) {
            take_counter(totals, total, tally, elapsed, now);
        } else if (!isnan(value) && value != total->seen) {
            set_value(totals, total, value, now);
        }
        give_to_tally(totals, total, tally);
    }
}

void totals_publish(struct running_totals *totals, double *values, double now, double patience)
{
    const bool overdue = now >= fmin(totals->due, totals->write_due) + patience;
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (total->index < 0 || total->is_label) {
            continue;
        }
        if (overdue && totals->known) {
            total->published = total->writing = present_value(totals, total);
        }
        values[total->index] = totals->known ? zero_if_none(total->published) : NAN;
    }
}

void totals_reset(struct running_totals *totals, const char *path, double now)
{
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (!total->is_label && (!path || total->row.key == totals_key(path))) {
            replace_value(totals, total, 0, now);
        }
    }
}

void totals_forget(struct running_totals *totals, const char *path, double now)
{
    struct running_total *total = find_path(totals, path);
    if (total) {
        total->row.since = NAN;
        replace_value(totals, total, NAN, now);
    }
}

void totals_swap(struct running_totals *totals, const char *path, const char *other_path,
                 double now)
{
    struct running_total *a = find_path(totals, path), *b = find_path(totals, other_path);
    if (a && b) {
        const double first = present_value(totals, a), second = present_value(totals, b);
        a->row.since = b->row.since = NAN;
        replace_value(totals, a, second, now);
        replace_value(totals, b, first, now);
    }
}

void totals_inherit(struct running_totals *totals, uint64_t key, double value)
{
    struct running_total *total = find_or_add(totals, key);
    if (total) {
        total->inherited = value;
    }
}

// Something may have been counted while the database could not be read. A label that has been seen
// meanwhile is newer than the stored one.
static void add_value(struct running_totals *totals, struct running_total *total, double stored,
                      double now)
{
    const double counted = present_value(totals, total);
    if (isnan(counted)) {
        total->row.value = stored;
    } else if (!total->is_label) {
        set_value(totals, total, counted + zero_if_none(stored), now);
    }
    total->published = stored;
    total->inherited = NAN;
}

void totals_add_stored(struct running_totals *totals, const struct total_rows *stored, double now)
{
    for (const struct total_row *row = stored->items; row < stored->items + stored->count; row++) {
        struct running_total *total = find_or_add(totals, row->key);
        if (total) {
            add_value(totals, total, row->value, now);
        }
    }
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (!isnan(total->inherited)) {
            add_value(totals, total, total->inherited, now);
        }
    }
    totals->known = true;
    totals->last_settling = now;
}

void totals_rewrite(struct running_totals *totals, double now)
{
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (!isnan(total->row.value)) {
            set_value(totals, total, present_value(totals, total), now);
        }
    }
}

bool totals_have_changed(const struct running_totals *totals)
{
    for (int i = 0; i < totals->count; i++) {
        if (totals->items[i].changed) {
            return true;
        }
    }
    return false;
}

void totals_hurry(struct running_totals *totals, double now, bool settles)
{
    if (settles) {
        totals->last_settling = now;
    }
    if (totals->due < INFINITY) {
        totals->due = fmin(totals->due, now);
    }
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (settles && is_running(total)) {
            set_value(totals, total, present_value(totals, total), now);
        }
    }
}

void totals_begin_write(struct running_totals *totals, struct total_rows *rows, double now)
{
    if (now >= totals->last_settling + SETTLING_PERIOD) {
        totals_hurry(totals, now, true);
    }
    rows->watched = NAN;
    rows->count = 0;
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        total->writing = present_value(totals, total);
        total->in_write = total->changed;
        total->changed = false;
        if (total->in_write) {
            rows->items[rows->count++] = total->row;
        }
        if (is_running(total)) {
            rows->watched = totals->watched;
        }
    }
    totals->write_due = totals->due;
    totals->due = INFINITY;
    totals->last_write = now;
}

void totals_end_write(struct running_totals *totals, bool written)
{
    for (struct running_total *total = totals->items; total < totals->items + totals->count;
         total++) {
        if (written) {
            total->published = total->writing;
        } else {
            total->changed |= total->in_write;
        }
        total->in_write = false;
    }
    // After a failure everything is overdue, until a write works.
    if (!written) {
        totals->due = -INFINITY;
    }
    totals->write_due = INFINITY;
}
