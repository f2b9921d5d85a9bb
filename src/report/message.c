#include "report/message.h"

#include "base/option.h"
#include "base/util.h"

#include <inttypes.h>
#include <string.h>

enum { GAUGES = 1 << VALUE_GAUGE, ALL_KINDS = ~0 };
// Room for the numbers that start a message, such as its time and its sequence number.
enum { HEADING_BYTES = 160 };
// A report in a fixed buffer has room for at least this many events.
enum { LEAST_LISTED_EVENTS = 16 };

// The precision of times and of a point's members.
static const double MILLISECONDS_PER_SECOND = 1e3;
static const double MICROSECONDS_PER_SECOND = 1e6;
static const double POINT_STEPS_PER_UNIT = 1e4;

// Some of a schema's values, nested as their paths say.
struct tree {
    const struct schema *schema;
    int kinds;                   // a bit for each that is wanted
    const double *numbers;       // NULL to write the longest possible text, for sizing buffers
    const bool *fresh;           // NULL if all are
    const struct report *points; // whose point lists to add, or NULL
};

// A Unix time needs more digits than other numbers get.
static void put_seconds(struct text *text, double seconds, double steps_per_second)
{
    const double rounded = round(seconds * steps_per_second) / steps_per_second;
    if (isfinite(rounded)) {
        text_printf(text, "%.15g", rounded);
    } else {
        text_add(text, "null");
    }
}

static void put_point(struct text *text, unsigned keys, const struct point *point)
{
    const struct {
        const char *start;
        bool wanted;
        double number;
    } members[] = {
        {"{\"x\":", true, point->x},
        {",\"y\":", true, point->y},
        {",\"size\":", keys & POINT_SIZE, point->size},
        {",\"diameter\":", keys & POINT_DIAMETER, point->size},
        {",\"angle\":", keys & POINT_ANGLE, point->angle},
        {",\"scale\":", keys & POINT_SCALE, point->scale},
        {",\"polarity\":", keys & POINT_POLARITY, point->polarity},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (members[i].wanted) {
            text_add(text, members[i].start);
            // Cut, not rounded, so that an angle stays below 360.
            text_json_number(text, trunc(members[i].number * POINT_STEPS_PER_UNIT) /
                                       POINT_STEPS_PER_UNIT);
        }
    }
    if (keys & POINT_DESCRIPTOR && point->descriptor) {
        text_add(text, ",\"descriptor\":[");
        for (int i = 0; i < DESCRIPTOR_LENGTH; i++) {
            if (i > 0) {
                text_add(text, ",");
            }
            text_printf(text, "%d", point->descriptor[i]);
        }
        text_add(text, "]");
    }
    text_add(text, "}");
}

static void put_points(struct text *text, const struct report *report, const char *metric)
{
    for (int i = 0; i < report->point_list_count; i++) {
        const struct point_list *list = &report->point_lists[i];
        if (strcmp(list->metric, metric) != 0) {
            continue;
        }
        text_add(text, ",\"points\":[");
        size_t cursor = 0;
        struct point point = {0};
        for (bool first = true; list->next(list->owner, &cursor, &point); first = false) {
            if (!first) {
                text_add(text, ",");
            }
            put_point(text, list->keys, &point);
        }
        text_add(text, "]");
    }
}

static void put_number(struct text *text, const struct field *field, double number)
{
    if (!field->labels) {
        text_json_number(text, number);
        return;
    }
    const char *label = field_label(field, number);
    if (!label) {
        text_add(text, "null");
    } else if (field_is_state(field)) {
        text_json_number(text, number);
    } else {
        text_json_string(text, label);
    }
}

static void put_value(struct text *text, const struct tree *tree, int index)
{
    const struct field *field = tree->schema->values[index].field;
    if (tree->numbers) {
        const bool stale = tree->fresh && !tree->fresh[index];
        put_number(text, field, stale ? NAN : tree->numbers[index]);
        return;
    }
    // This is at least as long as any number or label that could stand here.
    text_add(text, "-1.23456789012e-308");
    for (int i = 0; field->labels && field->labels[i]; i++) {
        text_json_string(text, field->labels[i]);
    }
}

static void close_objects(struct text *text, const char *path)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        text_add(text, "}");
    }
}

// Goes from the key at `path` to the value's, closing and opening the objects between them. Names
// need no escapes: the configuration allows none that would.
static void put_key(struct text *text, char path[SCHEMA_PATH_SIZE],
                    const struct schema_value *value, bool first)
{
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == value->path[i]; i++) {
        if (path[i] == '.') {
            shared = i + 1;
        }
    }
    close_objects(text, path + shared);
    memcpy(path, value->path, SCHEMA_PATH_SIZE);
    if (value->field->list) {
        *strrchr(path, '.') = '\0';
    }
    if (!first) {
        text_add(text, ",");
    }
    text_add(text, "\"");
    const char *key = path + shared;
    for (const char *dot; (dot = strchr(key, '.')); key = dot + 1) {
        text_bytes(text, key, dot - key);
        text_add(text, "\":{\"");
    }
    text_add(text, key);
    text_add(text, "\":");
    if (value->field->list) {
        text_add(text, "[");
    }
}

// Adds to an object that is already open, and is `empty` so far or not.
static void put_tree(struct text *text, const struct tree *tree, bool empty)
{
    const struct schema_value *values = tree->schema->values;
    char path[SCHEMA_PATH_SIZE] = "";
    for (int i = 0; i < tree->schema->value_count; i++) {
        const struct schema_value *value = &values[i];
        const struct schema_value *next = NULL;
        if (i + 1 < tree->schema->value_count) {
            next = value + 1;
        }
        if (!(tree->kinds & 1 << value->field->kind) || (tree->kinds == GAUGES && value->omitted)) {
            continue;
        }
        if (value->element == 0) {
            put_key(text, path, value, empty && !path[0]);
        }
        put_value(text, tree, i);
        if (value->field->list) {
            const bool list_goes_on = next && next->element > 0;
            text_add(text, list_goes_on ? "," : "]");
        }
        if (tree->points && value->zone == WHOLE_FRAME &&
            !(next && next->zone == WHOLE_FRAME && strcmp(next->metric, value->metric) == 0)) {
            put_points(text, tree->points, value->metric);
        }
    }
    close_objects(text, path);
}

// A fixed buffer gets as many as it has room for, so that its JSON stays whole.
static void put_events(struct text *text, const struct report *report)
{
    if (report->events.count == 0) {
        return;
    }
    const size_t longest = message_event_capacity(report->schema);
    text_add(text, ",\"events\":[");
    for (int i = 0; i < report->events.count; i++) {
        if (!text->drain && text->capacity - text->length < longest) {
            break;
        }
        if (i > 0) {
            text_add(text, ",");
        }
        text_add(text, "{");
        message_event_members(text, &report->events.items[i]);
        text_add(text, "}");
    }
    text_add(text, "]");
}

void message_report(struct text *text, const struct report *report, const char *input,
                    bool with_points)
{
    text_add(text, "{");
    if (input) {
        text_add(text, "\"input\":");
        text_json_string(text, input);
        text_add(text, ",");
    }
    text_printf(text, "\"frame\":%" PRIu64 ",\"time\":", report->frame);
    put_seconds(text, report->time, MICROSECONDS_PER_SECOND);
    text_printf(text, ",\"width\":%d,\"height\":%d", report->width, report->height);
    const struct tree tree = {report->schema, ALL_KINDS, report->values, report->fresh,
                              with_points ? report : NULL};
    put_tree(text, &tree, false);
    put_events(text, report);
    text_add(text, "}");
}

void message_head(struct text *text, uint64_t run, uint64_t seq, double time)
{
    text_printf(text, "{\"run\":%" PRIu64 ",\"seq\":%" PRIu64 ",\"time\":", run, seq);
    put_seconds(text, time, MILLISECONDS_PER_SECOND);
}

void message_event_id(struct text *text, uint64_t id)
{
    if (id == 0) {
        text_add(text, ",\"id\":null");
    } else {
        text_printf(text, ",\"id\":%" PRIu64, id);
    }
}

void message_summary_members(struct text *text, const struct summary *summary)
{
    text_add(text, "\"window\":");
    put_seconds(text, summary->window, MICROSECONDS_PER_SECOND);
    text_printf(text, ",\"frames\":%" PRIu64 ",\"dropped\":%" PRIu64, summary->frames,
                summary->dropped);
    const char *const names[] = {"mean", "min", "max"};
    const double *const numbers[] = {summary->mean, summary->min, summary->max};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        text_printf(text, ",\"%s\":{", names[i]);
        put_tree(text, &(struct tree){summary->schema, GAUGES, .numbers = numbers[i]}, true);
        text_add(text, "}");
    }
    put_tree(text, &(struct tree){summary->schema, ~GAUGES, .numbers = summary->last}, false);
}

void message_event_members(struct text *text, const struct event *event)
{
    for (int i = 0; i < event->type->field_count; i++) {
        const struct event_field *field = &event->type->fields[i];
        const struct event_value *value = &event->fields[i];
        if (i > 0) {
            text_add(text, ",");
        }
        text_printf(text, "\"%s\":", field->name);
        if (field->kind == EVENT_NUMBER) {
            text_json_number(text, value->number);
        } else if (value->name) {
            text_json_string(text, value->name);
        } else {
            text_add(text, "null");
        }
    }
}

void message_add_flag(struct text *json, const char *name)
{
    json->length--; // the closing brace
    text_printf(json, ",\"%s\":true}", name);
}

// A name can hold no quote, so neither key can be part of one.
bool message_is_alarm(const char *json)
{
    return strstr(json, "\"state\":") &&
           (strstr(json, "\"value\":1,") || strstr(json, "\"value\":1}"));
}

size_t message_event_capacity(const struct schema *schema)
{
    size_t longest = 0;
    for (int i = 0; i < schema->event_type_count; i++) {
        const struct event_type *type = schema->event_types[i];
        size_t length = 0;
        // A name is longer than any number.
        for (int field = 0; field < type->field_count; field++) {
            length += strlen(type->fields[field].name) + sizeof ",\"\":\"\"" + OPTION_NAME_SIZE;
        }
        longest = MAX(longest, length);
    }
    return HEADING_BYTES + longest;
}

size_t message_summary_capacity(const struct schema *schema)
{
    // With no room, all that is written counts as overflow.
    struct text text = text_over((char[1]){0}, 1);
    message_head(&text, 0, 0, 0);
    message_summary_members(&text, &(struct summary){.schema = schema});
    return MAX(text.overflowed + HEADING_BYTES, message_event_capacity(schema));
}

size_t message_capacity(const struct schema *schema)
{
    struct text text = text_over((char[1]){0}, 1);
    message_report(&text, &(struct report){.schema = schema}, NULL, false);
    const size_t event_bytes = LEAST_LISTED_EVENTS * message_event_capacity(schema);
    return MAX(text.overflowed + HEADING_BYTES + event_bytes, message_summary_capacity(schema));
}
