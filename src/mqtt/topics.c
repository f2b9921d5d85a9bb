#include "mqtt/topics.h"

#include <stdio.h>

void topics_init(struct topics *topics, const struct mqtt_settings *settings,
                 const struct sink_context *context)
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
        {topics->frame, "frame"},
        {topics->snapshot, "snapshot"},
        {topics->any_command, "cmd/+"},
        {topics->relearn_command, "cmd/relearn"},
        {topics->snapshot_command, "cmd/snapshot"},
    };
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        snprintf(fixed[i].topic, TOPIC_SIZE, "%s/%s/%s", settings->prefix, context->name,
                 fixed[i].leaf);
    }
    topics->state_count = context->schema->state_count;
    for (int i = 0; i < topics->state_count; i++) {
        snprintf(topics->states[i], TOPIC_SIZE, "%s/%s/state/%s", settings->prefix, context->name,
                 context->schema->states[i].name);
    }
    snprintf(topics->home_assistant_status, TOPIC_SIZE, "%s/status", settings->discovery_prefix);
}
