#include "daemon/totals.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/util.h"

#include <stdio.h>
#include <string.h>

// All in seconds. A total of time grows with every frame, and is written only so often. A disk
// that does not answer holds nothing up for long.
static const double TIME_PERIOD = 0.5, DISK_PATIENCE = 0.5, POLL_PERIOD = 0.002;

static uint64_t key_of(const struct schema *schema, int index)
{
    const char *path = schema->values[index].path;
    return hash_bytes(HASH_START, path, strlen(path));
}

// Of a value that has events, or -1.
static int index_of(const struct schema *schema, uint64_t key)
{
    int index = schema->value_count - 1;
    while (index >= 0 && !(schema->values[index].field->event && key_of(schema, index) == key)) {
        index--;
    }
    return index;
}

static struct store_file *file_in(struct store *store)
{
    return store_file_in_place(store, "totals", TOTALS_FILE_BYTES);
}

// A rule that is on when the daemon starts has not turned on again, so its state is kept too.
static void find_state(struct daemon_totals *totals, struct counter *counter)
{
    const struct schema_value *value = &totals->schema->values[counter->index];
    char path[SCHEMA_PATH_SIZE];
    snprintf(path, sizeof path, "states.%s", schema_subject(value));
    const bool activations = value->field->whole && !value->field->name_key;
    counter->state = activations ? schema_find(totals->schema, path) : -1;
    if (counter->state >= 0) {
        counter->was_on = &totals->contents->totals[totals->contents->total_count++];
        counter->was_on->key = key_of(totals->schema, counter->state);
    }
}

bool totals_init(struct daemon_totals *totals, const struct schema *schema, struct store *store,
                 struct arena *arena)
{
    *totals = (struct daemon_totals){.schema = schema, .due = INFINITY};
    int count = 0;
    for (int i = 0; i < schema->value_count; i++) {
        count += schema->values[i].field->kind == VALUE_COUNTER;
    }
    if (count == 0) {
        return true;
    }
    totals->counters = arena_alloc(arena, count * sizeof *totals->counters);
    totals->contents = arena_alloc(arena, sizeof *totals->contents);
    totals->scratch = arena_alloc(arena, sizeof *totals->scratch);
    totals->bytes = arena_alloc(arena, TOTALS_FILE_BYTES);
    totals->file = file_in(store);
    if (arena->failed || !totals->file) {
        return false;
    }
    for (int i = 0; i < schema->value_count; i++) {
        if (schema->values[i].field->kind == VALUE_COUNTER) {
            totals->contents->totals[totals->count].key = key_of(schema, i);
            totals->counters[totals->count++] = (struct counter){.index = i, .told = NAN};
        }
    }
    totals->contents->total_count = totals->count;
    for (int i = 0; i < totals->count; i++) {
        find_state(totals, &totals->counters[i]);
    }
    return true;
}

// A total that is not configured now is kept too, while there is room.
static void add_stored(struct totals_contents *contents, const struct totals_record *stored)
{
    int i = 0;
    while (i < contents->total_count && contents->totals[i].key != stored->key) {
        i++;
    }
    if (i < MAX_TOTALS) {
        contents->totals[i].key = stored->key;
        contents->totals[i].value += stored->value;
        contents->total_count = MAX(contents->total_count, i + 1);
    }
}

static enum store_status read_file(struct daemon_totals *totals, struct store_file *file)
{
    totals->scratch->total_count = totals->scratch->journal_count = 0;
    return store_read(file, totals_decode, totals->scratch);
}

void totals_start(struct daemon_totals *totals)
{
    if (totals->count == 0 || totals->known ||
        read_file(totals, totals->file) == STORE_UNREADABLE) {
        return;
    }
    struct totals_contents *contents = totals->contents;
    const struct totals_contents *stored = totals->scratch;
    for (int i = 0; i < stored->total_count; i++) {
        add_stored(contents, &stored->totals[i]);
    }
    for (int i = 0; i < totals->count; i++) {
        struct counter *counter = &totals->counters[i];
        counter->told = contents->totals[i].value;
    }
    memcpy(contents->journal, stored->journal, sizeof contents->journal);
    totals->written = totals->repeats = contents->journal_count = stored->journal_count;
    totals->known = true;
    totals->due = 0;
}

void totals_adopt(struct daemon_totals *totals, struct store *former)
{
    struct store_file *file = totals->count > 0 ? file_in(former) : NULL;
    if (!file || read_file(totals, file) != STORE_FOUND) {
        return;
    }
    store_write(totals->file, totals->bytes, totals_encode(totals->scratch, totals->bytes));
    const double end = clock_monotonic() + DISK_PATIENCE;
    while (store_progress(totals->file) == STORE_WRITING && clock_monotonic() < end) {
        clock_sleep(-1, clock_monotonic() + POLL_PERIOD);
    }
    if (store_progress(totals->file) == STORE_WRITTEN) {
        store_write(file, "", 0);
    }
}

double totals_count(struct daemon_totals *totals, int counter, const double *values)
{
    struct counter *own = &totals->counters[counter];
    const double count = values[own->index];
    double step = count > own->seen ? count - own->seen : 0;
    own->seen = isnan(count) ? own->seen : count;
    if (own->state >= 0 && !isnan(values[own->state])) {
        step = own->was_on->value == STATE_OFF ? step : 0;
        totals->due = own->was_on->value == values[own->state] ? totals->due : 0;
        own->was_on->value = values[own->state];
    }
    if (step > 0) {
        const bool whole = totals->schema->values[own->index].field->whole;
        totals->contents->totals[counter].value += step;
        totals->due = fmin(totals->due, whole ? 0 : totals->last_write + TIME_PERIOD);
    }
    return step;
}

void totals_lend(struct daemon_totals *totals, struct tally *tally)
{
    for (int i = 0; i < totals->count; i++) {
        struct counter *counter = &totals->counters[i];
        if (totals->known) {
            tally->values[counter->index] = totals->contents->totals[i].value;
        }
        if (totals->known && counter->state >= 0) {
            tally->values[counter->state] = counter->was_on->value;
        }
        counter->seen = tally->values[counter->index];
    }
}

bool totals_reset(struct daemon_totals *totals, const char *name, bool dry_run)
{
    bool found = false;
    for (int i = 0; totals->known && i < totals->contents->total_count; i++) {
        const struct schema_value *value =
            i < totals->count ? &totals->schema->values[totals->counters[i].index] : NULL;
        if (!name || (value && strcmp(schema_subject(value), name) == 0)) {
            found = true;
            totals->contents->totals[i].value *= dry_run;
            totals->due = 0;
        }
    }
    return found;
}

void totals_fill(const struct daemon_totals *totals, double *values)
{
    for (int i = 0; i < totals->count; i++) {
        values[totals->counters[i].index] = totals->counters[i].told;
    }
}

void totals_forget_events(struct daemon_totals *totals, uint64_t kept)
{
    const int gone = totals->told - (int)MIN(kept, (uint64_t)totals->told);
    if (gone == 0) {
        return;
    }
    struct totals_contents *contents = totals->contents;
    contents->journal_count -= gone;
    memmove(contents->journal, contents->journal + gone,
            contents->journal_count * sizeof contents->journal[0]);
    totals->told -= gone;
    totals->written -= gone;
    totals->writing = MAX(totals->writing - gone, 0);
    totals->repeats = MAX(totals->repeats - gone, 0);
    totals->due = 0;
}

bool totals_hold_event(struct daemon_totals *totals, const struct numbered_event *event)
{
    struct totals_contents *contents = totals->contents;
    if (!totals->known || event->event.index < 0) {
        return false;
    }
    if (contents->journal_count == JOURNAL_LENGTH) {
        if (totals->told == 0) {
            totals->written = JOURNAL_LENGTH;
            return false;
        }
        totals_forget_events(totals, totals->told - 1);
    }
    contents->journal[contents->journal_count++] =
        (struct totals_record){key_of(totals->schema, event->event.index),
                               event->event.value,
                               event->run,
                               event->time,
                               event->event.fields[LABEL_EVENT_DETAILS].number,
                               (uint32_t)event->seq};
    totals->due = 0;
    return true;
}

bool totals_take_event(struct daemon_totals *totals, struct numbered_event *event)
{
    while (totals->told < totals->written) {
        const bool repeated = totals->told < totals->repeats;
        const struct totals_record *record = &totals->contents->journal[totals->told++];
        const int index = index_of(totals->schema, record->key);
        if (index >= 0) {
            *event = (struct numbered_event){record->run, record->seq, record->time, repeated,
                                             schema_event(totals->schema, index, record->value)};
            if (totals->schema->values[index].field->watched) {
                event->event.fields[LABEL_EVENT_DETAILS].number = record->reading;
            }
            return true;
        }
    }
    return false;
}

static void begin_write(struct daemon_totals *totals, double now)
{
    for (int i = 0; i < totals->count; i++) {
        totals->counters[i].writing = totals->contents->totals[i].value;
    }
    totals->writing = totals->contents->journal_count;
    totals->busy = true;
    totals->due = INFINITY;
    totals->last_write = now;
    store_write(totals->file, totals->bytes, totals_encode(totals->contents, totals->bytes));
}

static void end_write(struct daemon_totals *totals)
{
    for (int i = 0; i < totals->count; i++) {
        totals->counters[i].told = totals->counters[i].writing;
    }
    totals->written = MAX(totals->written, totals->writing);
    totals->busy = false;
}

void totals_give_up(struct daemon_totals *totals)
{
    if (totals->known) {
        begin_write(totals, clock_monotonic());
        end_write(totals);
    }
}

double totals_tend(struct daemon_totals *totals, double now, bool hurry)
{
    totals_start(totals);
    if (!totals->known) {
        return INFINITY;
    }
    if (totals->busy && (store_progress(totals->file) != STORE_WRITING ||
                         now >= totals->last_write + DISK_PATIENCE)) {
        end_write(totals);
    }
    if (!totals->busy && (now >= totals->due || (hurry && totals->due < INFINITY))) {
        begin_write(totals, now);
    }
    return totals->busy ? now + POLL_PERIOD : totals->due;
}
