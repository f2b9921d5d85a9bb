// Derives the report's schema from the settings and the metrics' field tables.
#include "base/text.h"
#include "pipeline/settings.h"

static void write_path(struct schema_value *value, const struct schema *schema)
{
    struct text path = text_over(value->path, sizeof value->path);
    if (value->zone != WHOLE_FRAME) {
        text_printf(&path, "zones.%s.", schema->zones[value->zone].name);
    }
    text_printf(&path, "%s.%s", value->metric, value->field->name);
    if (value->field->list) {
        text_printf(&path, ".%d", value->element);
    }
}

static void add_metric(struct schema *schema, const struct metric *metric, int count, int zone)
{
    for (int i = 0; i < count; i++) {
        const int field = MIN(i, metric->field_count - 1);
        struct schema_value *value = &schema->values[schema->value_count++];
        *value = (struct schema_value){.zone = zone,
                                       .metric = metric->name,
                                       .field = &metric->fields[field],
                                       .element = i - field};
        write_path(value, schema);
    }
}

bool pipeline_describe(const struct pipeline_settings *settings, struct arena *arena,
                       struct schema *schema, struct error *error)
{
    const struct metric_settings *metrics = &settings->metrics;
    size_t most_in_region = 0;
    for (int m = 0; m < METRIC_COUNT; m++) {
        most_in_region += metric_value_count(metrics, m);
    }
    *schema = (struct schema){.zone_count = settings->zones.count};
    schema->values =
        arena_alloc(arena, (1 + schema->zone_count) * most_in_region * sizeof *schema->values);
    if (!schema->values) {
        return error_set(error, EX_OSERR, "out of memory");
    }
    for (int z = 0; z < schema->zone_count; z++) {
        const struct zone_settings *zone = &settings->zones.items[z];
        schema->zones[z] = (struct schema_zone){zone->name, &zone->shape};
    }
    for (int zone = WHOLE_FRAME; zone < schema->zone_count; zone++) {
        for (int m = 0; m < METRIC_COUNT; m++) {
            if (metric_settings_at(metrics, m)->enabled &&
                (zone == WHOLE_FRAME || !metric_table[m]->judges_camera)) {
                add_metric(schema, metric_table[m], metric_value_count(metrics, m), zone);
            }
        }
    }
    return true;
}
