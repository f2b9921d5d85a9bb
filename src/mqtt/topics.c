#include "mqtt/topics.h"

#include "base/hash.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

void topics_init(struct topics *topics, const struct mqtt_settings *settings,
                 const struct service_context *context)
{
    const struct {
        char *topic;
        const char *leaf;
    } fixed[] = {
        {topics->status, "status"},
        {topics->camera, "camera"},
        {topics->info, "info"},
        {topics->summary, "summary"},
        {topics->event, "event"},
        {topics->alarm, "alarm"},
        {topics->values, "values"},
        {topics->frame, "frame"},
        {topics->snapshot, "snapshot"},
        {topics->any_command, "cmd/+"},
        {topics->pause_command, "cmd/pause"},
        {topics->relearn_command, "cmd/relearn"},
        {topics->snapshot_command, "cmd/snapshot"},
    };
    snprintf(topics->base, sizeof topics->base, "%s/%s", settings->prefix, context->name);
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        snprintf(fixed[i].topic, TOPIC_SIZE, "%s/%s", topics->base, fixed[i].leaf);
    }
    struct text id = text_over(topics->device_id, sizeof topics->device_id);
    text_printf(&id, "camstat_%s", context->name);
    // A hash keeps apart the cameras of one name under different prefixes.
    if (strcmp(settings->prefix, "camstat") != 0) {
        text_printf(&id, "_%016" PRIx64,
                    hash_bytes(HASH_START, settings->prefix, strlen(settings->prefix)));
    }
    snprintf(topics->discovery, TOPIC_SIZE, "%s/device/%s/config", settings->discovery_prefix,
             topics->device_id);
    snprintf(topics->home_assistant_status, TOPIC_SIZE, "%s/status", settings->discovery_prefix);
}

static const char *topic_group(const struct field *field)
{
    if (field->reading) {
        return "reading";
    }
    return field_is_state(field) ? "state" : "class";
}

const char *topics_label(const struct topics *topics, const struct field *label,
                         char topic[TOPIC_SIZE])
{
    snprintf(topic, TOPIC_SIZE, "%s/%s/%s", topics->base, topic_group(label), label->name);
    return topic;
}
