#include "cli/analyze/table.h"

#include "base/csv.h"

// Times are rounded to this many steps in a second, so that 0.1 + 0.2 falls in the span from 0.3.
static const double STEPS_PER_SECOND = 1e6;

// Accumulates one value over a span. The result is the increase of a counter or a meter, the mean
// of a gauge, the seconds for which a state was on, or the most frequent word of any other label.
struct table_column {
    uint64_t known; // the number of frames in which the value was known
    double sum;
    double last;      // of a counter, its last known value; of a state, that of the last frame
    uint64_t *frames; // for a label, how many frames had each of its words
    int word_count;
};

static bool rises(const struct field *field)
{
    return field->kind == VALUE_COUNTER || field->meter;
}

static void start_recording(struct report_table *table)
{
    table->last_gap = 0;
    for (int i = 0; i < table->schema->value_count; i++) {
        const bool is_counter = table->schema->values[i].field->kind == VALUE_COUNTER;
        table->columns[i].last = is_counter ? 0 : NAN;
    }
}

bool table_open(struct report_table *table, const struct schema *schema, double span)
{
    *table = (struct report_table){.schema = schema, .span = span};
    table->columns = arena_alloc(&table->arena, schema->value_count * sizeof *table->columns);
    if (table->arena.failed) {
        return false;
    }
    for (int i = 0; i < schema->value_count; i++) {
        struct table_column *column = &table->columns[i];
        const char *const *words = schema->values[i].field->labels;
        while (words && words[column->word_count]) {
            column->word_count++;
        }
        if (words) {
            column->frames = arena_alloc(&table->arena, column->word_count * sizeof(uint64_t));
        }
    }
    start_recording(table);
    return !table->arena.failed;
}

void table_close(struct report_table *table)
{
    arena_free(&table->arena);
}

static double rounded(double seconds)
{
    return round(seconds * STEPS_PER_SECOND) / STEPS_PER_SECOND;
}

static void add_header(struct csv *csv, const struct report_table *table)
{
    csv_text(csv, "time");
    csv_text(csv, "input");
    csv_text(csv, table->span > 0 ? "frames" : "frame");
    for (int i = 0; i < table->schema->value_count; i++) {
        csv_text(csv, table->schema->values[i].path);
    }
    csv_end_row(csv);
}

static void add_value(struct csv *csv, const struct field *field, double value)
{
    if (field->labels && !field_is_state(field)) {
        csv_text(csv, field_label(field, value));
    } else {
        csv_number(csv, value);
    }
}

static double span_value(const struct table_column *column, const struct field *field)
{
    if (column->known == 0) {
        return NAN;
    }
    if (rises(field) || field_is_state(field)) {
        return rounded(column->sum);
    }
    if (!field->labels) {
        return column->sum / (double)column->known;
    }
    int commonest = 0;
    for (int word = 1; word < column->word_count; word++) {
        if (column->frames[word] > column->frames[commonest]) {
            commonest = word;
        }
    }
    return commonest;
}

static double frame_value(const struct report *report, int index)
{
    return report->fresh[index] ? report->values[index] : NAN;
}

// If `report` is NULL, prints the row for the span that has been accumulated.
static void print_row(struct report_table *table, const struct report *report)
{
    char buffer[4 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = stdout;
    struct csv csv = {.text = &text};
    if (!table->has_header) {
        add_header(&csv, table);
        table->has_header = true;
    }
    csv_number(&csv, rounded(report ? report->time : table->start));
    csv_text(&csv, table->input);
    csv_number(&csv, (double)(report ? report->frame : table->frames));
    for (int i = 0; i < table->schema->value_count; i++) {
        const struct field *field = table->schema->values[i].field;
        if (report) {
            add_value(&csv, field, frame_value(report, i));
        } else {
            add_value(&csv, field, span_value(&table->columns[i], field));
        }
    }
    csv_end_row(&csv);
    text_flush(&text);
}

// A state lasts from its frame until the next one.
static void add_seconds(struct report_table *table, double until)
{
    const double seconds = MIN(until, table->start + table->span) - table->last_time;
    for (int i = 0; i < table->schema->value_count; i++) {
        struct table_column *column = &table->columns[i];
        if (field_is_state(table->schema->values[i].field) && column->last == STATE_ON) {
            column->sum += seconds;
        }
    }
}

static void end_span(struct report_table *table)
{
    print_row(table, NULL);
    table->frames = 0;
    for (int i = 0; i < table->schema->value_count; i++) {
        struct table_column *column = &table->columns[i];
        column->known = 0;
        column->sum = 0;
        for (int word = 0; word < column->word_count; word++) {
            column->frames[word] = 0;
        }
    }
}

static void add_to_column(struct table_column *column, const struct field *field, double value)
{
    if (field_is_state(field)) {
        column->last = value;
    }
    if (isnan(value)) {
        return;
    }
    column->known++;
    if (rises(field)) {
        if (value > column->last) {
            column->sum += value - column->last;
        }
        column->last = value;
    } else if (field->labels) {
        column->frames[(int)value]++;
    } else {
        column->sum += value;
    }
}

void table_add(struct report_table *table, const struct report *report, const char *input)
{
    if (table->span == 0) {
        snprintf(table->input, sizeof table->input, "%s", input);
        print_row(table, report);
        return;
    }
    const double start = floor(rounded(report->time / table->span)) * table->span;
    if (table->frames > 0) {
        add_seconds(table, report->time);
        table->last_gap = report->time - table->last_time;
        if (start > table->start) {
            end_span(table);
            // The part of the gap that lies in the new span.
            table->last_time = table->start = start;
            add_seconds(table, report->time);
        }
    }
    if (table->frames++ == 0) {
        table->start = start;
        snprintf(table->input, sizeof table->input, "%s", input);
    }
    table->last_time = report->time;
    for (int i = 0; i < table->schema->value_count; i++) {
        add_to_column(&table->columns[i], table->schema->values[i].field, frame_value(report, i));
    }
}

void table_end_recording(struct report_table *table)
{
    if (table->frames > 0) {
        add_seconds(table, table->last_time + table->last_gap);
        end_span(table);
    }
    start_recording(table);
}
