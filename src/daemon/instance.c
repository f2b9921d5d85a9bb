#include "daemon/instance.h"

#include "daemon/service.h"

#include <string.h>

bool instance_open(struct instance *instance, const struct instance *previous,
                   struct daemon_context *context, struct error *error)
{
    const struct config *config = instance->config;
    if (!config_verify(config, error)) {
        return false;
    }
    const bool same_name = previous->config && strcmp(previous->config->name, config->name) == 0;
    instance->store = same_name ? previous->store : store_open(config->name, error);
    if (!instance->store) {
        return false;
    }
    struct camera_request request = context->callbacks;
    request.settings = &config->camera;
    request.schema = &config->schema;
    request.store = instance->store;
    request.inspectable = config_inspects(config);
    if (!camera_open(&instance->camera, &request, error)) {
        return false;
    }
    struct classifiers *classifiers =
        analyzers_resources(instance->camera.analyzers, &classes_analyzer);
    if (config->camera.pipeline.editable && classifiers) {
        classifiers_set_review_queue(classifiers, context->review_queue);
    }
    const struct sink_context sinks = {
        .name = config->name,
        .source_id = config->identity.source,
        .schema = &config->schema,
        .store = instance->store,
        .telemetry = &context->telemetry,
        .command = context->command,
        .requests = &context->requests,
        .setup = config->setup,
    };
    pthread_mutex_lock(&context->preparing);
    instance->sinks = sinks_prepare(config, &sinks, context->printer, previous->sinks, error);
    pthread_mutex_unlock(&context->preparing);
    return instance->sinks;
}

void instance_close(struct instance *instance, const struct instance *other)
{
    sinks_close(instance->sinks);
    camera_close(&instance->camera);
    if (instance->store != other->store) {
        store_close(instance->store);
    }
    config_free(instance->owned_config);
    *instance = (struct instance){0};
}

struct source_request instance_source_request(const struct instance *instance,
                                              const struct daemon_context *context)
{
    struct source_request request = camera_source_request(&instance->config->camera, NULL);
    request.realtime = true;
    request.wake_fd = context->wake_fd;
    return request;
}

void instance_announce(const struct instance *instance)
{
    const struct camera_info info = camera_info(&instance->camera, &instance->camera.input);
    if (info.width == 0) {
        return;
    }
    char status[1024];
    snprintf(status, sizeof status, "%s is measuring %s, %d x %d %s, on %s", instance->config->name,
             info.source, info.width, info.height, info.format, info.device);
    if (!instance->camera.input.flapping) {
        log_info("%s", status);
    }
    service_status(status);
}
