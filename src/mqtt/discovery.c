#include "mqtt/discovery.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

static void replace_all(char *string, char from, char to)
{
    for (char *c = strchr(string, from); c; c = strchr(c, from)) {
        *c = to;
    }
}

static bool is_watched(const struct schema *schema, const struct schema_value *value)
{
    for (int i = 0; i < schema->value_count; i++) {
        const char *watched = schema->values[i].field->watched;
        if (watched && strcmp(watched, value->path) == 0) {
            return true;
        }
    }
    return false;
}

// Each enabled sensor costs rows in Home Assistant's database, and zones multiply them.
static bool is_likely_wanted(const struct mqtt_settings *settings, const struct schema *schema,
                             const struct schema_value *value)
{
    if (settings->values.count >= 0 || value->field->kind == VALUE_COUNTER ||
        is_watched(schema, value)) {
        return true;
    }
    const struct field *field = value->field;
    return value->zone == WHOLE_FRAME ? field->headline && !field->redundant : field->sums_up;
}

static json_t *sensor(const struct mqtt_settings *settings, const struct schema *schema,
                      const struct schema_value *value, const struct topics *topics)
{
    const struct field *field = value->field;
    char buffer[OPTION_TEXT_SIZE];
    struct text name = text_over(buffer, sizeof buffer);
    if (value->zone != WHOLE_FRAME || field->subject) {
        text_printf(&name, "%s: ",
                    field->subject ? schema_subject(value) : schema->zones[value->zone].name);
    }
    text_add(&name, field->title);
    if (field->list) {
        text_printf(&name, " %d", value->element + 1);
    }
    const bool total = field->kind == VALUE_COUNTER;
    return json_pack(
        "{ss ss ss so ss* ss* ss si so*}", "p", "sensor", "name", buffer, "state_topic",
        topics->values, "value_template", json_sprintf("{{ value_json.get('%s') }}", value->path),
        "unit_of_measurement", field->unit, "device_class",
        field->unit && strcmp(field->unit, "s") == 0 ? "duration" : NULL, "state_class",
        total ? "total_increasing" : "measurement", "suggested_display_precision",
        field->whole || total ? 0 : 3, "enabled_by_default",
        is_likely_wanted(settings, schema, value) ? NULL : json_false());
}

static json_t *class_sensor(const struct field *field, const struct topics *topics)
{
    char topic[TOPIC_SIZE];
    json_t *options = json_array();
    for (int i = 0; field->labels[i]; i++) {
        json_array_append_new(options, json_from_text(field->labels[i]));
    }
    return json_pack("{ss ss ss ss so}", "p", "sensor", "name", field->name, "state_topic",
                     topics_label(topics, field, topic), "device_class", "enum", "options",
                     options);
}

static json_t *binary_sensor(const struct field *state, const struct topics *topics)
{
    char name[OPTION_NAME_SIZE], topic[TOPIC_SIZE];
    snprintf(name, sizeof name, "%s", state->name);
    replace_all(name, '_', ' ');
    name[0] = (char)toupper((unsigned char)name[0]);
    // What a rule means is known only to its author, who can choose a class in Home Assistant.
    const bool tampering = strcmp(state->name, "covered") == 0 || strcmp(state->name, "moved") == 0;
    const char *other = strcmp(state->name, "motion") == 0 && !state->watched ? "motion" : NULL;
    const char *class = !state->fault ? other : tampering ? "tamper" : "problem";
    return json_pack("{ss ss ss ss*}", "p", "binary_sensor", "name", name, "state_topic",
                     topics_label(topics, state, topic), "device_class", class);
}

// The configuration allows in a name only what Home Assistant allows in a key.
static void add_value(json_t *entities, const struct mqtt_settings *settings,
                      const struct schema *schema, const struct schema_value *value,
                      const struct topics *topics)
{
    const bool state = field_is_state(value->field);
    char key[SCHEMA_PATH_SIZE + 8];
    snprintf(key, sizeof key, state ? "state_%s" : "%s", state ? value->field->name : value->path);
    replace_all(key, '.', '_');
    json_object_set_new(entities, key,
                        state                  ? binary_sensor(value->field, topics)
                        : value->field->labels ? class_sensor(value->field, topics)
                                               : sensor(settings, schema, value, topics));
}

// A state's topic has only the present. This fires for each state that turns on, even if that is
// over by the time that it is delivered, and whether or not the camera is still there.
static void add_alarm(json_t *entities, const struct schema *schema, const struct topics *topics)
{
    static const char template[] =
        "{{ (dict(value_json, event_type=value_json.state) if value_json.get('value') == 1 "
        "else {}) | tojson }}";
    json_t *types = json_array();
    for (int i = 0; i < schema->value_count; i++) {
        if (field_is_state(schema->values[i].field)) {
            json_array_append_new(types, json_string(schema->values[i].field->name));
        }
    }
    if (json_array_size(types) > 0) {
        json_object_set_new(entities, "alarm",
                            json_pack("{ss ss ss ss sO s[{ss}]}", "p", "event", "name", "Alarm",
                                      "state_topic", topics->event, "value_template", template,
                                      "event_types", types, "availability", "topic",
                                      topics->status));
    }
    json_decref(types);
}

static void add_controls(json_t *entities, const struct mqtt_settings *settings,
                         const struct topics *topics)
{
    if (settings->commands) {
        json_object_set_new(entities, "relearn",
                            json_pack("{ss ss ss ss}", "p", "button", "name", "Relearn scene",
                                      "command_topic", topics->relearn_command, "entity_category",
                                      "config"));
    }
    if (settings->commands && settings->snapshots) {
        json_object_set_new(entities, "take_snapshot",
                            json_pack("{ss ss ss ss}", "p", "button", "name", "Take snapshot",
                                      "command_topic", topics->snapshot_command, "icon",
                                      "mdi:camera"));
    }
    if (settings->snapshots) {
        json_object_set_new(entities, "snapshot",
                            json_pack("{ss ss ss ss}", "p", "image", "name", "Snapshot",
                                      "image_topic", topics->snapshot, "content_type",
                                      "image/jpeg"));
    }
}

json_t *discovery_describe(const struct mqtt_settings *settings, const struct sink_context *context,
                           const struct topics *topics)
{
    json_t *entities = json_object();
    for (int i = 0; i < context->schema->value_count; i++) {
        if (!context->schema->values[i].omitted) {
            add_value(entities, settings, context->schema, &context->schema->values[i], topics);
        }
    }
    add_alarm(entities, context->schema, topics);
    add_controls(entities, settings, topics);
    const char *key;
    json_t *entity;
    json_object_foreach (entities, key, entity) {
        // No id holds a dot, so two cameras cannot make the same string.
        json_object_set_new(entity, "unique_id", json_sprintf("%s.%s", topics->device_id, key));
    }
    json_t *device = json_pack("{s[s] ss ss ss}", "ids", topics->device_id, "name", context->name,
                               "model", "camstat", "sw_version", CAMSTAT_VERSION);
    json_t *origin = json_pack("{ss ss}", "name", "camstat", "sw_version", CAMSTAT_VERSION);
    json_t *availability =
        json_pack("[{ss} {ss}]", "topic", topics->status, "topic", topics->camera);
    return json_pack("{so so ss so so}", "dev", device, "o", origin, "availability_mode", "all",
                     "availability", availability, "cmps", entities);
}
