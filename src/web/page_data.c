#include "web/page_data.h"

#include "base/clock.h"

#include <math.h>

enum { NUMBER_SIZE = 24, NAME_SIZE = 6 * OPTION_NAME_SIZE + 64, VALUE_SIZE = 512 };

size_t page_data_capacity(const struct schema *schema)
{
    size_t vertices = 0, columns = 1;
    for (int i = 0; i < schema->zone_count; i++) {
        vertices += (1 + schema->zones[i].shape->exclude.count) * POLYGON_MAX_POINTS;
    }
    // No zone has more values than the whole frame.
    for (int i = 0; i < schema->value_count; i++) {
        columns += schema->values[i].zone == WHOLE_FRAME;
    }
    const size_t description = vertices * 2 * NUMBER_SIZE + schema->value_count * VALUE_SIZE +
                               (schema->zone_count + schema->state_count) * NAME_SIZE;
    return 8 * KIB + MAX(description, (LATEST_HISTORY_SECONDS + 1) * columns * NUMBER_SIZE);
}

// Before an item or a member: a comma, unless it is the first.
static void separate(struct text *text)
{
    const char last = text->data[text->length - 1];
    text_add(text, last == '[' || last == '{' ? "" : ",");
}

static void add_key(struct text *text, const char *key)
{
    separate(text);
    text_printf(text, "\"%s\":", key);
}

static void add_string(struct text *text, const char *key, const char *value)
{
    add_key(text, key);
    text_json_string(text, value ? value : "");
}

static void add_number(struct text *text, const char *key, double value)
{
    add_key(text, key);
    text_json_number(text, value);
}

static void add_item(struct text *text, double value)
{
    separate(text);
    text_json_number(text, value);
}

static void add_polygon(struct text *text, const struct polygon *polygon)
{
    text_add(text, "[");
    for (int i = 0; i < polygon->count; i++) {
        separate(text);
        text_add(text, "[");
        add_item(text, polygon->items[i].items[0]);
        add_item(text, polygon->items[i].items[1]);
        text_add(text, "]");
    }
    text_add(text, "]");
}

static void add_zone(struct text *text, const struct schema_zone *zone)
{
    separate(text);
    text_add(text, "{");
    add_string(text, "name", zone->name);
    add_key(text, "polygon");
    add_polygon(text, &zone->shape->polygon);
    text_add(text, ",\"exclude\":[");
    for (int i = 0; i < zone->shape->exclude.count; i++) {
        separate(text);
        add_polygon(text, &zone->shape->exclude.items[i]);
    }
    text_add(text, "]}");
}

static void add_value(struct text *text, const struct schema_value *value)
{
    separate(text);
    text_add(text, "{");
    add_string(text, "path", value->path);
    add_string(text, "metric", value->metric);
    add_string(text, "label", value->field->label);
    add_string(text, "unit", value->field->unit);
    add_number(text, "zone", value->zone);
    add_number(text, "element", value->field->list ? value->element : NAN);
    add_number(text, "whole", value->field->whole);
    add_number(text, "headline", value->field->headline);
    text_add(text, "}");
}

void page_data_schema(struct text *text, const struct sink_context *context, double id)
{
    const struct schema *schema = context->schema;
    text_add(text, "{");
    add_number(text, "id", id);
    add_string(text, "name", context->name);
    add_number(text, "history", LATEST_HISTORY_SECONDS);
    text_printf(text, ",\"limits\":{\"zones\":%d,\"points\":%d,\"exclusions\":%d,\"name\":%d}",
                MAX_ZONES, POLYGON_MAX_POINTS, ZONE_MAX_EXCLUSIONS, OPTION_NAME_SIZE - 1);
    text_add(text, ",\"zones\":[");
    for (int i = 0; i < schema->zone_count; i++) {
        add_zone(text, &schema->zones[i]);
    }
    text_add(text, "],\"values\":[");
    for (int i = 0; i < schema->value_count; i++) {
        add_value(text, &schema->values[i]);
    }
    text_add(text, "],\"states\":[");
    for (int i = 0; i < schema->state_count; i++) {
        separate(text);
        text_add(text, "{");
        add_string(text, "name", schema->states[i].name);
        add_number(text, "fault", schema->states[i].fault);
        text_add(text, "}");
    }
    text_add(text, "]}");
}

// Each row is its time, then the zone's values.
static void add_history(struct text *text, const struct latest *latest, int zone, uint64_t since)
{
    const struct schema *schema = latest->context->schema;
    const uint64_t oldest =
        latest->history_rows - MIN(latest->history_rows, LATEST_HISTORY_SECONDS);
    add_number(text, "rows", latest->history_rows);
    text_add(text, ",\"history\":[");
    for (uint64_t n = MAX(since, oldest); n < latest->history_rows; n++) {
        const size_t row = n % LATEST_HISTORY_SECONDS;
        separate(text);
        text_add(text, "[");
        add_item(text, latest->history_times[row]);
        for (int i = 0; i < schema->value_count; i++) {
            if (schema->values[i].zone == zone) {
                add_item(text, latest->history[row * schema->value_count + i]);
            }
        }
        text_add(text, "]");
    }
    text_add(text, "]");
}

void page_data_update(struct text *text, const struct latest *latest, double id, int zone,
                      uint64_t since)
{
    const struct schema *schema = latest->context->schema;
    const struct telemetry *telemetry = latest->context->telemetry;
    text_add(text, "{");
    add_number(text, "id", id);
    add_number(text, "now", clock_monotonic());
    add_number(text, "online", latest->camera_online);
    add_number(text, "width", latest->width);
    add_number(text, "height", latest->height);
    add_string(text, "format", latest->format);
    add_string(text, "device", latest->device);
    add_number(text, "frames", telemetry->frames);
    add_number(text, "dropped", telemetry->dropped);
    add_number(text, "seconds", telemetry->frame_nanoseconds / 1e9);
    text_add(text, ",\"states\":[");
    for (int i = 0; i < schema->state_count; i++) {
        const enum state state = latest_state(latest, i);
        add_item(text, state == STATE_UNKNOWN ? NAN : (double)state);
    }
    text_add(text, "],\"values\":[");
    for (int i = 0; i < schema->value_count; i++) {
        if (schema->values[i].zone == zone) {
            add_item(text, latest_value(latest, i));
        }
    }
    text_add(text, "]");
    add_history(text, latest, zone, since);
    text_add(text, "}");
}
