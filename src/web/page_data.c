#include "web/page_data.h"

#include "base/option.h"
#include "report/facts.h"

static json_t *polygon_json(const struct polygon *polygon)
{
    json_t *points = json_array();
    for (int i = 0; i < polygon->count; i++) {
        const double *point = polygon->items[i].items;
        json_array_append_new(points, json_pack("[ff]", point[0], point[1]));
    }
    return points;
}

static json_t *zone_json(const struct schema_zone *zone)
{
    json_t *exclude = json_array();
    for (int i = 0; i < zone->shape->exclude.count; i++) {
        json_array_append_new(exclude, polygon_json(&zone->shape->exclude.items[i]));
    }
    return json_pack("{so so so}", "name", json_from_text(zone->name), "polygon",
                     polygon_json(&zone->shape->polygon), "exclude", exclude);
}

static json_t *value_json(const struct schema_value *value)
{
    const struct field *field = value->field;
    json_t *labels = field->labels ? json_array() : NULL;
    for (int i = 0; labels && field->labels[i]; i++) {
        json_array_append_new(labels, json_from_text(field->labels[i]));
    }
    return json_pack("{ss ss ss ss si so sb sb so* ss*}", "path", value->path, "metric",
                     value->metric, "label", field->title, "unit", field->unit ? field->unit : "",
                     "zone", value->zone, "element",
                     json_from_number(field->list ? value->element : NAN), "whole", field->whole,
                     "headline", field->headline || labels, "labels", labels, "subject",
                     field->subject && !labels ? schema_subject(value) : NULL);
}

json_t *page_data_schema(const struct sink_context *context)
{
    const struct schema *schema = context->schema;
    json_t *zones = json_array(), *values = json_array(), *states = json_array();
    for (int i = 0; i < schema->zone_count; i++) {
        json_array_append_new(zones, zone_json(&schema->zones[i]));
    }
    for (int i = 0; i < schema->value_count; i++) {
        const struct field *field = schema->values[i].field;
        if (field_is_state(field)) {
            json_array_append_new(states,
                                  json_pack("{ss sb}", "name", field->name, "fault", field->fault));
        } else {
            json_array_append_new(values, value_json(&schema->values[i]));
        }
    }
    json_t *limits = json_pack("{si si si si}", "zones", MAX_ZONES, "points", POLYGON_MAX_POINTS,
                               "exclusions", ZONE_MAX_EXCLUSIONS, "name", OPTION_NAME_SIZE - 1);
    return json_pack("{so si so so so so}", "name", json_from_text(context->name), "history",
                     LATEST_HISTORY_SECONDS, "limits", limits, "zones", zones, "values", values,
                     "states", states);
}

static bool is_charted(const struct schema_value *value, int zone)
{
    return value->zone == zone && !field_is_state(value->field);
}

// Each row is its time, then the zone's values.
static json_t *history_json(const struct latest *latest, int zone, uint64_t since)
{
    const struct schema *schema = latest->context->schema;
    const uint64_t oldest =
        latest->history_rows - MIN(latest->history_rows, LATEST_HISTORY_SECONDS);
    json_t *rows = json_array();
    for (uint64_t n = MAX(since, oldest); n < latest->history_rows; n++) {
        const size_t place = n % LATEST_HISTORY_SECONDS;
        const float *numbers = latest->history + place * schema->value_count;
        json_t *row = json_pack("[f]", latest->history_times[place]);
        for (int i = 0; i < schema->value_count; i++) {
            if (is_charted(&schema->values[i], zone)) {
                json_array_append_new(row, json_from_number(numbers[i]));
            }
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *page_data_update(const struct latest *latest, int zone, uint64_t since)
{
    const struct schema *schema = latest->context->schema;
    json_t *states = json_array(), *values = json_array();
    for (int i = 0; i < schema->value_count; i++) {
        const bool state = field_is_state(schema->values[i].field);
        if (state || is_charted(&schema->values[i], zone)) {
            json_array_append_new(state ? states : values,
                                  json_from_number(latest_value(latest, i)));
        }
    }
    json_t *update = json_pack("{sb so so sI so}", "online", (int)latest->camera_online, "states",
                               states, "values", values, "rows", (json_int_t)latest->history_rows,
                               "history", history_json(latest, zone, since));
    json_object_update_new(update, facts_of_frames(latest->context->telemetry));
    json_object_update_new(update, facts_of_camera(&latest->camera));
    // The source's name may tell more than a viewer needs to know.
    json_object_del(update, "source");
    return update;
}
