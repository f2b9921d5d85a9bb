#include "ledger/history/recorder.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Seconds between writes while nothing is counted. Each write costs a card some 30 kB.
static const double WRITE_PERIOD = 300;
// Seconds by which the wall clock must jump to count as set. Less is only noise.
static const double LEAST_STEP = 1;
// Seconds by which the frames' own times may run ahead of the clock or behind it. Within that, one
// frame's interval starts just where the last one ended, so a whole minute has just 60 seconds.
static const double FRAME_TIME_SLACK = 2;
// Seconds for which the first frame after a gap counts, in a mean.
static const double FIRST_FRAME_SECONDS = 0.001;
// Seconds by which rounding may set a running total apart from the tally's clock.
static const double ROUNDING = 1e-6;

// --- Which values are recorded.

static bool is_watched_by_a_rule(const struct schema *schema, const struct schema_value *value)
{
    for (int i = 0; i < schema->value_count; i++) {
        const char *watched = schema->values[i].field->watched;
        if (watched && strcmp(watched, value->path) == 0) {
            return true;
        }
    }
    return false;
}

// Every measurement of every zone would leave room for only months of answers.
static bool is_recorded_measurement(const struct schema *schema, const struct schema_value *value)
{
    const struct field *field = value->field;
    if (field->labels || is_watched_by_a_rule(schema, value)) {
        return true;
    }
    if (value->zone == WHOLE_FRAME) {
        return field->headline;
    }
    return field->sums_up;
}

static enum series_kind kind_of(const struct field *field)
{
    if (field->labels) {
        return SERIES_STATE;
    }
    if (field->kind == VALUE_COUNTER) {
        return SERIES_COUNTER;
    }
    if (field->meter) {
        return SERIES_METER;
    }
    return SERIES_GAUGE;
}

// Returns the index of a series that is the same, or else of one that is free, or -1.
static int find_room(struct history_recorder *recorder, const struct history_series *series)
{
    struct history_batch *pending = &recorder->pending;
    int unused = -1;
    for (int i = 0; i < pending->series_count; i++) {
        const struct history_series *other = &pending->series[i];
        if (other->kind == series->kind && strcmp(other->path, series->path) == 0) {
            return i;
        }
        if (other->place < 0 && recorder->sources[i].cell < 0) {
            unused = i;
        }
    }
    if (unused < 0 && pending->series_count < MAX_SERIES) {
        unused = pending->series_count++;
        recorder->sources[unused].cell = -1;
    }
    return unused;
}

static void bind_series(struct history_recorder *recorder, const struct history_series *series,
                        int index, int label)
{
    const int room = find_room(recorder, series);
    if (room >= 0) {
        struct series_source *source = &recorder->sources[room];
        recorder->pending.series[room] = *series;
        *source = (struct series_source){index, label, .last = NAN, .cell = source->cell};
    }
}

static void bind_value(struct history_recorder *recorder, const struct schema *schema, int index,
                       int *place)
{
    const struct schema_value *value = &schema->values[index];
    const struct field *field = value->field;
    struct history_series series = {
        .kind = kind_of(field),
        .answer = schema_is_answer(value) && !field->labels,
    };
    if (!field->labels || field_is_state(field)) {
        memcpy(series.path, value->path, sizeof series.path);
        series.place = (*place)++;
        bind_series(recorder, &series, index, STATE_ON);
        return;
    }
    for (int label = 0; field->labels[label]; label++) {
        const int length =
            snprintf(series.path, sizeof series.path, "%s.%s", value->path, field->labels[label]);
        series.place = (*place)++;
        if (length < SCHEMA_PATH_SIZE) {
            bind_series(recorder, &series, index, label);
        }
    }
}

// If there is not room for all, the answers have it.
static void bind_schema(struct history_recorder *recorder, const struct schema *schema)
{
    int place = 0;
    const struct history_series watched = {WATCHED_PATH, SERIES_STATE, .place = place++};
    bind_series(recorder, &watched, -1, STATE_ON);
    for (int i = 0; i < schema->value_count; i++) {
        if (schema_is_answer(&schema->values[i])) {
            bind_value(recorder, schema, i, &place);
        }
    }
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (!schema_is_answer(value) && is_recorded_measurement(schema, value)) {
            bind_value(recorder, schema, i, &place);
        }
    }
}

void recorder_bind(struct history_recorder *recorder, const struct tally *tally, bool enabled)
{
    for (int i = 0; i < recorder->pending.series_count; i++) {
        recorder->pending.series[i].place = -1;
    }
    recorder->enabled = enabled;
    recorder->frame_time = NAN;
    if (enabled) {
        bind_schema(recorder, tally->schema);
    }
    recorder_see_tally(recorder, tally);
    recorder_rewrite(recorder);
}

// --- Recording.

void recorder_set_clock(struct history_recorder *recorder, const struct history_clock *clock)
{
    struct history_batch *pending = &recorder->pending;
    const double step = clock->offset - pending->clock.offset;
    const bool stepped = fabs(step) >= LEAST_STEP;
    for (int i = 0; stepped && i < pending->cell_count; i++) {
        if (pending->cells[i].doubted && pending->clock.doubted) {
            pending->cells[i].minute += llround(step / MINUTE_SECONDS) * MINUTE_SECONDS;
        }
    }
    const bool overdue =
        pending->cell_count > 0 && clock->since_boot >= recorder->write_time + WRITE_PERIOD;
    if (stepped || overdue || clock->doubted != pending->clock.doubted) {
        recorder->due = true;
    }
    if (!clock->doubted || pending->doubted_since == 0) {
        pending->doubted_since = clock->since_boot;
    }
    pending->clock = *clock;
}

// Returns NULL if there is no room. The disk has then failed for a long time, and only counts go
// on, in their newest cell, so that they still add up to their totals.
static struct pending_cell *find_cell(struct history_recorder *recorder, int series, int64_t minute)
{
    struct history_batch *pending = &recorder->pending;
    struct series_source *source = &recorder->sources[series];
    const unsigned generation = pending->first_generation + pending->change_count;
    struct pending_cell *newest = NULL;
    if (source->cell >= 0 && pending->cells[source->cell].generation == generation) {
        newest = &pending->cells[source->cell];
    }
    if (newest && newest->minute == minute && newest->doubted == pending->clock.doubted &&
        !newest->corrects) {
        return newest;
    }

    const bool counts = pending->series[series].kind == SERIES_COUNTER;
    const bool crowded = pending->cell_count >= MAX_PENDING_CELLS - MAX_SERIES;
    if (crowded && counts && newest) {
        return newest;
    }
    if ((crowded && !counts) || pending->cell_count == MAX_PENDING_CELLS) {
        return NULL;
    }
    source->cell = pending->cell_count++;
    pending->cells[source->cell] =
        (struct pending_cell){minute, series, generation, .doubted = pending->clock.doubted};
    return &pending->cells[source->cell];
}

static void add(struct history_recorder *recorder, int series, int64_t minute, double seconds,
                double sum)
{
    struct pending_cell *cell = find_cell(recorder, series, minute);
    if (!cell) {
        return;
    }
    cell->grown = true;
    cell->seconds += seconds;
    if (recorder->pending.series[series].kind == SERIES_METER) {
        cell->sum = sum;
    } else {
        cell->sum += sum;
    }
}

// Of the interval that ends with a frame, `seconds` lie in this minute.
static void record_series(struct history_recorder *recorder, int series, const double *values,
                          int64_t minute, double seconds)
{
    const struct series_source *source = &recorder->sources[series];
    if (source->index < 0) {
        add(recorder, series, minute, seconds, seconds);
        return;
    }
    const double value = values[source->index];
    switch (recorder->pending.series[series].kind) {
    case SERIES_COUNTER:
        add(recorder, series, minute, seconds, source->timing ? seconds : 0);
        break;
    case SERIES_STATE:
        // A state lasts from the frame that sets it to the next, as a rule's total of seconds does.
        if (!isnan(source->last)) {
            add(recorder, series, minute, seconds, source->last == source->label ? seconds : 0);
        } else if (!isnan(value)) {
            add(recorder, series, minute, 0, 0);
        }
        break;
    case SERIES_GAUGE:
        if (isfinite(value)) {
            const double weight = fmax(seconds, FIRST_FRAME_SECONDS);
            add(recorder, series, minute, weight, value * weight);
        }
        break;
    case SERIES_METER:
        if (isfinite(value)) {
            add(recorder, series, minute, seconds, value);
        }
        break;
    }
}

// A slow camera's interval may span many minutes.
static void record_frame(struct history_recorder *recorder, const double *values, double seconds)
{
    const struct history_batch *pending = &recorder->pending;
    recorder->frame_time += seconds;
    // After a gap it writes at once, so that a total's unwritten seconds are never split by one.
    if (!(fabs(recorder->frame_time - pending->clock.since_boot) <= FRAME_TIME_SLACK)) {
        recorder->frame_time = pending->clock.since_boot;
        recorder->due = true;
    }

    const double end = recorder->frame_time + pending->clock.offset;
    const int64_t last_minute = span_start(end, MINUTE_SECONDS);
    double left = seconds;
    for (int64_t minute = span_start(end - seconds, MINUTE_SECONDS); minute <= last_minute;
         minute += MINUTE_SECONDS) {
        const double later = fmax(end - (double)(minute + MINUTE_SECONDS), 0);
        for (int i = 0; i < pending->series_count; i++) {
            if (pending->series[i].place >= 0) {
                record_series(recorder, i, values, minute, left - later);
            }
        }
        left = later;
    }
}

void recorder_take(struct history_recorder *recorder, const struct tally *tally,
                   const double *values)
{
    const struct history_batch *pending = &recorder->pending;
    double seconds = 0;
    if (values && recorder->enabled) {
        seconds = fmax(tally->watched - recorder->seen_watched, 0);
        record_frame(recorder, values, seconds);
    }

    // A count is in the same minute as its event, which is dated by the clock.
    const int64_t minute =
        span_start(pending->clock.since_boot + pending->clock.offset, MINUTE_SECONDS);
    for (int i = 0; i < pending->series_count; i++) {
        struct series_source *source = &recorder->sources[i];
        if (pending->series[i].place < 0 || source->index < 0) {
            continue;
        }
        if (pending->series[i].kind == SERIES_COUNTER) {
            double count = tally->values[source->index] - source->last;
            if (source->timing) {
                count -= seconds;
            }
            if (count > ROUNDING) {
                add(recorder, i, minute, 0, count);
            }
        } else if (values) {
            source->last = values[source->index];
        }
    }
}

void recorder_see_tally(struct history_recorder *recorder, const struct tally *tally)
{
    recorder->seen_watched = tally->watched;
    for (int i = 0; i < recorder->pending.series_count; i++) {
        const struct history_series *series = &recorder->pending.series[i];
        struct series_source *source = &recorder->sources[i];
        if (series->place >= 0 && series->kind == SERIES_COUNTER) {
            source->last = tally->values[source->index];
            source->timing = tally->running[source->index];
        }
    }
}

// The correction has a cell to itself, between those of the rises before and after it.
void recorder_correct_meter(struct history_recorder *recorder, int index, double reading)
{
    const struct history_clock *clock = &recorder->pending.clock;
    const int64_t minute = span_start(clock->since_boot + clock->offset, MINUTE_SECONDS);
    for (int i = 0; i < recorder->pending.series_count; i++) {
        struct series_source *source = &recorder->sources[i];
        if (recorder->pending.series[i].place < 0 || source->index != index) {
            continue;
        }
        source->cell = -1;
        struct pending_cell *cell = find_cell(recorder, i, minute);
        if (cell) {
            cell->grown = true;
            cell->corrects = true;
            cell->sum = reading;
        }
    }
}

// An edit is refused while the disk cannot be written, so changes do not pile up.
void recorder_change(struct history_recorder *recorder, const struct history_change *change)
{
    struct history_batch *pending = &recorder->pending;
    if (pending->change_count < MAX_PENDING_CHANGES) {
        pending->changes[pending->change_count] = *change;
        pending->changes[pending->change_count++].since_boot = pending->clock.since_boot;
        recorder->due = true;
    }
}

// --- Writing.

void recorder_rewrite(struct history_recorder *recorder)
{
    recorder->pending.reconfigured = true;
    recorder->due = true;
}

void recorder_begin_write(struct history_recorder *recorder, struct history_batch *batch)
{
    struct history_batch *pending = &recorder->pending;
    for (int i = 0; i < pending->cell_count; i++) {
        pending->cells[i].grown = false;
    }
    pending->frame_time = recorder->frame_time + pending->clock.offset;
    recorder->write_time = pending->clock.since_boot;
    // Only what is in use is copied, so the rest of either never costs memory.
    memcpy(batch, pending, offsetof(struct history_batch, series));
    memcpy(batch->series, pending->series, pending->series_count * sizeof *pending->series);
    memcpy(batch->cells, pending->cells, pending->cell_count * sizeof *pending->cells);
    memcpy(batch->changes, pending->changes, pending->change_count * sizeof *pending->changes);
    pending->reconfigured = false;
    recorder->due = false;
}

// Leaves of each cell only what has been added while the batch was being written.
static void remove_written_cells(struct history_recorder *recorder,
                                 const struct history_batch *batch)
{
    struct history_batch *pending = &recorder->pending;
    for (int i = 0; i < pending->series_count; i++) {
        recorder->sources[i].cell = -1;
    }
    int kept = 0;
    for (int i = 0; i < pending->cell_count; i++) {
        struct pending_cell cell = pending->cells[i];
        if (!cell.grown) {
            continue;
        }
        if (i < batch->cell_count) {
            cell.seconds -= batch->cells[i].seconds;
        }
        if (i < batch->cell_count && pending->series[cell.series].kind != SERIES_METER) {
            cell.sum -= batch->cells[i].sum;
        }
        recorder->sources[cell.series].cell = kept;
        pending->cells[kept++] = cell;
    }
    pending->cell_count = kept;
}

void recorder_end_write(struct history_recorder *recorder, const struct history_batch *batch,
                        bool written)
{
    struct history_batch *pending = &recorder->pending;
    if (!written) {
        pending->reconfigured |= batch->reconfigured;
        recorder->due = true;
        return;
    }
    remove_written_cells(recorder, batch);
    pending->first_generation += batch->change_count;
    pending->change_count -= batch->change_count;
    memmove(pending->changes, pending->changes + batch->change_count,
            pending->change_count * sizeof *pending->changes);
}
