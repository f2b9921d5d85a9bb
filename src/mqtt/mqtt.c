// Prepares the MQTT service for each configuration, and has the calls that the frame loop makes.
#include "mqtt/mqtt.h"

#include "base/clock.h"
#include "base/file.h"
#include "mqtt/publisher.h"
#include "report/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

// The least room in the queue of frames' reports.
enum { FRAME_QUEUE_BYTES = 256 * KIB };
enum { FRAME_QUEUE_REPORTS = 8 };

struct mqtt {
    struct publisher publisher;
    struct mqtt_setup *setup; // NULL while MQTT is off
};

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
    if (fault) {
        return error_set(error, EX_CONFIG, "mqtt.tls.%s: %s %s", key, path, fault);
    }
    return true;
}

bool mqtt_verify(const struct mqtt_settings *settings, const struct schema *schema,
                 struct error *error)
{
    const size_t longest = message_summary_capacity(schema);
    if (longest > OUTBOX_MAX_PAYLOAD) {
        return error_set(error, EX_CONFIG,
                         "a summary could take %zu bytes, and MQTT messages are limited to %d; "
                         "choose what it carries with mqtt.values",
                         longest, OUTBOX_MAX_PAYLOAD);
    }
    const struct mqtt_tls_settings *tls = &settings->tls;
    struct login login;
    if (!login_read(&login, settings, "", error)) {
        return false;
    }
    explicit_bzero(&login, sizeof login);
    if (!tls->enabled) {
        return true;
    }
    return verify_pem("ca_file", tls->ca_file, "CERTIFICATE-----", error) &&
           verify_pem("cert_file", tls->cert_file, "CERTIFICATE-----", error) &&
           verify_pem("key_file", tls->key_file, "PRIVATE KEY-----", error);
}

uint64_t mqtt_outbox_bytes(const struct mqtt_settings *settings, const struct schema *schema)
{
    if (settings->outbox_mib < 0) {
        return outbox_day_bytes(message_summary_capacity(schema), settings->interval);
    }
    return (uint64_t)(settings->outbox_mib * MIB);
}

struct mqtt *mqtt_open(struct error *error)
{
    struct mqtt *mqtt = calloc(1, sizeof *mqtt);
    if (!mqtt) {
        error_no_memory(error);
        return NULL;
    }
    if (!publisher_open(&mqtt->publisher, error)) {
        free(mqtt);
        return NULL;
    }
    return mqtt;
}

void mqtt_close(struct mqtt *mqtt)
{
    if (mqtt) {
        mqtt_commit(mqtt, NULL);
        publisher_close(&mqtt->publisher);
        free(mqtt);
    }
}

void mqtt_discard(struct mqtt_setup *setup)
{
    if (!setup) {
        return;
    }
    connection_close(setup->connection);
    retained_cleanup_close(setup->cleanup);
    arena_free(&setup->arena);
    explicit_bzero(&setup->login, sizeof setup->login);
    free(setup);
}

static bool plan_memory(struct mqtt_setup *setup, struct error *error)
{
    const struct mqtt_settings *settings = setup->settings;
    const struct schema *schema = setup->context->schema;
    const size_t capacity = message_capacity(schema);
    char *buffer = arena_alloc(&setup->arena, capacity);
    setup->frame_out = arena_alloc(&setup->arena, capacity);
    size_t queue_bytes = 0;
    if (settings->frames) {
        queue_bytes = MAX(FRAME_QUEUE_BYTES, FRAME_QUEUE_REPORTS * capacity);
    }
    ring_init(&setup->frames, &setup->arena, queue_bytes);
    retained_init(&setup->retained, &setup->topics, schema, mqtt_outbox_bytes(settings, schema),
                  &setup->arena);
    sensor_values_init(&setup->sensor_values, schema, settings->home_assistant_interval,
                       &setup->arena);
    snapshots_init(&setup->snapshots, settings->snapshot_interval, &setup->arena);
    if (setup->arena.failed) {
        return error_no_memory(error);
    }
    setup->frame_in = text_over(buffer, capacity);
    return true;
}

static bool open_parts(struct mqtt_setup *setup, const struct mqtt_setup *running,
                       struct store *store, struct error *error)
{
    if (!plan_memory(setup, error) ||
        !login_read(&setup->login, setup->settings, setup->topics.status, error)) {
        return false;
    }
    setup->missed_alarms = store_record(store, "missed alarms", MISSED_ALARMS_RECORD_BYTES);
    if (!setup->missed_alarms) {
        return error_no_memory(error);
    }
    setup->cleanup =
        retained_cleanup_open(setup->settings, setup->context, store, &setup->topics,
                              &setup->retained, running ? running->cleanup : NULL, error);
    if (!setup->cleanup) {
        return false;
    }
    if (running && memcmp(&running->login, &setup->login, sizeof setup->login) == 0) {
        return true;
    }
    setup->connection = connection_open(&setup->login, setup->context->telemetry, error);
    return setup->connection;
}

struct mqtt_setup *mqtt_prepare(const struct mqtt *mqtt, const struct mqtt_settings *settings,
                                const struct service_context *context, struct ledger *ledger,
                                struct error *error)
{
    struct mqtt_setup *setup = calloc(1, sizeof *setup);
    if (!setup) {
        error_no_memory(error);
        return NULL;
    }
    setup->settings = settings;
    setup->context = context;
    setup->outbox = ledger_outbox(ledger);
    setup->wake_fd = mqtt->publisher.wake_fd;
    topics_init(&setup->topics, settings, context);
    if (!open_parts(setup, mqtt->setup, ledger_store(ledger), error)) {
        mqtt_discard(setup);
        return NULL;
    }
    return setup;
}

void mqtt_commit(struct mqtt *mqtt, struct mqtt_setup *setup)
{
    publisher_change(&mqtt->publisher, setup);
    mqtt_discard(mqtt->setup);
    mqtt->setup = setup;
}

void mqtt_drain(struct mqtt *mqtt)
{
    mqtt->publisher.drains = true;
    eventfd_write(mqtt->publisher.wake_fd, 1);
}

static void wake_publisher(const struct mqtt_setup *setup)
{
    eventfd_write(setup->wake_fd, 1);
}

void mqtt_layout(struct mqtt_setup *setup, const struct camera_info *info)
{
    if (setup) {
        retained_post_info(&setup->retained, info);
        wake_publisher(setup);
    }
}

void mqtt_camera(struct mqtt_setup *setup, bool online)
{
    if (!setup) {
        return;
    }
    retained_post_camera(&setup->retained, online, setup->context->telemetry->paused);
    if (!online) {
        sensor_values_post(&setup->sensor_values, NULL);
    }
    wake_publisher(setup);
}

void mqtt_labels(struct mqtt_setup *setup, const double *values)
{
    if (setup && retained_post_labels(&setup->retained, values)) {
        wake_publisher(setup);
    }
}

void mqtt_frame(struct mqtt_setup *setup, const struct report *report)
{
    if (!setup) {
        return;
    }
    mqtt_labels(setup, report->values);
    if (setup->settings->frames) {
        text_clear(&setup->frame_in);
        message_report(&setup->frame_in, report, NULL, false);
        ring_push(&setup->frames, 0, setup->frame_in.data, setup->frame_in.length);
        if (setup->context->telemetry->broker_connected) {
            wake_publisher(setup);
        }
    }
}

void mqtt_summary(struct mqtt_setup *setup, const struct summary *summary)
{
    if (setup) {
        sensor_values_post(&setup->sensor_values, summary);
        wake_publisher(setup);
    }
}

bool mqtt_ask_snapshot(struct mqtt_setup *setup)
{
    if (!setup || !setup->settings->snapshots) {
        return false;
    }
    setup->snapshots.asked = true;
    return true;
}

bool mqtt_claims_snapshot(struct mqtt_setup *setup)
{
    return setup && snapshots_claim_frame(&setup->snapshots, clock_monotonic());
}

void mqtt_snapshot(struct mqtt_setup *setup, const uint8_t *jpeg, size_t size)
{
    if (size == 0) {
        setup->snapshots.asked = true;
        return;
    }
    snapshots_post(&setup->snapshots, jpeg, size);
    wake_publisher(setup);
}
