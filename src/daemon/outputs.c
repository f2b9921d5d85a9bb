#include "daemon/outputs.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/thread.h"
#include "report/message.h"
#include "web/server.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Seconds for which the last summary waits for its totals to be written.
static const double LAST_TOTALS_WAIT = 0.1;
// Seconds for which a stop waits for the actions that are under way.
static const double LAST_ACTIONS_WAIT = 0.3;
static const double ACTIONS_CHECK_PERIOD = 0.005;
// JSON's numbers are exact up to this many bits.
enum { RUN_ID_BITS = 53 };

bool outputs_open(struct outputs *outputs, struct writer *printer, struct error *error)
{
    *outputs = (struct outputs){
        .requests = REQUESTS_EMPTY,
        .downloads = REQUESTS_EMPTY,
        .printer = printer,
        .run = random_number() >> (64 - RUN_ID_BITS),
    };
    outputs->requests.answered_fd = thread_event(error);
    if (outputs->requests.answered_fd < 0) {
        return false;
    }
    // A page asks for many pictures at once, and each connection may wait its turn.
    outputs->downloads.answered_fd = outputs->requests.answered_fd;
    outputs->downloads.max_waiting = HTTP_MAX_CONNECTIONS;
    outputs->mqtt = mqtt_open(error);
    return outputs->mqtt;
}

static bool plan_memory(struct output_setup *setup, struct error *error)
{
    const struct schema *schema = setup->context.schema;
    const size_t capacity = message_capacity(schema);
    char *summary = arena_alloc(&setup->arena, capacity);
    setup->message = arena_alloc(&setup->arena, sizeof *setup->message + capacity);
    setup->message_capacity = capacity;
    setup->values = arena_alloc(&setup->arena, schema->value_count * sizeof(double));
    setup->reasons = arena_alloc(&setup->arena, schema->value_count * sizeof(const char *));
    window_init(&setup->window, schema, setup->config->mqtt.interval, &setup->arena);
    if (setup->arena.failed) {
        return error_no_memory(error);
    }
    setup->summary = text_over(summary, capacity);
    return true;
}

static bool prepare_services(struct outputs *outputs, struct output_setup *setup,
                             struct error *error)
{
    const struct config *config = setup->config;
    const struct alerts *running_alerts = outputs->setup ? outputs->setup->alerts : NULL;
    setup->alerts =
        alerts_open(config, ledger_outbox(setup->ledger), running_alerts, &setup->context, error);
    if (!setup->alerts) {
        return false;
    }
    if (config->http.enabled) {
        const struct http *running = outputs->setup ? outputs->setup->http : NULL;
        setup->http = http_prepare(&config->http, &setup->context, running, error);
        if (!setup->http) {
            return false;
        }
    }
    if (config->mqtt.enabled) {
        setup->mqtt =
            mqtt_prepare(outputs->mqtt, &config->mqtt, &setup->context, setup->ledger, error);
        return setup->mqtt;
    }
    return true;
}

struct output_setup *outputs_prepare(struct outputs *outputs, const struct config *config,
                                     struct ledger *ledger, struct error *error)
{
    struct output_setup *setup = calloc(1, sizeof *setup);
    if (!setup) {
        error_no_memory(error);
        return NULL;
    }
    setup->config = config;
    setup->context = (struct service_context){
        .name = config->name,
        .schema = &config->schema,
        .telemetry = &outputs->telemetry,
        .requests = &outputs->requests,
        .downloads = &outputs->downloads,
        .has_broker = config->mqtt.enabled,
        .setup = config->setup,
    };
    setup->ledger = ledger;
    if (plan_memory(setup, error) && prepare_services(outputs, setup, error)) {
        return setup;
    }
    outputs_discard(setup);
    return NULL;
}

static void free_setup(struct output_setup *setup)
{
    if (setup) {
        alerts_close(setup->alerts);
        arena_free(&setup->arena);
        free(setup);
    }
}

void outputs_discard(struct output_setup *setup)
{
    if (setup) {
        mqtt_discard(setup->mqtt);
        http_close(setup->http);
    }
    free_setup(setup);
}

// A value whose path is unchanged keeps its last reading, so that nothing flickers in a reload.
static void carry_over(struct output_setup *setup, const struct output_setup *last)
{
    const struct schema *schema = setup->context.schema;
    for (int i = 0; i < schema->value_count; i++) {
        setup->values[i] = NAN;
        if (!last) {
            continue;
        }
        const int from = schema_find(last->context.schema, schema->values[i].path);
        if (from >= 0) {
            setup->values[i] =
                field_carry(schema->values[i].field, last->context.schema->values[from].field,
                            last->values[from]);
        }
    }
    if (last && last->summary.length < setup->summary.capacity) {
        text_add(&setup->summary, last->summary.data);
    }
    setup->window.dropped = last ? last->window.dropped : 0;
}

void outputs_commit(struct outputs *outputs, struct output_setup *setup, struct tally *tally)
{
    struct output_setup *last = outputs->setup;
    const struct config *config = setup->config;
    if (last) {
        alerts_flush(last->alerts);
        outputs_summarise(outputs);
    }
    carry_over(setup, last);
    window_restart(&setup->window, clock_monotonic());
    ledger_bind(setup->ledger, tally, &config->history);
    ledger_publish_totals(setup->ledger, setup->values);

    alerts_commit(setup->alerts, setup->mqtt, setup->values);
    http_camera(setup->http, outputs->online);
    http_commit(setup->http, last ? last->http : NULL);
    mqtt_camera(setup->mqtt, outputs->online);
    mqtt_labels(setup->mqtt, setup->values);
    mqtt_commit(outputs->mqtt, setup->mqtt);
    outbox_configure(ledger_outbox(setup->ledger),
                     mqtt_outbox_bytes(&config->mqtt, &config->schema), config->mqtt.enabled);
    outputs->setup = setup;
    free_setup(last);
}

bool outputs_layout(struct output_setup *setup, const struct camera_info *info, size_t frame_bytes,
                    struct error *error)
{
    setup->camera = *info;
    if (info->width == 0) {
        return true;
    }
    if (!http_layout(setup->http, info, error)) {
        return false;
    }
    mqtt_layout(setup->mqtt, info);
    return alerts_layout(setup->alerts, info, frame_bytes, error);
}

void outputs_camera(struct outputs *outputs, bool online)
{
    struct output_setup *setup = outputs->setup;
    if (online == outputs->online) {
        return;
    }
    outputs->online = online;
    http_camera(setup->http, online);
    mqtt_camera(setup->mqtt, online);
    for (int i = 0; !online && i < setup->context.schema->value_count; i++) {
        setup->values[i] = NAN;
        setup->reasons[i] = NULL;
    }
}

void outputs_pause(struct outputs *outputs, bool paused)
{
    if (atomic_exchange(&outputs->telemetry.paused, paused) != paused) {
        mqtt_camera(outputs->setup->mqtt, outputs->online && !paused);
    }
}

bool outputs_want_inspection(struct outputs *outputs)
{
    return http_wants_inspection(outputs->setup->http) ||
           config_marks_objects(outputs->setup->config);
}

// Returns the text that is to fill the setup's message.
static struct text begin_message(const struct outputs *outputs, enum outbox_kind kind, uint64_t seq)
{
    struct output_setup *setup = outputs->setup;
    setup->message->kind = kind;
    setup->message->stamp = outbox_stamp(ledger_outbox(setup->ledger), outputs->run, seq);
    return text_over(setup->message->text, setup->message_capacity);
}

void outputs_event(struct outputs *outputs, const struct event *event)
{
    struct output_setup *setup = outputs->setup;
    struct text text = begin_message(outputs, OUTBOX_EVENT, outputs->event_seq++);
    text_add(&text, ",");
    message_event_members(&text, event);
    text_add(&text, "}");
    setup->message->length = (uint32_t)text.length;
    alerts_event(setup->alerts, event, setup->message);
    if (event->corrects) {
        ledger_correct_meter(setup->ledger, event->index, event->value);
    }
    // An event that only says that a value is unknown changes no total, so it need not wait for
    // one.
    if (event->index >= 0 && isnan(event->value)) {
        outbox_add(ledger_outbox(setup->ledger), setup->message);
    } else {
        ledger_add_event(setup->ledger, setup->message);
    }
}

bool outputs_want_marks(struct outputs *outputs)
{
    return alerts_want_frame(outputs->setup->alerts);
}

void outputs_frame(struct outputs *outputs, struct report *report)
{
    struct output_setup *setup = outputs->setup;
    const double now = clock_monotonic(), latency = now - report->read_at;
    outputs_camera(outputs, true);
    ledger_publish_totals(setup->ledger, report->values);
    memcpy(setup->values, report->values, report->schema->value_count * sizeof(double));
    memcpy(setup->reasons, report->reasons, report->schema->value_count * sizeof(const char *));
    window_add(&setup->window, report, now);
    report->time = clock_unix() - latency;
    report->frame = outputs->telemetry.frames++;
    outputs->telemetry.frame_nanoseconds += (uint64_t)(latency * 1e9);
    alerts_frame(setup->alerts, report);
    http_frame(setup->http, report);
    mqtt_frame(setup->mqtt, report);
}

void outputs_drop(struct outputs *outputs, uint64_t frames)
{
    outputs->setup->window.dropped += frames;
    outputs->telemetry.dropped += frames;
}

static void print_summary(struct outputs *outputs, const struct text *summary)
{
    const int failure = outputs->printer->failure;
    if (failure == EPIPE) { // the reader has gone
        requests_add(&outputs->requests, FROM_SIGNAL, json_pack("{ss}", "command", "stop"));
    } else if (!writer_add_line(outputs->printer, summary->data, summary->length) || failure != 0) {
        log_warning_once(&outputs->print_warning, "cannot print summaries: %s",
                         failure ? strerror(failure) : "standard output is not being read");
    }
}

void outputs_summarise(struct outputs *outputs)
{
    struct output_setup *setup = outputs->setup;
    struct summary summary;
    if (!window_close(&setup->window, clock_monotonic(), &summary)) {
        return;
    }
    ledger_publish_totals(setup->ledger, setup->window.last);
    struct outbox_message *message = setup->message;
    struct text text = begin_message(outputs, OUTBOX_SUMMARY, outputs->summary_seq++);
    text_add(&text, ",");
    message_summary_members(&text, &summary);
    text_add(&text, "}");
    message->length = (uint32_t)text.length;
    outbox_add(ledger_outbox(setup->ledger), message);
    mqtt_summary(setup->mqtt, &summary);

    text_clear(&setup->summary);
    message_head(&setup->summary, message->stamp.run, message->stamp.seq, message->stamp.time);
    text_bytes(&setup->summary, message->text, message->length);
    if (outputs->printer) {
        print_summary(outputs, &setup->summary);
    }
}

double outputs_poll(struct outputs *outputs)
{
    alerts_frame(outputs->setup->alerts, NULL);
    if (clock_monotonic() >= window_deadline(&outputs->setup->window)) {
        outputs_summarise(outputs);
    }
    return window_deadline(&outputs->setup->window);
}

static void send_last_summary(struct outputs *outputs)
{
    ledger_flush(outputs->setup->ledger, outputs->setup->values, LAST_TOTALS_WAIT);
    outputs_summarise(outputs);
}

uint64_t outputs_drain(struct outputs *outputs, struct error *error)
{
    const struct mqtt_settings *settings = &outputs->setup->config->mqtt;
    struct outbox *outbox = ledger_outbox(outputs->setup->ledger);
    alerts_frame(outputs->setup->alerts, NULL);
    send_last_summary(outputs);
    if (!settings->enabled) {
        return 0;
    }
    mqtt_drain(outputs->mqtt);
    const uint64_t left = outbox_depth(outbox);
    error_set(error, EX_UNAVAILABLE,
              "the broker at %s:%d has not taken %" PRIu64 " messages%s; check mqtt.host and "
              "mqtt.port, or set mqtt.enabled = false",
              settings->host, settings->port, left,
              outbox_unsaved(outbox) > 0 ? "" : ", which are kept for the next run");
    return left;
}

static void await_actions(const struct alerts *alerts)
{
    const double deadline = clock_monotonic() + LAST_ACTIONS_WAIT;
    while (alerts_are_busy(alerts) && clock_monotonic() < deadline) {
        clock_sleep(-1, clock_monotonic() + ACTIONS_CHECK_PERIOD);
    }
}

void outputs_close(struct outputs *outputs)
{
    struct output_setup *setup = outputs->setup;
    if (setup) {
        alerts_flush(setup->alerts);
        send_last_summary(outputs);
        http_close(setup->http);
    }
    mqtt_close(outputs->mqtt);
    if (setup) {
        await_actions(setup->alerts);
        ledger_finish(setup->ledger);
    }
    free_setup(setup);
    outputs->setup = NULL;
    outputs->mqtt = NULL;
}
