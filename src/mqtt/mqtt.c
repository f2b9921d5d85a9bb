// The frame loop's side of the MQTT sink: it formats messages and leaves them for the publisher.
#include "mqtt/mqtt.h"

#include "base/file.h"
#include "mqtt/publisher.h"
#include "report/message.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A flood of commands or a flapping state cannot make snapshots faster than this.
enum { SNAPSHOT_SIDE = 1920, SNAPSHOT_GAP_SECONDS = 1 };

struct mqtt {
    struct publisher publisher; // without a connection or an outbox, it takes the previous sink's
    struct login login;
    uint64_t outbox_bytes;
    struct arena arena;
    struct text text;
};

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
    struct login login;
    if (!login_read(&login, settings, "", error)) {
        return false;
    }
    explicit_bzero(&login, sizeof login);
    return !tls->enabled || (verify_pem("ca_file", tls->ca_file, "CERTIFICATE-----", error) &&
                             verify_pem("cert_file", tls->cert_file, "CERTIFICATE-----", error) &&
                             verify_pem("key_file", tls->key_file, "PRIVATE KEY-----", error));
}

static void close_sink(void *sink)
{
    struct mqtt *mqtt = sink;
    struct publisher *publisher = &mqtt->publisher;
    const bool working = publisher->phase != PUBLISHER_PREPARED;
    publisher_enter(publisher, working ? PUBLISHER_FLUSHING : PUBLISHER_ENDING);
    publisher_disconnect(publisher, true);
    if (working && publisher->outbox) {
        outbox_save(publisher->outbox);
    }
    const uint64_t lost = publisher->outbox ? outbox_unsaved(publisher->outbox) : 0;
    if (lost > 0) {
        log_warning("%" PRIu64 " undelivered messages are lost, since they could not be written to "
                    "a state directory",
                    lost);
    }
    outbox_close(publisher->outbox);
    retained_cleanup_close(publisher->cleanup);
    picture_mailbox_free(&publisher->mailbox);
    arena_free(&mqtt->arena);
    explicit_bzero(&mqtt->login, sizeof mqtt->login);
    free(mqtt);
}

static bool plan_memory(struct mqtt *mqtt, struct error *error)
{
    struct publisher *publisher = &mqtt->publisher;
    const struct mqtt_settings *settings = publisher->settings;
    const struct schema *schema = publisher->context->schema;
    const size_t capacity = message_capacity(schema), longest = message_summary_capacity(schema);
    if (longest > OUTBOX_MAX_PAYLOAD) {
        return error_set(
            error, EX_CONFIG,
            "a summary could take %zu bytes, and MQTT messages are limited to %d; choose "
            "what it carries with mqtt.values",
            longest, OUTBOX_MAX_PAYLOAD);
    }
    mqtt->outbox_bytes = settings->outbox_mib < 0 ? outbox_day_bytes(longest, settings->interval)
                                                  : (uint64_t)(settings->outbox_mib * MIB);
    char *buffer = arena_alloc(&mqtt->arena, capacity);
    publisher->frame_text = arena_alloc(&mqtt->arena, capacity);
    ring_init(&publisher->frames, &mqtt->arena,
              settings->frames ? MAX(256 * KIB, 8 * capacity) : 0);
    retained_init(&publisher->retained, &publisher->topics, schema, mqtt->outbox_bytes,
                  &mqtt->arena);
    sensor_values_init(&publisher->sensor_values, schema, settings->home_assistant_interval,
                       &mqtt->arena);
    if (mqtt->arena.failed || !message_times_open(&publisher->times, publisher->context->store)) {
        return error_no_memory(error);
    }
    mqtt->text = text_over(buffer, capacity);
    return true;
}

static bool open_parts(struct mqtt *mqtt, const struct mqtt *previous, struct error *error)
{
    struct publisher *publisher = &mqtt->publisher;
    const struct sink_context *context = publisher->context;
    const bool same_store = previous && previous->publisher.context->store == context->store;
    if (!plan_memory(mqtt, error) ||
        !login_read(&mqtt->login, publisher->settings, publisher->topics.status, error)) {
        return false;
    }
    publisher->cleanup = retained_cleanup_open(
        publisher->settings, context, &publisher->topics, &publisher->retained,
        same_store ? previous->publisher.cleanup : NULL, error);
    if (!publisher->cleanup) {
        return false;
    }
    publisher->broker_known = retained_cleanup_has_list(publisher->cleanup);
    if (!same_store) {
        publisher->outbox =
            outbox_open(context->store, mqtt->outbox_bytes, context->telemetry, error);
        if (!publisher->outbox) {
            return false;
        }
    }
    if (!previous || memcmp(&previous->login, &mqtt->login, sizeof mqtt->login) != 0) {
        publisher->connection = connection_open(&mqtt->login, context->telemetry, error);
        if (!publisher->connection) {
            return false;
        }
    }
    return publisher_open(publisher, error);
}

static void *prepare(const void *group, const struct sink_context *context, const void *previous,
                     struct error *error)
{
    const struct mqtt_settings *settings = group;
    struct mqtt *mqtt = calloc(1, sizeof *mqtt);
    if (!mqtt) {
        error_no_memory(error);
        return NULL;
    }
    struct publisher *publisher = &mqtt->publisher;
    publisher->settings = settings;
    publisher->context = context;
    topics_init(&publisher->topics, settings, context);
    picture_mailbox_init(&publisher->mailbox, SNAPSHOT_SIDE, SNAPSHOT_GAP_SECONDS,
                         settings->snapshot_interval > 0 ? settings->snapshot_interval : INFINITY);
    if (!open_parts(mqtt, previous, error)) {
        close_sink(mqtt);
        return NULL;
    }
    return mqtt;
}

static void take_over(struct mqtt *mqtt, struct mqtt *previous)
{
    struct publisher *publisher = &mqtt->publisher, *old = &previous->publisher;
    publisher_enter(old, publisher->connection ? PUBLISHER_FLUSHING : PUBLISHER_ENDING);
    if (publisher->connection) {
        const struct login *before = &previous->login, *after = &mqtt->login;
        const bool moved = strcmp(before->will_topic, after->will_topic) != 0 ||
                           strcmp(before->host, after->host) != 0 || before->port != after->port;
        publisher_disconnect(old, moved);
        outbox_rewind(old->outbox);
    } else {
        publisher->connection = old->connection;
        old->connection = NULL;
    }
    if (!publisher->outbox) {
        publisher->outbox = old->outbox;
        outbox_resize(publisher->outbox, mqtt->outbox_bytes);
        old->outbox = NULL;
    } else if (old->context->source_id == publisher->context->source_id) { // only a new name
        outbox_save(old->outbox);
        outbox_adopt(publisher->outbox, store_path(old->context->store));
    }
    publisher->broker_known |= old->broker_known;
    message_times_inherit(&publisher->times, &old->times);
    retained_inherit(&publisher->retained, &old->retained);
}

static void adopt(void *sink, const struct store *former)
{
    outbox_adopt(((struct mqtt *)sink)->publisher.outbox, store_path(former));
}

static void start(void *sink, void *previous)
{
    struct mqtt *mqtt = sink;
    if (previous) {
        take_over(mqtt, previous);
    }
    publisher_enter(&mqtt->publisher, PUBLISHER_RUNNING);
}

static bool on_layout(void *sink, const struct camera_info *info, struct error *error)
{
    struct publisher *publisher = &((struct mqtt *)sink)->publisher;
    retained_post_info(&publisher->retained, info);
    publisher_wake(publisher);
    return !publisher->settings->snapshots ||
           picture_mailbox_plan(&publisher->mailbox, publisher->context->schema, info->width,
                                info->height, error);
}

static void on_camera(void *sink, bool online)
{
    struct publisher *publisher = &((struct mqtt *)sink)->publisher;
    retained_post_camera(&publisher->retained, online);
    if (!online) {
        sensor_values_post(&publisher->sensor_values, NULL);
    }
    publisher_wake(publisher);
}

static bool wants_inspection(void *sink)
{
    return picture_mailbox_wants_frame(&((struct mqtt *)sink)->publisher.mailbox);
}

static void on_frame(void *sink, const struct report *report)
{
    struct mqtt *mqtt = sink;
    struct publisher *publisher = &mqtt->publisher;
    bool news = retained_post_labels(&publisher->retained, report);
    if (picture_mailbox_offer(&publisher->mailbox, report)) {
        publisher->has_snapshot = true;
        news = true;
    }
    if (publisher->settings->frames) {
        text_clear(&mqtt->text);
        message_report(&mqtt->text, report, NULL, false);
        ring_push(&publisher->frames, 0, mqtt->text.data, mqtt->text.length);
        news |= publisher->context->telemetry->broker_connected;
    }
    if (news) {
        publisher_wake(publisher);
    }
}

// Leaves the text for the publisher.
static void post(struct mqtt *mqtt, enum outbox_kind kind)
{
    outbox_add(mqtt->publisher.outbox, kind, mqtt->text.data, mqtt->text.length);
    publisher_wake(&mqtt->publisher);
}

static void on_summary(void *sink, const struct summary *summary)
{
    struct mqtt *mqtt = sink;
    text_clear(&mqtt->text);
    message_summary(&mqtt->text, summary);
    sensor_values_post(&mqtt->publisher.sensor_values, summary);
    message_times_note(&mqtt->publisher.times, OUTBOX_SUMMARY, summary->run, summary->seq);
    post(mqtt, OUTBOX_SUMMARY);
}

static void on_event(void *sink, const struct numbered_event *event)
{
    struct mqtt *mqtt = sink;
    struct publisher *publisher = &mqtt->publisher;
    text_clear(&mqtt->text);
    message_event(&mqtt->text, event);
    if (!event->repeated) {
        message_times_note(&publisher->times, OUTBOX_EVENT, event->run, event->seq);
        if (event->event.alarm && publisher->settings->snapshots) {
            publisher->mailbox.wanted = true;
        }
    }
    post(mqtt, OUTBOX_EVENT);
}

static uint64_t unsaved_events(void *sink)
{
    return outbox_unsaved_events(((struct mqtt *)sink)->publisher.outbox);
}

static uint64_t drain(void *sink, struct error *error)
{
    struct publisher *publisher = &((struct mqtt *)sink)->publisher;
    publisher_enter(publisher, PUBLISHER_DRAINING);
    const uint64_t left = outbox_undelivered(publisher->outbox);
    error_set(error, EX_UNAVAILABLE,
              "the broker at %s:%d has not taken %" PRIu64 " messages%s; check mqtt.host and "
              "mqtt.port, or set mqtt.enabled = false",
              publisher->settings->host, publisher->settings->port, left,
              outbox_unsaved(publisher->outbox) > 0 ? "" : ", which are kept for the next run");
    return left;
}

const struct sink_type mqtt_sink = {
    .enabled = is_enabled,
    .inspects = inspects,
    .verify = verify,
    .prepare = prepare,
    .adopt = adopt,
    .start = start,
    .close = close_sink,
    .layout = on_layout,
    .wants_inspection = wants_inspection,
    .camera = on_camera,
    .frame = on_frame,
    .summary = on_summary,
    .event = on_event,
    .unsaved_events = unsaved_events,
    .drain = drain,
};
