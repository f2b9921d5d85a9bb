#include "history/row_writer.h"

#include "base/csv.h"

#include <math.h>
#include <string.h>

// Characters of a table.
enum { DATE_WIDTH = 10, DATE_AND_TIME_WIDTH = 16, LEAST_COLUMN_WIDTH = 9 };

static const char *const kind_names[] = {
    [SERIES_COUNTER] = "rise",
    [SERIES_GAUGE] = "mean",
    [SERIES_STATE] = "seconds",
    [SERIES_METER] = "rise",
};

// --- A table, for people.

static int time_width(const struct row_writer *writer)
{
    return writer->query->unit == BY_DAY ? DATE_WIDTH : DATE_AND_TIME_WIDTH;
}

static int column_width(const struct history_column *column)
{
    return MAX((int)strlen(column->path), LEAST_COLUMN_WIDTH);
}

static void begin_table(struct row_writer *writer)
{
    text_printf(writer->text, "%-*s", time_width(writer), "time");
    for (int i = 0; i < writer->columns->count; i++) {
        const struct history_column *column = &writer->columns->items[i];
        text_printf(writer->text, "  %*s", column_width(column), column->path);
    }
    text_add(writer->text, "\n");
}

static void add_table_line(struct row_writer *writer, const char *label, const double *values)
{
    text_printf(writer->text, "%-*.*s", time_width(writer), time_width(writer), label);
    for (int i = 0; i < writer->columns->count; i++) {
        char buffer[32];
        struct text number = text_over(buffer, sizeof buffer);
        if (isnan(values[i])) {
            text_add(&number, "-");
        } else {
            text_json_number(&number, round(values[i] * 1e3) / 1e3);
        }
        text_printf(writer->text, "  %*s", column_width(&writer->columns->items[i]), buffer);
    }
    text_add(writer->text, "\n");
}

static void add_table_row(struct row_writer *writer, const char *time, const double *values)
{
    char label[DATE_AND_TIME_WIDTH + 1] = "";
    memcpy(label, time, DATE_AND_TIME_WIDTH);
    label[DATE_WIDTH] = ' ';
    add_table_line(writer, label, values);
}

// --- CSV.

static void begin_csv(struct row_writer *writer)
{
    struct csv csv = {.text = writer->text};
    csv_text(&csv, "time");
    for (int i = 0; i < writer->columns->count; i++) {
        csv_text(&csv, writer->columns->items[i].path);
    }
    csv_end_row(&csv);
}

static void add_csv_row(struct row_writer *writer, const char *time, const double *values)
{
    struct csv csv = {.text = writer->text};
    csv_text(&csv, time);
    for (int i = 0; i < writer->columns->count; i++) {
        csv_number(&csv, values[i]);
    }
    csv_end_row(&csv);
}

// --- JSON.

static void begin_json(struct row_writer *writer)
{
    struct text *text = writer->text;
    text_printf(text, "{\"by\":\"%s\",\"now\":\"%s\",\"columns\":[",
                time_unit_names[writer->query->unit],
                local_time_format(&writer->formatter, writer->query->now));
    for (int i = 0; i < writer->columns->count; i++) {
        const struct history_column *column = &writer->columns->items[i];
        text_add(text, i > 0 ? ",{\"path\":" : "{\"path\":");
        text_json_string(text, column->path);
        text_printf(text, ",\"kind\":\"%s\"}", kind_names[column->kind]);
    }
    text_add(text, "],\"rows\":[");
}

static void add_json_row(struct row_writer *writer, const char *time, const double *values)
{
    struct text *text = writer->text;
    text_add(text, "{\"time\":\"");
    text_add(text, time);
    text_add(text, "\"");
    for (int i = 0; i < writer->columns->count; i++) {
        text_add(text, ",");
        text_json_string(text, writer->columns->items[i].path);
        text_add(text, ":");
        text_json_number(text, values[i]);
    }
    text_add(text, "}");
}

void row_writer_begin(struct row_writer *writer)
{
    switch (writer->query->format) {
    case HISTORY_TABLE:
        begin_table(writer);
        break;
    case HISTORY_CSV:
        begin_csv(writer);
        break;
    case HISTORY_JSON:
        begin_json(writer);
        break;
    case HISTORY_JSON_LINES:
        break;
    }
}

void row_writer_add(struct row_writer *writer, int64_t start, const double *values)
{
    const char *time = local_time_format(&writer->formatter, start);
    switch (writer->query->format) {
    case HISTORY_TABLE:
        add_table_row(writer, time, values);
        break;
    case HISTORY_CSV:
        add_csv_row(writer, time, values);
        break;
    case HISTORY_JSON:
        if (writer->row_count > 0) {
            text_add(writer->text, ",");
        }
        add_json_row(writer, time, values);
        break;
    case HISTORY_JSON_LINES:
        add_json_row(writer, time, values);
        text_add(writer->text, "\n");
        break;
    }
    writer->row_count++;
}

void row_writer_end(struct row_writer *writer, const double *totals)
{
    if (writer->query->format == HISTORY_TABLE && writer->row_count > 1) {
        add_table_line(writer, "all", totals);
    }
    if (writer->query->format == HISTORY_JSON) {
        text_add(writer->text, "]}");
    }
}
