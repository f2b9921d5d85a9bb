#include "analyzer/tracks/counting.h"

#include "analyzer/tracks/headcount.h"

#include <stdio.h>
#include <string.h>

static const double KMH_PER_METRE_A_SECOND = 3.6;
// The precision of an event's numbers.
static const double SHARE_STEP = 1e-5;
static const double KMH_STEP = 0.01;

// The first three are those that schema_event() fills.
enum { TRACK = 3, KIND, SIZE, SPEED, KMH, LEFT, TOP, RIGHT, BOTTOM };
static const struct event_field event_fields[] = {
    {"line", EVENT_NAME},
    {"direction", EVENT_NAME},
    {"total", EVENT_NUMBER},
    [TRACK] = {"track", EVENT_NUMBER},
    [KIND] = {"kind", EVENT_NAME},
    [SIZE] = {"size", EVENT_NUMBER},
    [SPEED] = {"speed", EVENT_NUMBER},
    [KMH] = {"kmh", EVENT_NUMBER},
    [LEFT] = {"left", EVENT_NUMBER},
    [TOP] = {"top", EVENT_NUMBER},
    [RIGHT] = {"right", EVENT_NUMBER},
    [BOTTOM] = {"bottom", EVENT_NUMBER},
};
static const struct event_type crossing_event = {"crossing", EVENT_FIELDS(event_fields)};
_Static_assert(COUNT_OF(event_fields) <= EVENT_MAX_FIELDS, "an event has room for them");

#define LINE_COUNTER                                                                               \
    .whole = true, .headline = true, .kind = VALUE_COUNTER, .subject = "line",                     \
    .name_key = "direction"

static const struct field total_fields[DIRECTION_COUNT] = {
    {"in", "In", .prometheus = "line_crossings_total", LINE_COUNTER, .event = &crossing_event},
    {"out", "Out", .prometheus = "line_crossings_total", LINE_COUNTER, .event = &crossing_event},
};
static const struct field kind_fields[DIRECTION_COUNT] = {
    {"in", .prometheus = "line_kind_crossings_total", LINE_COUNTER},
    {"out", .prometheus = "line_kind_crossings_total", LINE_COUNTER},
};
static const struct field inside_field = {
    "inside",         "Inside",     .prometheus = "line_inside", .whole = true,
    .headline = true, .kept = true, .subject = "line",
};

// --- The schema

// "car", "to_town" give "car to town". NULL if memory is short.
static const char *make_title(struct schema *schema, const char *kind, const char *direction)
{
    const size_t size = KIND_NAME_SIZE + OPTION_NAME_SIZE;
    char *title = arena_alloc(&schema->arena, size);
    if (!title) {
        return NULL;
    }
    snprintf(title, size, "%s%s%s", kind, *kind ? " " : "", direction);
    for (char *c = strchr(title, '_'); c; c = strchr(c, '_')) {
        *c = ' ';
    }
    return title;
}

static const char *given_name(const struct line_settings *line, enum direction direction)
{
    return direction == DIRECTION_IN ? line->in_name : line->out_name;
}

static void describe_totals(struct schema *schema, const struct line_settings *line)
{
    for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
        const struct field *original = &total_fields[direction];
        struct field *field = schema_copy_field(schema, original, original->name);
        if (!field) {
            return;
        }
        if (*given_name(line, direction)) {
            field->title = make_title(schema, "", given_name(line, direction));
        }
        schema_add_item(schema, "lines", line->name, field, 1);
    }
}

static void describe_kind(struct schema *schema, const struct line_settings *line, const char *kind)
{
    char *own_kind = arena_alloc(&schema->arena, KIND_NAME_SIZE);
    char item[SCHEMA_PATH_SIZE];
    snprintf(item, sizeof item, "%.*s.kinds.%.*s", OPTION_NAME_SIZE, line->name, KIND_NAME_SIZE,
             kind);
    for (int direction = 0; own_kind && direction < DIRECTION_COUNT; direction++) {
        const struct field *original = &kind_fields[direction];
        struct field *field = schema_copy_field(schema, original, original->name);
        if (!field) {
            return;
        }
        const char *name = given_name(line, direction);
        field->title = make_title(schema, kind, *name ? name : original->name);
        field->subject_name = line->name;
        field->mover_kind = memcpy(own_kind, kind, KIND_NAME_SIZE);
        schema_add_item(schema, "lines", item, field, 1);
    }
}

void counting_describe(struct schema *schema, const struct line_list *lines,
                       const struct kind_list *kinds)
{
    for (const struct line_settings *line = lines->items; line < lines->items + lines->count;
         line++) {
        describe_totals(schema, line);
        if (line->inside) {
            schema_add_item(schema, "lines", line->name, &inside_field, 1);
        }
        for (int i = 0; i < kinds->count; i++) {
            describe_kind(schema, line, kinds->items[i]);
        }
    }
}

void counting_open(struct counting *counting)
{
    const struct schema *schema = counting->output->schema;
    for (int i = 0; i < counting->lines->count; i++) {
        const char *name = counting->lines->items[i].name;
        struct line_values *values = &counting->values[i];
        values->total = schema_index(schema, total_fields, WHOLE_FRAME, name);
        values->inside = schema_index(schema, &inside_field, WHOLE_FRAME, name);
        for (int kind = 0; kind < counting->kinds->count; kind++) {
            values->kinds[kind] =
                schema_findf(schema, "lines.%s.kinds.%s.in", name, counting->kinds->items[kind]);
        }
    }
}

// --- Each frame

static int day_of(const struct counting *counting, const struct report *report, int line)
{
    if (!counting->resets_daily) {
        return 0;
    }
    return headcount_day(report->unix_time, counting->lines->items[line].reset_hour);
}

static double rounded(double number, double step)
{
    return round(number / step) * step;
}

static void raise_event(const struct counting *counting, const struct passage *passage, int index,
                        double total)
{
    struct event event = schema_event(counting->output->schema, index, total);
    event.fields[TRACK].number = passage->track;
    if (passage->kind[0]) {
        event.fields[KIND].name = passage->kind;
    }
    event.fields[SIZE].number = rounded(passage->size, SHARE_STEP);
    event.fields[SPEED].number = rounded(passage->speed, SHARE_STEP);
    const double metres = counting->lines->items[passage->line].metres;
    if (metres > 0) {
        event.fields[KMH].number =
            rounded(passage->speed * metres * KMH_PER_METRE_A_SECOND, KMH_STEP);
    }
    event.fields[LEFT].number = rounded(passage->box.left, SHARE_STEP);
    event.fields[TOP].number = rounded(passage->box.top, SHARE_STEP);
    event.fields[RIGHT].number = rounded(passage->box.right, SHARE_STEP);
    event.fields[BOTTOM].number = rounded(passage->box.bottom, SHARE_STEP);
    output_raise(counting->output, &event);
}

void counting_count(const struct counting *counting, struct report *report,
                    const struct passage *passage)
{
    const struct analyzer_output *output = counting->output;
    const struct line_values *values = &counting->values[passage->line];
    for (int kind = 0; kind < counting->kinds->count; kind++) {
        if (strcmp(counting->kinds->items[kind], passage->kind) == 0) {
            output_count(output, report, values->kinds[kind] + passage->direction, 1);
        }
    }
    if (values->inside >= 0) {
        double *kept = &output->tally->values[values->inside];
        *kept = headcount_change(*kept, day_of(counting, report, passage->line),
                                 passage->direction == DIRECTION_IN ? 1 : -1);
    }
    const int index = values->total + passage->direction;
    raise_event(counting, passage, index, output_count(output, report, index, 1));
}

void counting_report_inside(const struct counting *counting, struct report *report)
{
    for (int line = 0; line < counting->lines->count; line++) {
        const int index = counting->values[line].inside;
        if (index >= 0) {
            const double kept = counting->output->tally->values[index];
            report_set(report, index, headcount_read(kept, day_of(counting, report, line)));
        }
    }
}

// --- Reading an event back

static bool read_number(const json_t *event, int field, float *number)
{
    const json_t *value = json_object_get(event, event_fields[field].name);
    const double limit = 1e3; // far beyond any share of a picture, and any speed
    *number = (float)CLAMP(json_number_value(value), 0, limit);
    return json_is_number(value);
}

bool counting_read_event(const json_t *event, struct passage *passage)
{
    return read_number(event, SIZE, &passage->size) && read_number(event, SPEED, &passage->speed) &&
           read_number(event, LEFT, &passage->box.left) &&
           read_number(event, TOP, &passage->box.top) &&
           read_number(event, RIGHT, &passage->box.right) &&
           read_number(event, BOTTOM, &passage->box.bottom);
}
