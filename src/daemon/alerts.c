#include "daemon/alerts.h"

#include "actions/runner.h"
#include "render/picture_queue.h"

#include <stdlib.h>
#include <string.h>

// The recipients of an alert's picture are a bit set: one bit for each action, and this one for the
// broker.
static const uint32_t TO_BROKER = UINT32_C(1) << MAX_ACTIONS;

struct alerts {
    const struct config *config;
    struct outbox *outbox;
    struct mqtt_setup *mqtt;
    struct picture_queue *pictures; // NULL if nothing asks for any
    struct action_runner *runners[MAX_ACTIONS];
    struct action_counts *counts[MAX_ACTIONS];
    int runner_count;
    double last_labels[]; // for each of the schema's values, the last that was known
};

static void deliver_alert(struct alerts *alerts, const struct picture_order *order,
                          const uint8_t *jpeg, size_t size)
{
    if (order->recipients & TO_BROKER) {
        outbox_add_picture(alerts->outbox, OUTBOX_ALARM_PICTURE, order->seq, jpeg, size);
    }
    for (int i = 0; i < alerts->runner_count; i++) {
        if (order->recipients & UINT32_C(1) << i) {
            picture_shelf_put(action_runner_shelf(alerts->runners[i]), order->seq, jpeg, size);
        }
    }
}

static void deliver(void *context, const struct picture_order *order, const uint8_t *jpeg,
                    size_t size)
{
    struct alerts *alerts = context;
    switch (order->purpose) {
    case PICTURE_FOR_ALERT:
        deliver_alert(alerts, order, jpeg, size);
        break;
    case PICTURE_FOR_HISTORY:
        outbox_add_picture(alerts->outbox, OUTBOX_HISTORY_PICTURE, order->seq, jpeg, size);
        break;
    case PICTURE_FOR_SNAPSHOT:
        mqtt_snapshot(alerts->mqtt, jpeg, size);
        break;
    }
}

static struct action_runner *find_runner(const struct alerts *running, const char *name,
                                         struct error *error)
{
    for (int i = 0; running && i < running->runner_count; i++) {
        if (strcmp(running->counts[i]->name, name) == 0) {
            return action_runner_hold(running->runners[i]);
        }
    }
    return action_runner_open(name, error);
}

static bool open_parts(struct alerts *alerts, const struct alerts *running, struct error *error)
{
    const struct config *config = alerts->config;
    for (int i = 0; i < config->actions.count; i++) {
        alerts->runners[i] = find_runner(running, config->actions.items[i].name, error);
        if (!alerts->runners[i]) {
            return false;
        }
        alerts->counts[i] = action_runner_counts(alerts->runners[i]);
        alerts->runner_count++;
    }
    if (!config->camera.pipeline.keeps_frames) {
        return true;
    }
    alerts->pictures =
        picture_queue_open(&config->schema, (struct picture_sink){alerts, deliver}, error);
    return alerts->pictures != NULL;
}

struct alerts *alerts_open(const struct config *config, struct outbox *outbox,
                           const struct alerts *running, struct service_context *context,
                           struct error *error)
{
    struct alerts *alerts = calloc(1, sizeof *alerts + config->schema.value_count * sizeof(double));
    if (!alerts) {
        error_no_memory(error);
        return NULL;
    }
    alerts->config = config;
    alerts->outbox = outbox;
    if (!open_parts(alerts, running, error)) {
        alerts_close(alerts);
        return NULL;
    }
    context->actions = alerts->counts;
    context->action_count = alerts->runner_count;
    return alerts;
}

void alerts_commit(struct alerts *alerts, struct mqtt_setup *mqtt, const double *values)
{
    const struct config *config = alerts->config;
    alerts->mqtt = mqtt;
    memcpy(alerts->last_labels, values, config->schema.value_count * sizeof(double));
    for (int i = 0; i < alerts->runner_count; i++) {
        action_runner_configure(alerts->runners[i], &config->actions.items[i], config->name,
                                alerts->outbox);
    }
}

void alerts_flush(struct alerts *alerts)
{
    if (alerts->pictures) {
        picture_queue_flush(alerts->pictures);
    }
}

bool alerts_are_busy(const struct alerts *alerts)
{
    for (int i = 0; i < alerts->runner_count; i++) {
        if (alerts->counts[i]->waiting > 0) {
            return true;
        }
    }
    return false;
}

void alerts_close(struct alerts *alerts)
{
    if (!alerts) {
        return;
    }
    picture_queue_close(alerts->pictures);
    for (int i = 0; i < alerts->runner_count; i++) {
        action_runner_close(alerts->runners[i]);
    }
    free(alerts);
}

bool alerts_layout(struct alerts *alerts, const struct camera_info *info, size_t frame_bytes,
                   struct error *error)
{
    if (!alerts->pictures) {
        return true;
    }
    return picture_queue_plan(alerts->pictures, frame_bytes, info->width, info->height, error);
}

// Whether an event reports a real change in the scene, and so deserves pictures and actions. It
// does not if a value has only become unknown, has returned from unknown to what it was, or is a
// state that starts as off. An alarm always does. Also remembers the event's value.
static bool note_change(struct alerts *alerts, const struct event *event)
{
    if (event->index < 0) {
        return true;
    }
    if (isnan(event->value)) {
        return false;
    }
    const struct field *field = alerts->config->schema.values[event->index].field;
    const double last = alerts->last_labels[event->index];
    alerts->last_labels[event->index] = event->value;
    if (field_is_state(field)) {
        return event->alarm || last == STATE_ON;
    }
    return !field->labels || event->value != last;
}

// A bit for each action that runs when a value, if there is one, has become this number.
static uint32_t actions_on_value(const struct config *config, int index, double number)
{
    uint32_t actions = 0;
    for (int i = 0; index >= 0 && i < config->actions.count; i++) {
        if (action_is_triggered(&config->actions.items[i], &config->schema.values[index], number)) {
            actions |= UINT32_C(1) << i;
        }
    }
    return actions;
}

// The counter of its kind that a crossing has added to, or -1.
static int find_kind_counter(const struct schema *schema, const struct event *event)
{
    for (int i = 0; event->index >= 0 && i < event->type->field_count; i++) {
        if (strcmp(event->type->fields[i].name, "kind") == 0 && event->fields[i].name) {
            const struct schema_value *total = &schema->values[event->index];
            return schema_findf(schema, "%s.kinds.%s.%s", total->metric, event->fields[i].name,
                                total->field->name);
        }
    }
    return -1;
}

static uint32_t find_actions(const struct alerts *alerts, const struct event *event)
{
    const struct config *config = alerts->config;
    return actions_on_value(config, event->index, event->value) |
           actions_on_value(config, find_kind_counter(&config->schema, event), event->value);
}

static void order_alert_picture(struct alerts *alerts, struct picture_order order, bool is_alarm,
                                uint32_t actions, const struct message_stamp *stamp)
{
    order.purpose = PICTURE_FOR_ALERT;
    if (is_alarm && config_publishes_pictures(alerts->config)) {
        order.recipients |= TO_BROKER;
    }
    for (int i = 0; i < alerts->runner_count; i++) {
        if (alerts->config->actions.items[i].picture) {
            order.recipients |= actions & UINT32_C(1) << i;
        }
    }
    if (order.recipients == 0 || !picture_queue_order(alerts->pictures, &order)) {
        return;
    }
    if (order.recipients & TO_BROKER) {
        outbox_expect_picture(alerts->outbox, OUTBOX_ALARM_PICTURE, stamp);
    }
    for (int i = 0; i < alerts->runner_count; i++) {
        if (order.recipients & UINT32_C(1) << i) {
            picture_shelf_expect(action_runner_shelf(alerts->runners[i]), stamp->seq);
        }
    }
}

static void order_history_picture(struct alerts *alerts, struct picture_order order,
                                  const struct message_stamp *stamp)
{
    order.purpose = PICTURE_FOR_HISTORY;
    if (config_keeps_pictures(alerts->config) && picture_queue_order(alerts->pictures, &order)) {
        outbox_expect_picture(alerts->outbox, OUTBOX_HISTORY_PICTURE, stamp);
    }
}

void alerts_event(struct alerts *alerts, const struct event *event,
                  const struct outbox_message *message)
{
    if (!note_change(alerts, event)) {
        return;
    }
    const uint32_t actions = find_actions(alerts, event);
    const struct picture_order order = {
        .focus = event_focus_find(&alerts->config->schema, event),
        .seq = message->stamp.seq,
    };
    order_alert_picture(alerts, order, event->alarm, actions, &message->stamp);
    order_history_picture(alerts, order, &message->stamp);
    for (int i = 0; i < alerts->runner_count; i++) {
        if (actions & UINT32_C(1) << i) {
            action_runner_add(alerts->runners[i], message, order.focus.caption);
        }
    }
}

bool alerts_want_frame(struct alerts *alerts)
{
    if (!alerts->pictures) {
        return false;
    }
    if (mqtt_claims_snapshot(alerts->mqtt)) {
        const struct picture_order order = {.purpose = PICTURE_FOR_SNAPSHOT};
        if (!picture_queue_order(alerts->pictures, &order)) {
            mqtt_snapshot(alerts->mqtt, NULL, 0);
        }
    }
    return picture_queue_wants_frame(alerts->pictures);
}

void alerts_frame(struct alerts *alerts, const struct report *report)
{
    if (alerts->pictures) {
        picture_queue_give_frame(alerts->pictures, report);
    }
}
