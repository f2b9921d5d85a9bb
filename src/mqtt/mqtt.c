// The frame loop's side of the MQTT sink: it formats messages and leaves them for the publisher.
#include "mqtt/mqtt.h"

#include "base/file.h"
#include "base/log.h"
#include "base/password.h"
#include "mqtt/publisher.h"
#include "report/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct mqtt {
    struct publisher publisher;
    const struct schema *schema;
    struct arena arena;
    struct text text;
};

// The sink that a reload has closed, with its thread ended and its connection still open. Only the
// next one can tell whether it should say goodbye, and can take what it had no disk for.
static struct mqtt *predecessor;

static bool is_enabled(const void *settings)
{
    return ((const struct mqtt_settings *)settings)->enabled;
}

static bool inspects(const void *settings)
{
    return ((const struct mqtt_settings *)settings)->snapshots;
}

static bool verify_pem(const char *key, const char *path, const char *kind, struct error *error)
{
    char start[16 * KIB] = "";
    if (!path[0]) {
        return true;
    }
    const char *fault = NULL;
    if (file_read(path, start, sizeof start - 1) < 0 && errno != EFBIG) {
        return error_set(error, EX_CONFIG,
                         "mqtt.tls.%s: cannot read %s: %s; it must be a file that the daemon's "
                         "user can read",
                         key, path, strerror(errno));
    }
    if (!strstr(start, kind) && strlen(start) < sizeof start - 1) {
        fault =
            "is not the PEM file that this key needs; check the path, or convert it with openssl";
    } else if (strstr(kind, "KEY") && strstr(start, "ENCRYPTED")) {
        fault = "has a passphrase; remove it with `openssl pkey`";
    }
    explicit_bzero(start, sizeof start);
    return !fault || error_set(error, EX_CONFIG, "mqtt.tls.%s: %s %s", key, path, fault);
}

static bool verify(const void *group, struct error *error)
{
    const struct mqtt_settings *settings = group;
    const struct mqtt_tls_settings *tls = &settings->tls;
    char password[PASSWORD_SIZE];
    if (settings->password_file[0] && !password_read(settings->password_file, password, error)) {
        return error_prefix(error, "mqtt.password_file");
    }
    explicit_bzero(password, sizeof password);
    return !tls->enabled || (verify_pem("ca_file", tls->ca_file, "CERTIFICATE-----", error) &&
                             verify_pem("cert_file", tls->cert_file, "CERTIFICATE-----", error) &&
                             verify_pem("key_file", tls->key_file, "PRIVATE KEY-----", error));
}

static void destroy(struct mqtt *mqtt, bool goodbye)
{
    if (mqtt) {
        publisher_close(&mqtt->publisher, goodbye);
        retained_cleanup_close(mqtt->publisher.cleanup);
        outbox_close(mqtt->publisher.outbox);
        snapshots_close(&mqtt->publisher.snapshots);
        arena_free(&mqtt->arena);
        free(mqtt);
    }
}

static bool plan_buffers(struct mqtt *mqtt, size_t capacity, struct error *error)
{
    struct publisher *publisher = &mqtt->publisher;
    if (capacity > OUTBOX_MAX_PAYLOAD) {
        return error_set(error, EX_CONFIG,
                         "a summary could take %zu bytes, and MQTT messages are limited to %d; use "
                         "fewer zones or metrics",
                         capacity, OUTBOX_MAX_PAYLOAD);
    }
    const size_t frame_bytes = publisher->settings.frames ? MAX(256 * KIB, 8 * capacity) : 0;
    char *buffer = arena_alloc(&mqtt->arena, capacity);
    publisher->frame_text = arena_alloc(&mqtt->arena, capacity);
    if (!buffer || !publisher->frame_text ||
        !ring_init(&publisher->frames, &mqtt->arena, frame_bytes)) {
        return error_set(error, EX_OSERR, "out of memory for MQTT messages");
    }
    mqtt->text = text_over(buffer, capacity);
    return true;
}

static bool plan(struct mqtt *mqtt, const struct mqtt_settings *settings,
                 const struct sink_context *context, struct error *error)
{
    struct publisher *publisher = &mqtt->publisher;
    const struct publisher *previous = predecessor ? &predecessor->publisher : NULL;
    const size_t capacity = json_capacity(context->schema);
    const uint64_t outbox_bytes = settings->outbox_mib < 0
                                      ? outbox_hour_bytes(capacity, settings->interval)
                                      : (uint64_t)(settings->outbox_mib * MIB);
    mqtt->schema = context->schema;
    publisher->settings = *settings;
    publisher->telemetry = context->telemetry;
    publisher->request_relearn = context->request_relearn;
    topics_init(&publisher->topics, settings, context);
    retained_init(&publisher->retained, &publisher->topics, outbox_bytes,
                  previous ? &previous->retained : NULL);
    snapshots_init(&publisher->snapshots, settings->snapshot_interval);
    if (!plan_buffers(mqtt, capacity, error)) {
        return false;
    }
    publisher->cleanup = retained_cleanup_open(settings, context, &publisher->topics,
                                               previous ? previous->cleanup : NULL, error);
    if (!publisher->cleanup) {
        return false;
    }
    publisher->outbox = outbox_open(context->state_folder, outbox_bytes, context->telemetry, error);
    return publisher->outbox != NULL;
}

static bool has_moved(const struct publisher *before, const struct publisher *after)
{
    return strcmp(before->topics.status, after->topics.status) != 0 ||
           strcmp(before->settings.host, after->settings.host) != 0 ||
           before->settings.port != after->settings.port;
}

static void *open_sink(const void *settings, const struct sink_context *context,
                       struct error *error)
{
    struct mqtt *mqtt = calloc(1, sizeof *mqtt);
    if (!mqtt) {
        error_set(error, EX_OSERR, "out of memory for the MQTT sink");
        return NULL;
    }
    struct publisher *publisher = &mqtt->publisher;
    if (!plan(mqtt, settings, context, error) || !publisher_open(publisher, error)) {
        destroy(mqtt, false);
        return NULL;
    }
    if (predecessor) {
        outbox_inherit(publisher->outbox, predecessor->publisher.outbox);
        destroy(predecessor, has_moved(&predecessor->publisher, publisher));
        predecessor = NULL;
    }
    if (!publisher_start(publisher, error)) {
        destroy(mqtt, false);
        return NULL;
    }
    return mqtt;
}

static bool close_sink(void *sink, enum sink_ending ending, struct error *error)
{
    struct mqtt *mqtt = sink;
    struct publisher *publisher = &mqtt->publisher;
    publisher_stop(publisher, ending);
    if (ending == SINK_RELOAD) {
        predecessor = mqtt;
        return true;
    }
    const uint64_t left = outbox_depth(publisher->outbox);
    const uint64_t unsaved = outbox_unsaved(publisher->outbox);
    if (unsaved > 0) {
        log_warning("%" PRIu64 " undelivered messages are lost, since they could not be written to "
                    "a state directory",
                    unsaved);
    }
    const bool failed = ending == SINK_DRAIN && left > 0;
    if (failed) {
        error_set(error, EX_UNAVAILABLE,
                  "the broker at %s:%d has not taken %" PRIu64 " messages%s; check mqtt.host and "
                  "mqtt.port, or set mqtt.enabled = false",
                  publisher->settings.host, publisher->settings.port, left,
                  unsaved > 0 ? "" : ", which are kept for the next run");
    }
    destroy(mqtt, true);
    return !failed;
}

static bool take_layout(void *sink, const struct sink_layout *layout, struct error *error)
{
    struct mqtt *mqtt = sink;
    struct publisher *publisher = &mqtt->publisher;
    retained_post_layout(&publisher->retained, layout);
    publisher_wake(publisher);
    return !publisher->settings.snapshots || snapshots_plan(&publisher->snapshots, mqtt->schema,
                                                            layout->width, layout->height, error);
}

static void take_camera(void *sink, bool online)
{
    struct publisher *publisher = &((struct mqtt *)sink)->publisher;
    retained_post_camera(&publisher->retained, online);
    publisher_wake(publisher);
}

static bool wants_inspection(void *sink)
{
    return snapshots_are_due(&((struct mqtt *)sink)->publisher.snapshots);
}

static void take_frame(void *sink, const struct report *report)
{
    struct mqtt *mqtt = sink;
    struct publisher *publisher = &mqtt->publisher;
    bool news = snapshots_capture(&publisher->snapshots, report);
    for (int i = 0; i < mqtt->schema->state_count; i++) {
        news |= retained_post_state(&publisher->retained, i, report->states[i]);
    }
    if (publisher->settings.frames) {
        text_clear(&mqtt->text);
        json_report(&mqtt->text, report, NULL, false);
        ring_push(&publisher->frames, 0, mqtt->text.data, mqtt->text.length);
        news |= publisher->telemetry->broker_connected;
    }
    if (news) {
        publisher_wake(publisher);
    }
}

static void take_summary(void *sink, const struct summary *summary)
{
    struct mqtt *mqtt = sink;
    text_clear(&mqtt->text);
    json_summary(&mqtt->text, summary);
    outbox_add(mqtt->publisher.outbox, OUTBOX_SUMMARY, mqtt->text.data, mqtt->text.length);
    publisher_wake(&mqtt->publisher);
}

static void take_event(void *sink, const struct event *event)
{
    struct mqtt *mqtt = sink;
    struct publisher *publisher = &mqtt->publisher;
    retained_post_state(&publisher->retained, event->state, event->value);
    text_clear(&mqtt->text);
    json_event(&mqtt->text, mqtt->schema, event);
    outbox_add(publisher->outbox, OUTBOX_EVENT, mqtt->text.data, mqtt->text.length);
    if (event->value == STATE_ON) {
        snapshots_request(&publisher->snapshots);
    }
    publisher_wake(publisher);
}

const struct sink_type mqtt_sink = {
    .enabled = is_enabled,
    .inspects = inspects,
    .verify = verify,
    .open = open_sink,
    .close = close_sink,
    .layout = take_layout,
    .camera = take_camera,
    .wants_inspection = wants_inspection,
    .frame = take_frame,
    .summary = take_summary,
    .event = take_event,
};
