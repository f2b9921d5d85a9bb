#include "daemon/instance.h"

#include "daemon/service.h"

#include <sys/eventfd.h>

static const char PAUSE_TEXT[] = "The camera is paused. `camstat resume` removes this file.\n";

void context_ask(struct daemon_context *context, atomic_bool *flag)
{
    *flag = true;
    eventfd_write(context->wake_fd, 1);
    if (context->stopping) {
        eventfd_write(context->stop_fd, 1);
    }
}

static struct ledger *open_ledger(const struct config *config, struct outputs *outputs,
                                  struct error *error)
{
    const struct ledger_request request = {
        .folder = config->folder.path,
        .of_another_user = config->folder.of_service,
        .schema = &config->schema,
        .run = outputs->run,
        .outbox_bytes = mqtt_outbox_bytes(&config->mqtt, &config->schema),
        .publishing = config->mqtt.enabled,
        .telemetry = &outputs->telemetry,
    };
    return ledger_open(&request, error);
}

static bool open_camera(struct instance *instance, struct daemon_context *context,
                        struct error *error)
{
    const struct config *config = instance->config;
    struct camera_request request = context->callbacks;
    request.settings = &config->camera;
    request.schema = &config->schema;
    request.store = ledger_store(instance->ledger);
    request.inspectable = config_inspects(config);
    if (!camera_open(&instance->camera, &request, error)) {
        return false;
    }
    struct classifiers *classifiers =
        analyzers_resources(instance->camera.analyzers, &classes_analyzer);
    if (config->camera.pipeline.editable && classifiers) {
        classifiers_set_review_queue(classifiers, context->review_queue);
    }
    return true;
}

bool instance_open(struct instance *instance, struct daemon_context *context, struct error *error)
{
    if (!config_verify(instance->config, error)) {
        return false;
    }
    if (!instance->ledger) {
        instance->ledger = open_ledger(instance->config, &context->outputs, error);
    }
    if (!instance->ledger || !open_camera(instance, context, error)) {
        return false;
    }
    instance->pause_file = store_file(ledger_store(instance->ledger), "paused", KIB);
    if (!instance->pause_file) {
        return error_no_memory(error);
    }
    identity_prepare(ledger_store(instance->ledger));
    pthread_mutex_lock(&context->preparing);
    instance->setup = outputs_prepare(&context->outputs, instance->config, instance->ledger, error);
    pthread_mutex_unlock(&context->preparing);
    return instance->setup;
}

void instance_set_pause(const struct instance *running, struct daemon_context *context, bool paused)
{
    store_write(running->pause_file, PAUSE_TEXT, paused ? sizeof PAUSE_TEXT - 1 : 0);
    context->wants_pause = paused;
    eventfd_write(context->wake_fd, 1);
}

static const char *accept_any_text(void *context, const uint8_t *bytes, size_t size)
{
    (void)context;
    (void)bytes;
    (void)size;
    return NULL;
}

// A pause outlasts a restart, and also a reload that changes the camera's folder.
static void keep_pause(const struct instance *instance, struct daemon_context *context)
{
    if (context->wants_pause ||
        store_read(instance->pause_file, accept_any_text, NULL) == STORE_FOUND) {
        instance_set_pause(instance, context, true);
    }
    // At the start, the pause is set at once, so that the broker is not first told that the camera
    // is offline.
    if (!context->outputs.setup) {
        context->outputs.telemetry.paused = context->wants_pause;
    }
}

void instance_commit(struct instance *instance, struct daemon_context *context)
{
    const struct camera_folder *folder = &instance->config->folder;
    struct store *store = ledger_store(instance->ledger);
    if (folder->is_link) {
        store_move(store, folder->path);
    }
    identity_save(&folder->identity, store);
    keep_pause(instance, context);
    outputs_commit(&context->outputs, instance->setup, instance->camera.tally);
    instance->committed = true;
}

void instance_close(struct instance *instance, const struct instance *other)
{
    if (!instance->committed) {
        outputs_discard(instance->setup);
    }
    if (!instance->committed && instance->config) {
        folder_unlink_home(&instance->config->folder);
    }
    camera_close(&instance->camera);
    if (!other || instance->ledger != other->ledger) {
        ledger_close(instance->ledger);
    }
    config_free(instance->config);
    *instance = (struct instance){0};
}

struct config *instance_hold_config(const struct instance *running, struct daemon_context *context)
{
    pthread_mutex_lock(&context->lock);
    struct config *config = running->config;
    config->holders++;
    pthread_mutex_unlock(&context->lock);
    return config;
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
    if (instance->camera.paused) {
        static const char paused[] = "the camera is paused, until `camstat resume`";
        log_info("%s", paused);
        service_status(paused);
        return;
    }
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
