#include "mqtt/discovery.h"

#include "base/hash.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { KEY_SIZE = SCHEMA_PATH_SIZE + 32 }; // a path, with a prefix and a hash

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

// What a camera is used for, which decides how prominent its raw measurements are in Home
// Assistant.
struct camera_use {
    bool has_answers;          // it has lines, classes, rules or the like
    bool watches_measurements; // some rule compares a raw measurement
};

static struct camera_use find_use(const struct schema *schema)
{
    struct camera_use use = {0};
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (schema_is_answer(value)) {
            use.has_answers = true;
        } else if (is_watched(schema, value)) {
            use.watches_measurements = true;
        }
    }
    return use;
}

// Whether a value counts the zones of a class, for a classifier that has only one zone. That
// zone's class says the same.
static bool counts_a_single_zone(const struct schema *schema, const struct schema_value *value)
{
    if (!value->field->undecided) {
        return false;
    }
    // Finds the classifier's zones by comparing pointers: the name of its first count and the first
    // label of each of its zones are the same string.
    const int first =
        schema_index(schema, value->field->original, WHOLE_FRAME, schema_subject(value));
    int zones = 0;
    for (int i = 0; i < schema->value_count; i++) {
        const char *const *labels = schema->values[i].field->labels;
        if (labels && labels[0] == schema->values[first].field->name) {
            zones++;
        }
    }
    return zones == 1;
}

// Such a value is always zero.
static bool is_ignored_motion(const struct schema *schema, const struct schema_value *value)
{
    return value->zone != WHOLE_FRAME && schema->zones[value->zone].ignores_motion &&
           strcmp(value->metric, "motion") == 0;
}

// Each enabled sensor costs rows in Home Assistant's database, and zones multiply them.
static bool is_likely_wanted(const struct mqtt_settings *settings, const struct schema *schema,
                             const struct schema_value *value, struct camera_use use)
{
    if (settings->values.count >= 0 || is_watched(schema, value)) {
        return true;
    }
    if (schema_is_answer(value)) {
        return !counts_a_single_zone(schema, value) && !value->field->redundant &&
               !is_ignored_motion(schema, value);
    }
    if (use.has_answers && !use.watches_measurements) {
        return false;
    }
    const struct field *field = value->field;
    if (value->zone == WHOLE_FRAME) {
        return field->headline && !field->redundant;
    }
    return field->sums_up;
}

// Such as "bay: Edge density".
static json_t *sensor_name(const struct schema *schema, const struct schema_value *value)
{
    const struct field *field = value->field;
    char buffer[OPTION_TEXT_SIZE];
    struct text name = text_over(buffer, sizeof buffer);
    if (field->subject) {
        text_printf(&name, "%s: ", schema_subject(value));
    } else if (value->zone != WHOLE_FRAME) {
        text_printf(&name, "%s: ", schema->zones[value->zone].name);
    }
    text_add(&name, field->title);
    if (field->list) {
        text_printf(&name, " %d", value->element + 1);
    }
    return json_string(buffer);
}

static json_t *sensor(const struct schema *schema, const struct schema_value *value,
                      const struct topics *topics)
{
    const struct field *field = value->field;
    const bool total = field->kind == VALUE_COUNTER;
    json_t *template = json_sprintf("{{ value_json.get('%s') }}", value->path);
    return json_pack("{ss so ss so ss* ss* ss si}", "p", "sensor", "name",
                     sensor_name(schema, value), "state_topic", topics->values, "value_template",
                     template, "unit_of_measurement", field->unit, "device_class",
                     field->device_class, "state_class",
                     total || field->meter ? "total_increasing" : "measurement",
                     "suggested_display_precision", field->whole || total ? 0 : 3);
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
    // A rule has no device class. Only its author knows what it means, and can choose one in Home
    // Assistant.
    return json_pack("{ss ss ss ss*}", "p", "binary_sensor", "name", name, "state_topic",
                     topics_label(topics, state, topic), "device_class", state->device_class);
}

// Names in the configuration have only characters that Home Assistant allows in a key, so only the
// path's dots need replacing.
static void make_plain_key(const struct schema_value *value, char key[KEY_SIZE])
{
    if (field_is_state(value->field)) {
        snprintf(key, KEY_SIZE, "state_%s", value->field->name);
    } else {
        snprintf(key, KEY_SIZE, "%s", value->path);
    }
    replace_all(key, '.', '_');
}

// An object with the number of values that have each plain key.
static json_t *count_plain_keys(const struct schema *schema)
{
    json_t *counts = json_object();
    for (int i = 0; i < schema->value_count; i++) {
        if (!schema->values[i].omitted) {
            char key[KEY_SIZE];
            make_plain_key(&schema->values[i], key);
            const json_int_t count = json_integer_value(json_object_get(counts, key));
            json_object_set_new(counts, key, json_integer(count + 1));
        }
    }
    return counts;
}

// Two paths, such as "bay.left_free" and "bay_left.free", can have the same plain key. Then both
// get a hash of their path appended, so that an existing entity never switches to another value.
static void make_key(const struct schema_value *value, const json_t *counts, char key[KEY_SIZE])
{
    make_plain_key(value, key);
    if (json_integer_value(json_object_get(counts, key)) > 1) {
        const size_t length = strlen(key);
        const uint64_t hash = hash_bytes(HASH_START, value->path, strlen(value->path));
        snprintf(key + length, KEY_SIZE - length, "_%016" PRIx64, hash);
    }
}

static json_t *value_entity(const struct mqtt_settings *settings, const struct schema *schema,
                            const struct schema_value *value, const struct topics *topics,
                            struct camera_use use)
{
    json_t *entity;
    if (field_is_state(value->field)) {
        entity = binary_sensor(value->field, topics);
    } else if (value->field->labels) {
        entity = class_sensor(value->field, topics);
    } else {
        entity = sensor(schema, value, topics);
    }
    if (!value->field->labels && !is_likely_wanted(settings, schema, value, use)) {
        json_object_set_new(entity, "enabled_by_default", json_false());
    }
    if (use.has_answers && !schema_is_answer(value)) {
        json_object_set_new(entity, "entity_category", json_string("diagnostic"));
    }
    return entity;
}

static void add_values(json_t *entities, const struct mqtt_settings *settings,
                       const struct schema *schema, const struct topics *topics)
{
    const struct camera_use use = find_use(schema);
    json_t *counts = count_plain_keys(schema);
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (!value->omitted) {
            char key[KEY_SIZE];
            make_key(value, counts, key);
            json_object_set_new(entities, key, value_entity(settings, schema, value, topics, use));
        }
    }
    json_decref(counts);
}

// A state's topic shows only its current value. This event entity fires for every state that turns
// on, even if it has turned off again by the time of delivery, and even if the camera is offline.
static void add_alarm(json_t *entities, const struct schema *schema, const struct topics *topics)
{
    // A `repeat` is dropped unless it is newer than the entity's last alarm, which Home Assistant
    // keeps through a restart. See missed_alarms.h.
    static const char template[] =
        "{% set last = (this.attributes.get('time', 0), this.attributes.get('seq', 0)) %}"
        "{% set is_old = 'repeat' in value_json and (value_json.time, value_json.seq) <= last %}"
        "{{ (dict(value_json, event_type=value_json.state) if not is_old else {}) | tojson }}";
    json_t *types = json_array();
    for (int i = 0; i < schema->value_count; i++) {
        if (field_is_state(schema->values[i].field)) {
            json_array_append_new(types, json_string(schema->values[i].field->name));
        }
    }
    if (json_array_size(types) > 0) {
        json_object_set_new(entities, "alarm",
                            json_pack("{ss ss ss ss sO s[{ss}]}", "p", "event", "name", "Alarm",
                                      "state_topic", topics->alarm, "value_template", template,
                                      "event_types", types, "availability", "topic",
                                      topics->status));
    }
    json_decref(types);
}

// It must be available while the camera is not, or it could never be turned off.
static json_t *pause_switch(const struct topics *topics)
{
    return json_pack("{ss ss ss ss ss ss s[{ss}]}", "p", "switch", "name", "Pause", "command_topic",
                     topics->pause_command, "state_topic", topics->camera, "value_template",
                     "{{ 'ON' if value == 'paused' else 'OFF' }}", "icon", "mdi:cctv-off",
                     "availability", "topic", topics->status);
}

static void add_controls(json_t *entities, const struct mqtt_settings *settings,
                         const struct topics *topics)
{
    if (settings->commands) {
        json_object_set_new(entities, "pause", pause_switch(topics));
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
    // Like the alarm that it belongs to, a picture may be delivered after the camera has gone
    // offline, so it depends only on the daemon's status.
    if (settings->snapshots) {
        json_object_set_new(entities, "snapshot",
                            json_pack("{ss ss ss ss s[{ss}]}", "p", "image", "name", "Snapshot",
                                      "image_topic", topics->snapshot, "content_type", "image/jpeg",
                                      "availability", "topic", topics->status));
    }
}

json_t *discovery_describe(const struct mqtt_settings *settings,
                           const struct service_context *context, const struct topics *topics)
{
    json_t *entities = json_object();
    add_values(entities, settings, context->schema, topics);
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
        json_pack("[{ss} {ss ss}]", "topic", topics->status, "topic", topics->camera,
                  "value_template", "{{ 'offline' if value == 'paused' else value }}");
    return json_pack("{so so ss so so}", "dev", device, "o", origin, "availability_mode", "all",
                     "availability", availability, "cmps", entities);
}
