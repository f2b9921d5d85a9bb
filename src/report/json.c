#include "report/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// One number for each value of the schema.
struct tree {
    const struct schema *schema;
    const double *numbers;
    const bool *fresh;           // NULL if all are
    const struct report *points; // whose point lists to add, or NULL
};

// Writes a key, after a comma unless it is the first of its object.
static void put_key(struct text *text, bool *first, const char *key)
{
    text_add(text, *first ? "" : ",");
    *first = false;
    text_json_string(text, key);
    text_add(text, ":");
}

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

static void put_state(struct text *text, enum state state)
{
    text_json_number(text, state == STATE_UNKNOWN ? NAN : (double)state);
}

static void put_point(struct text *text, unsigned keys, const struct point *point)
{
    const struct {
        const char *key;
        bool wanted;
        double number;
    } members[] = {
        {"x", true, point->x},
        {"y", true, point->y},
        {"size", keys & POINT_SIZE, point->size},
        {"diameter", keys & POINT_DIAMETER, point->size},
        {"angle", keys & POINT_ANGLE, point->angle},
        {"scale", keys & POINT_SCALE, point->scale},
        {"polarity", keys & POINT_POLARITY, point->polarity},
    };
    bool first = true;
    text_add(text, "{");
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (members[i].wanted) {
            put_key(text, &first, members[i].key);
            // Cut, not rounded, so that an angle stays below 360.
            text_json_number(text, trunc(members[i].number * 1e4) / 1e4);
        }
    }
    if (keys & POINT_DESCRIPTOR && point->descriptor) {
        text_add(text, ",\"descriptor\":[");
        for (int i = 0; i < DESCRIPTOR_LENGTH; i++) {
            text_printf(text, "%s%d", i ? "," : "", point->descriptor[i]);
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
            text_add(text, first ? "" : ",");
            put_point(text, list->keys, &point);
        }
        text_add(text, "]");
    }
}

static bool in_zone(const struct schema *schema, int index, int zone)
{
    return index < schema->value_count && schema->values[index].zone == zone;
}

// Writes the metric whose values start at `index`, and returns the index past them.
static int put_metric(struct text *text, const struct tree *tree, int index)
{
    const struct schema_value *values = tree->schema->values;
    const struct schema_value *start = &values[index];
    bool first = true;
    text_add(text, "{");
    do {
        if (values[index].element == 0) {
            put_key(text, &first, values[index].field->name);
        }
        if (values[index].field->list) {
            text_add(text, values[index].element == 0 ? "[" : ",");
        }
        text_json_number(text, !tree->fresh || tree->fresh[index] ? tree->numbers[index] : NAN);
        index++;
    } while (in_zone(tree->schema, index, start->zone) &&
             strcmp(values[index].metric, start->metric) == 0);
    text_add(text, values[index - 1].field->list ? "]" : "");
    if (tree->points && start->zone == WHOLE_FRAME) {
        put_points(text, tree->points, start->metric);
    }
    text_add(text, "}");
    return index;
}

static int put_region(struct text *text, bool *first, const struct tree *tree, int zone, int index)
{
    while (in_zone(tree->schema, index, zone)) {
        put_key(text, first, tree->schema->values[index].metric);
        index = put_metric(text, tree, index);
    }
    return index;
}

// Adds the metrics and the zones to an object that is already open.
static void put_tree(struct text *text, bool first, const struct tree *tree)
{
    const struct schema *schema = tree->schema;
    int index = put_region(text, &first, tree, WHOLE_FRAME, 0);
    if (schema->zone_count == 0) {
        return;
    }
    put_key(text, &first, "zones");
    text_add(text, "{");
    bool first_zone = true;
    for (int zone = 0; zone < schema->zone_count; zone++) {
        put_key(text, &first_zone, schema->zones[zone].name);
        text_add(text, "{");
        bool first_metric = true;
        index = put_region(text, &first_metric, tree, zone, index);
        text_add(text, "}");
    }
    text_add(text, "}");
}

void json_report(struct text *text, const struct report *report, const char *input,
                 bool with_points)
{
    const struct schema *schema = report->schema;
    text_add(text, "{");
    if (input) {
        text_add(text, "\"input\":");
        text_json_string(text, input);
        text_add(text, ",");
    }
    text_printf(text, "\"frame\":%" PRIu64 ",\"time\":", report->frame);
    put_seconds(text, report->time, 1e6);
    text_printf(text, ",\"width\":%d,\"height\":%d", report->width, report->height);
    put_tree(text, false,
             &(struct tree){schema, report->values, report->fresh, with_points ? report : NULL});
    if (schema->state_count > 0) {
        bool first = true;
        text_add(text, ",\"states\":{");
        for (int i = 0; i < schema->state_count; i++) {
            put_key(text, &first, schema->states[i].name);
            put_state(text, report->states[i]);
        }
        text_add(text, "}");
    }
    text_add(text, "}");
}

static void open_message(struct text *text, uint64_t run, uint64_t seq, double time)
{
    text_printf(text, "{\"run\":%" PRIu64 ",\"seq\":%" PRIu64 ",\"time\":", run, seq);
    put_seconds(text, time, 1e3);
}

void json_summary(struct text *text, const struct summary *summary)
{
    open_message(text, summary->run, summary->seq, summary->time);
    text_add(text, ",\"window\":");
    put_seconds(text, summary->window, 1e6);
    text_printf(text, ",\"frames\":%" PRIu64 ",\"dropped\":%" PRIu64, summary->frames,
                summary->dropped);
    const char *const names[] = {"mean", "min", "max"};
    const double *const numbers[] = {summary->mean, summary->min, summary->max};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        text_printf(text, ",\"%s\":{", names[i]);
        put_tree(text, true, &(struct tree){.schema = summary->schema, .numbers = numbers[i]});
        text_add(text, "}");
    }
    text_add(text, "}");
}

void json_event(struct text *text, const struct schema *schema, const struct event *event)
{
    open_message(text, event->run, event->seq, event->time);
    text_add(text, ",\"state\":");
    text_json_string(text, schema->states[event->state].name);
    text_add(text, ",\"value\":");
    put_state(text, event->value);
    text_add(text, "}");
}

size_t json_capacity(const struct schema *schema)
{
    // Names need no escapes: the configuration allows none that would.
    const size_t number = strlen("-1.23456789012e-308");
    const size_t punctuation = strlen(",\"\":{}");
    const size_t heading = 256;

    size_t tree = strlen("zones") + punctuation;
    for (int i = 0; i < schema->zone_count; i++) {
        tree += strlen(schema->zones[i].name) + punctuation;
    }
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (i == 0 || value->zone != value[-1].zone ||
            strcmp(value->metric, value[-1].metric) != 0) {
            tree += strlen(value->metric) + punctuation;
        }
        tree += (value->element == 0 ? strlen(value->field->name) + punctuation : 1) + number;
    }
    size_t states = 0;
    for (int i = 0; i < schema->state_count; i++) {
        states += strlen(schema->states[i].name) + punctuation + strlen("null");
    }
    return heading + tree + MAX(2 * tree, states);
}
