#include "mqtt/discovery.h"

#include "base/hash.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// Entities that are neither values nor states.
static const struct extra {
    const char *platform, *key, *name;
    bool needs_commands, needs_snapshots;
    const char *topic_key;
    size_t topic_offset;
    const char *members;
} extras[] = {
    {"button", "relearn", "Relearn scene", true, false, "command_topic",
     offsetof(struct topics, relearn_command), ",\"entity_category\":\"config\""},
    {"button", "take_snapshot", "Take snapshot", true, true, "command_topic",
     offsetof(struct topics, snapshot_command), ",\"icon\":\"mdi:camera\""},
    {"image", "snapshot", "Snapshot", false, true, "image_topic", offsetof(struct topics, snapshot),
     ",\"content_type\":\"image/jpeg\""},
};

void discovery_init(struct discovery *discovery, const struct mqtt_settings *settings,
                    const struct sink_context *context, const struct topics *topics)
{
    *discovery = (struct discovery){.settings = settings, .context = context, .topics = topics};
    struct text id = text_over(discovery->id, sizeof discovery->id);
    text_printf(&id, "camstat_%s", context->name);
    // A hash keeps apart the cameras of one name under different prefixes.
    if (strcmp(settings->prefix, "camstat") != 0) {
        text_printf(&id, "_%016" PRIx64,
                    hash_bytes(HASH_START, settings->prefix, strlen(settings->prefix)));
    }
    snprintf(discovery->topic, sizeof discovery->topic, "%s/device/%s/config",
             settings->discovery_prefix, discovery->id);
}

static void replace_all(char *string, char from, char to)
{
    for (char *c = strchr(string, from); c; c = strchr(c, from)) {
        *c = to;
    }
}

// The configuration allows in a name only what Home Assistant allows in a key.
static void make_key(struct discovery_entity *entity, const char *start, const char *path)
{
    snprintf(entity->key, sizeof entity->key, "%s%s", start, path);
    replace_all(entity->key, '.', '_');
}

static const struct extra *extra_at(const struct mqtt_settings *settings, int index)
{
    for (size_t i = 0; i < COUNT_OF(extras); i++) {
        const bool enabled = (settings->commands || !extras[i].needs_commands) &&
                             (settings->snapshots || !extras[i].needs_snapshots);
        if (enabled && index-- == 0) {
            return &extras[i];
        }
    }
    return NULL;
}

bool discovery_entity(const struct discovery *discovery, int index, struct discovery_entity *entity)
{
    const struct schema *schema = discovery->context->schema;
    const int state = index - schema->value_count;
    const struct extra *extra = extra_at(discovery->settings, state - schema->state_count);
    if (state < 0) {
        entity->platform = "sensor";
        make_key(entity, "", schema->values[index].path);
    } else if (state < schema->state_count) {
        entity->platform = "binary_sensor";
        make_key(entity, "state_", schema->states[state].name);
    } else if (extra) {
        entity->platform = extra->platform;
        make_key(entity, "", extra->key);
    }
    return state < schema->state_count || extra;
}

static void put_string(struct text *text, const char *key, const char *value)
{
    text_printf(text, ",\"%s\":", key);
    text_json_string(text, value);
}

// A summary replayed from before a zone or a metric existed gives None, which reads as unknown, and
// no error.
static void put_template(struct text *text, const struct schema *schema,
                         const struct schema_value *value)
{
    char buffer[1024];
    struct text jinja = text_over(buffer, sizeof buffer);
    text_add(&jinja, "{{ value_json.mean");
    if (value->zone != WHOLE_FRAME) {
        text_printf(&jinja, ".get('zones', {}).get('%s', {})", schema->zones[value->zone].name);
    }
    text_printf(&jinja, ".get('%s', {}).get('%s'", value->metric, value->field->name);
    if (value->field->list) {
        text_printf(&jinja, ", [])[%d] | default(None) }}", value->element);
    } else {
        text_add(&jinja, ") }}");
    }
    put_string(text, "value_template", buffer);
}

static void put_sensor(struct text *text, const struct discovery *discovery, int index)
{
    const struct schema *schema = discovery->context->schema;
    const struct schema_value *value = &schema->values[index];
    const struct field *field = value->field;

    char buffer[OPTION_TEXT_SIZE];
    struct text name = text_over(buffer, sizeof buffer);
    if (value->zone != WHOLE_FRAME) {
        text_printf(&name, "%s: ", schema->zones[value->zone].name);
    }
    text_add(&name, field->label);
    if (field->list) {
        text_printf(&name, " %d", value->element + 1);
    }
    put_string(text, "name", buffer);
    put_string(text, "state_topic", discovery->topics->summary);
    put_template(text, schema, value);
    if (field->unit) {
        put_string(text, "unit_of_measurement", field->unit);
    }
    text_printf(text, ",\"state_class\":\"measurement\",\"suggested_display_precision\":%d%s",
                field->whole ? 0 : 3, field->headline ? "" : ",\"enabled_by_default\":false");
}

static void put_binary_sensor(struct text *text, const struct discovery *discovery, int index)
{
    const struct schema_state *state = &discovery->context->schema->states[index];
    char name[OPTION_NAME_SIZE];
    snprintf(name, sizeof name, "%s", state->name);
    replace_all(name, '_', ' ');
    name[0] = (char)toupper((unsigned char)name[0]);
    put_string(text, "name", name);
    put_string(text, "state_topic", discovery->topics->states[index]);
    // What a rule means is known only to its author, who can choose a class in Home Assistant.
    if (state->fault) {
        const bool meddling =
            strcmp(state->name, "covered") == 0 || strcmp(state->name, "moved") == 0;
        put_string(text, "device_class", meddling ? "tamper" : "problem");
    }
}

static void put_members(struct text *text, const struct discovery *discovery, int index)
{
    const struct schema *schema = discovery->context->schema;
    const int state = index - schema->value_count;
    const struct extra *extra = extra_at(discovery->settings, state - schema->state_count);
    if (state < 0) {
        put_sensor(text, discovery, index);
    } else if (state < schema->state_count) {
        put_binary_sensor(text, discovery, state);
    } else if (extra) {
        put_string(text, "name", extra->name);
        put_string(text, extra->topic_key, (const char *)discovery->topics + extra->topic_offset);
        text_add(text, extra->members);
    }
}

static void open_component(struct text *text, bool first, const struct discovery_entity *entity)
{
    text_add(text, first ? "" : ",");
    text_json_string(text, entity->key);
    text_add(text, ":{\"p\":");
    text_json_string(text, entity->platform);
}

void discovery_write(struct text *text, const struct discovery *discovery,
                     const struct discovery_entity *removed, size_t removed_count)
{
    text_printf(text, "{\"dev\":{\"ids\":[\"%s\"]", discovery->id);
    put_string(text, "name", discovery->context->name);
    text_add(text, ",\"model\":\"camstat\",\"sw_version\":\"" CAMSTAT_VERSION "\"},"
                   "\"o\":{\"name\":\"camstat\",\"sw_version\":\"" CAMSTAT_VERSION "\"},"
                   "\"availability_mode\":\"all\",\"availability\":[{\"topic\":");
    text_json_string(text, discovery->topics->status);
    text_add(text, "},{\"topic\":");
    text_json_string(text, discovery->topics->camera);
    text_add(text, "}],\"cmps\":{");

    struct discovery_entity entity;
    int count = 0;
    for (; discovery_entity(discovery, count, &entity); count++) {
        open_component(text, count == 0, &entity);
        // No id holds a dot, so two cameras cannot make the same string.
        text_printf(text, ",\"unique_id\":\"%s.%s\"", discovery->id, entity.key);
        put_members(text, discovery, count);
        text_add(text, "}");
    }
    for (size_t i = 0; i < removed_count; i++) {
        open_component(text, count == 0 && i == 0, &removed[i]);
        text_add(text, "}");
    }
    text_add(text, "}}");
}
