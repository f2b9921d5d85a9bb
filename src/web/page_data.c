#include "web/page_data.h"

#include "base/clock.h"
#include "base/notice.h"
#include "report/facts.h"

#include <time.h>

// Answers and faults are in every update, whichever zone is charted.
static bool is_always_sent(const struct schema_value *value)
{
    return schema_is_answer(value) || value->field->fault;
}

// NULL unless the field is a label.
static json_t *labels_json(const struct field *field)
{
    if (!field->labels) {
        return NULL;
    }
    json_t *labels = json_array();
    for (int i = 0; field->labels[i]; i++) {
        json_array_append_new(labels, json_from_text(field->labels[i]));
    }
    return labels;
}

static json_t *value_json(const struct schema_value *value)
{
    const struct field *field = value->field;
    json_t *json = json_pack(
        "{ss ss ss ss ss si so so*}", "path", value->path, "metric", value->metric, "name",
        field->name, "label", field->title ? field->title : field->name, "unit",
        field->unit ? field->unit : "", "zone", value->zone, "element",
        json_from_number(field->list ? value->element : NAN), "labels", labels_json(field));
    if (field->device_class) {
        json_object_set_new(json, "device_class", json_string(field->device_class));
    }
    if (field->mover_kind) {
        json_object_set_new(json, "kind", json_string(field->mover_kind));
    }
    const struct {
        const char *key;
        bool is_set;
    } flags[] = {
        {"whole", field->whole},
        {"headline", field->headline},
        {"fault", field->fault},
        {"answer", schema_is_answer(value)},
        {"state", field_is_state(field)},
        {"counter", field->kind == VALUE_COUNTER},
        {"meter", field->meter},
        {"in_series", field->name_key != NULL}, // such as a line's `in`, beside its `out`
        {"raises_events", field->event != NULL},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i].is_set) {
            json_object_set_new(json, flags[i].key, json_true());
        }
    }
    return json;
}

json_t *page_data_schema(const struct service_context *context, bool editable)
{
    json_t *values = json_array();
    for (int i = 0; i < context->schema->value_count; i++) {
        json_array_append_new(values, value_json(&context->schema->values[i]));
    }
    return json_pack("{so sb si so? so}", "name", json_from_text(context->name), "editable",
                     editable, "history", LATEST_HISTORY_SECONDS, "setup",
                     json_deep_copy(context->setup), "values", values);
}

static bool is_charted(const struct schema_value *value, int zone)
{
    return value->zone == zone && !value->field->labels;
}

// Each row is its time, then the zone's numbers.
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

// By path.
static json_t *reasons_json(const struct latest *latest)
{
    const struct schema *schema = latest->context->schema;
    json_t *reasons = json_object();
    for (int i = 0; i < schema->value_count; i++) {
        const char *reason = latest_reason(latest, i);
        if (reason) {
            json_object_set_new(reasons, schema->values[i].path, json_string(reason));
        }
    }
    return reasons;
}

static json_t *broker_json(const struct service_context *context)
{
    if (!context->has_broker) {
        return json_null();
    }
    const struct telemetry *telemetry = context->telemetry;
    return json_pack("{sb sI sI}", "connected", (int)telemetry->broker_connected, "waiting",
                     (json_int_t)telemetry->outbox_depth, "lost",
                     (json_int_t)telemetry->outbox_dropped);
}

// The page shows the camera's own time of day, as the history has it.
static json_t *time_json(void)
{
    const time_t now = (time_t)clock_unix();
    struct tm local = {0};
    localtime_r(&now, &local);
    return json_pack("{sI sI}", "time", (json_int_t)now, "utc_offset", (json_int_t)local.tm_gmtoff);
}

json_t *page_data_update(const struct latest *latest, int zone, uint64_t since)
{
    const struct schema *schema = latest->context->schema;
    json_t *answers = json_array(), *values = json_array();
    for (int i = 0; i < schema->value_count; i++) {
        if (is_always_sent(&schema->values[i])) {
            json_array_append_new(answers, json_from_number(latest_value(latest, i)));
        }
        if (is_charted(&schema->values[i], zone)) {
            json_array_append_new(values, json_from_number(latest_value(latest, i)));
        }
    }
    json_t *update = json_pack("{sb so so sI so}", "online", (int)latest->camera_online, "answers",
                               answers, "values", values, "rows", (json_int_t)latest->history_rows,
                               "history", history_json(latest, zone, since));
    json_object_update_new(update, facts_of_frames(latest->context->telemetry));
    json_object_update_new(update, facts_of_camera(&latest->camera));
    json_object_update_new(update, time_json());
    json_object_set_new(update, "reasons", reasons_json(latest));
    json_object_set_new(update, "broker", broker_json(latest->context));
    json_object_set_new(update, "paused", json_boolean(latest->context->telemetry->paused));
    json_object_set_new(
        update, "actions",
        action_counts_describe(latest->context->actions, latest->context->action_count));
    json_object_set_new(update, "notices", notice_list());
    // The source's name may tell more than a viewer needs to know.
    json_object_del(update, "source");
    return update;
}
