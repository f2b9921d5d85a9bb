#include "daemon/status.h"

#include "base/notice.h"
#include "report/facts.h"

#include <unistd.h>

static void add_values(json_t *status, const struct sinks *sinks)
{
    json_t *states = json_object(), *classes = json_object(), *totals = json_object(),
           *values = json_object();
    const struct schema *schema = sinks->context.schema;
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (field_is_state(value->field)) {
            json_object_set_new(states, value->field->name, json_from_number(sinks->values[i]));
        } else if (value->field->labels) {
            const char *label = field_label(value->field, sinks->values[i]);
            json_object_set_new(classes, value->field->name,
                                label ? json_from_text(label) : json_null());
        } else if (value->field->kind == VALUE_COUNTER) {
            json_object_set_new(totals, value->path, json_from_number(sinks->values[i]));
        } else if (value->field->headline) {
            json_object_set_new(values, value->path, json_from_number(sinks->values[i]));
        }
    }
    json_object_set_new(status, "states", states);
    json_object_set_new(status, "classes", classes);
    json_object_set_new(status, "totals", totals);
    json_object_set_new(status, "values", values);
}

json_t *status_describe(const struct sinks *sinks)
{
    const struct config *config = sinks->config;
    const struct mqtt_settings *mqtt = &config->sinks.mqtt;
    const struct telemetry *telemetry = sinks->context.telemetry;
    json_t *camera = json_pack("{sb}", "online", sinks->online);
    json_object_update_new(camera, facts_of_camera(&sinks->camera));
    json_t *broker = json_pack("{sb sb so si}", "enabled", mqtt->enabled, "connected",
                               (int)telemetry->broker_connected, "host", json_from_text(mqtt->host),
                               "port", mqtt->port);
    json_t *outbox = json_pack("{sI sI}", "waiting", (json_int_t)telemetry->outbox_depth, "dropped",
                               (json_int_t)telemetry->outbox_dropped);
    json_t *status = json_pack("{ss ss ss si so so so}", "name", config->name, "alias",
                               config->alias, "version", CAMSTAT_VERSION, "pid", (int)getpid(),
                               "camera", camera, "broker", broker, "outbox", outbox);
    json_object_update_new(status, facts_of_frames(telemetry));
    add_values(status, sinks);
    json_object_set_new(status, "notices", notice_list());
    json_t *summary = json_loads(sinks->summary.data, 0, NULL);
    json_object_set_new(status, "summary", summary ? summary : json_null());
    return status;
}
