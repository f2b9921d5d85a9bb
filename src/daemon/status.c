#include "daemon/status.h"

#include "base/notice.h"
#include "report/facts.h"

#include <unistd.h>

static void add_values(json_t *status, const struct output_setup *setup)
{
    json_t *states = json_object(), *classes = json_object(), *totals = json_object(),
           *values = json_object();
    const struct schema *schema = setup->context.schema;
    for (int i = 0; i < schema->value_count; i++) {
        const struct schema_value *value = &schema->values[i];
        if (field_is_state(value->field)) {
            json_object_set_new(states, value->field->name, json_from_number(setup->values[i]));
        } else if (value->field->labels) {
            const char *label = field_label(value->field, setup->values[i]);
            json_object_set_new(classes, value->field->name,
                                label ? json_from_text(label) : json_null());
        } else if (value->field->kind == VALUE_COUNTER) {
            json_object_set_new(totals, value->path, json_from_number(setup->values[i]));
        } else if (value->field->headline) {
            json_object_set_new(values, value->path, json_from_number(setup->values[i]));
        }
    }
    json_object_set_new(status, "states", states);
    json_object_set_new(status, "classes", classes);
    json_object_set_new(status, "totals", totals);
    json_object_set_new(status, "values", values);
}

static json_t *describe_reasons(const struct output_setup *setup)
{
    json_t *reasons = json_object();
    const struct schema *schema = setup->context.schema;
    for (int i = 0; i < schema->value_count; i++) {
        if (setup->reasons[i]) {
            json_object_set_new(reasons, schema->values[i].path, json_string(setup->reasons[i]));
        }
    }
    return reasons;
}

static json_t *describe(struct outputs *outputs)
{
    const struct output_setup *setup = outputs->setup;
    ledger_publish_totals(setup->ledger, setup->values);
    const struct config *config = setup->config;
    const struct mqtt_settings *mqtt = &config->mqtt;
    const struct telemetry *telemetry = setup->context.telemetry;
    json_t *camera =
        json_pack("{sb sb}", "online", outputs->online, "paused", (int)telemetry->paused);
    json_object_update_new(camera, facts_of_camera(&setup->camera));
    json_t *broker = json_pack("{sb sb so si}", "enabled", mqtt->enabled, "connected",
                               (int)telemetry->broker_connected, "host", json_from_text(mqtt->host),
                               "port", mqtt->port);
    json_t *outbox = json_pack("{sI sI}", "waiting", (json_int_t)telemetry->outbox_depth, "dropped",
                               (json_int_t)telemetry->outbox_dropped);
    json_t *status =
        json_pack("{ss ss si so so so}", "name", config->name, "version", CAMSTAT_VERSION, "pid",
                  (int)getpid(), "camera", camera, "broker", broker, "outbox", outbox);
    json_object_update_new(status, facts_of_frames(telemetry));
    add_values(status, setup);
    json_object_set_new(status, "reasons", describe_reasons(setup));
    json_object_set_new(
        status, "actions",
        action_counts_describe(setup->context.actions, setup->context.action_count));
    json_object_set_new(status, "notices", notice_list());
    json_t *summary = json_loads(setup->summary.data, 0, NULL);
    json_object_set_new(status, "summary", summary ? summary : json_null());
    return status;
}

json_t *status_describe(struct daemon_context *context, const struct instance *running,
                        json_t *request)
{
    (void)running;
    (void)request;
    pthread_mutex_lock(&context->lock);
    json_t *status = describe(&context->outputs);
    pthread_mutex_unlock(&context->lock);
    return status;
}
