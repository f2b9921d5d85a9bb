#include "daemon/sinks.h"

#include "base/random.h"
#include "report/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Makes a call on each open sink that has it.
#define TELL_SINKS(sinks, call, argument)                                                          \
    for (int sink = 0; sink < SINK_COUNT; sink++) {                                                \
        if ((sinks)->open[sink] && sink_table[sink]->call) {                                       \
            sink_table[sink]->call((sinks)->open[sink], argument);                                 \
        }                                                                                          \
    }

static bool prepare_each(struct sinks *sinks, const struct sinks *previous, struct error *error)
{
    const struct schema *schema = sinks->context.schema;
    const size_t capacity = message_capacity(schema);
    char *buffer = arena_alloc(&sinks->arena, capacity);
    sinks->values = arena_alloc(&sinks->arena, schema->value_count * sizeof(double));
    if (!window_init(&sinks->window, schema, sinks->config->sinks.mqtt.interval, &sinks->arena)) {
        return error_no_memory(error);
    }
    sinks->summary = text_over(buffer, capacity);
    for (int i = 0; i < SINK_COUNT; i++) {
        const void *settings = sink_settings_at(&sinks->config->sinks, i);
        if (!sink_table[i]->enabled(settings)) {
            continue;
        }
        sinks->open[i] = sink_table[i]->prepare(settings, &sinks->context,
                                                previous ? previous->open[i] : NULL, error);
        if (!sinks->open[i]) {
            return false;
        }
    }
    return true;
}

struct sinks *sinks_prepare(const struct config *config, const struct sink_context *context,
                            struct writer *printer, const struct sinks *previous,
                            struct error *error)
{
    struct sinks *sinks = malloc(sizeof *sinks);
    if (!sinks) {
        error_no_memory(error);
        return NULL;
    }
    *sinks = (struct sinks){config, *context, printer, .run = random_number() >> 11};
    if (!prepare_each(sinks, previous, error)) {
        sinks_close(sinks);
        return NULL;
    }
    return sinks;
}

void sinks_adopt(void *sinks, struct store *former)
{
    TELL_SINKS((struct sinks *)sinks, adopt, former)
}

static void inherit(struct sinks *sinks, struct sinks *previous)
{
    sinks_summarise(previous);
    sinks->window.dropped = previous->window.dropped;
    sinks->online = previous->online;
    sinks->run = previous->run;
    sinks->summary_seq = previous->summary_seq;
    sinks->event_seq = previous->event_seq;
    if (previous->summary.length < sinks->summary.capacity) {
        text_add(&sinks->summary, previous->summary.data);
    }
}

void sinks_start(struct sinks *sinks, struct sinks *previous)
{
    if (previous) {
        inherit(sinks, previous);
    }
    // A state that keeps its name keeps its value, so that a reload raises no event.
    const struct schema *schema = sinks->context.schema;
    for (int i = 0; i < schema->value_count; i++) {
        const int from =
            previous ? schema_find(previous->context.schema, schema->values[i].path) : -1;
        sinks->values[i] = from < 0 ? NAN : previous->values[from];
    }
    identity_save(&sinks->config->identity, sinks->context.store);
    window_restart(&sinks->window, clock_monotonic());
    TELL_SINKS(sinks, camera, sinks->online)
    TELL_SINKS(sinks, start, previous ? previous->open[sink] : NULL)
    sinks_close(previous);
}

void sinks_close(struct sinks *sinks)
{
    if (!sinks) {
        return;
    }
    sinks_summarise(sinks);
    for (int i = 0; i < SINK_COUNT; i++) {
        if (sinks->open[i]) {
            sink_table[i]->close(sinks->open[i]);
        }
    }
    arena_free(&sinks->arena);
    free(sinks);
}

bool sinks_layout(struct sinks *sinks, const struct camera_info *info, struct error *error)
{
    sinks->camera = *info;
    for (int i = 0; i < SINK_COUNT && info->width > 0; i++) {
        if (sinks->open[i] && !sink_table[i]->layout(sinks->open[i], info, error)) {
            return false;
        }
    }
    return true;
}

// `values` is NULL if none is known.
static void set_value(struct sinks *sinks, int index, const double *values)
{
    const struct schema *schema = sinks->context.schema;
    const struct field *field = schema->values[index].field;
    const double value = values ? values[index] : NAN;
    if (field_is_state(field) &&
        state_from_value(value) != state_from_value(sinks->values[index])) {
        const int watched = values && field->watched ? schema_find(schema, field->watched) : -1;
        const struct event event = {
            sinks->run, sinks->event_seq++,      clock_unix(),
            index,      state_from_value(value), watched < 0 ? NAN : values[watched]};
        TELL_SINKS(sinks, event, &event)
    }
    sinks->values[index] = value;
}

void sinks_camera(struct sinks *sinks, bool online)
{
    if (online == sinks->online) {
        return;
    }
    sinks->online = online;
    TELL_SINKS(sinks, camera, online)
    for (int i = 0; !online && i < sinks->context.schema->value_count; i++) {
        set_value(sinks, i, NULL);
    }
}

bool sinks_want_inspection(struct sinks *sinks)
{
    bool wanted = false;
    for (int i = 0; i < SINK_COUNT; i++) {
        wanted |= sinks->open[i] && sink_table[i]->wants_inspection(sinks->open[i]);
    }
    return wanted;
}

void sinks_frame(struct sinks *sinks, struct report *report)
{
    struct telemetry *telemetry = sinks->context.telemetry;
    const double now = clock_monotonic(), latency = now - report->time;
    sinks_camera(sinks, true);
    window_add(&sinks->window, report, now);
    report->time = clock_unix() - latency;
    report->frame = telemetry->frames++;
    telemetry->frame_nanoseconds += (uint64_t)(latency * 1e9);
    TELL_SINKS(sinks, frame, report)
    for (int i = 0; i < report->schema->value_count; i++) {
        set_value(sinks, i, report->values);
    }
}

void sinks_drop(struct sinks *sinks, uint64_t frames)
{
    sinks->window.dropped += frames;
    sinks->context.telemetry->dropped += frames;
}

static void print_summary(struct sinks *sinks)
{
    const int failure = sinks->printer->failure;
    if (failure == EPIPE) {
        sinks->context.command(COMMAND_STOP); // the reader has gone
    } else if (!writer_add_line(sinks->printer, sinks->summary.data, sinks->summary.length) ||
               failure != 0) {
        log_warning_once(&sinks->print_warning, "cannot print summaries: %s",
                         failure ? strerror(failure) : "standard output is not being read");
    }
}

void sinks_summarise(struct sinks *sinks)
{
    struct summary summary;
    if (!window_close(&sinks->window, clock_monotonic(), &summary)) {
        return;
    }
    summary.run = sinks->run;
    summary.seq = sinks->summary_seq++;
    summary.time = clock_unix();
    TELL_SINKS(sinks, summary, &summary)
    text_clear(&sinks->summary);
    message_summary(&sinks->summary, &summary);
    if (sinks->printer) {
        print_summary(sinks);
    }
}

uint64_t sinks_drain(struct sinks *sinks, struct error *error)
{
    uint64_t left = 0;
    for (int i = 0; i < SINK_COUNT && left == 0; i++) {
        left = sinks->open[i] && sink_table[i]->drain ? sink_table[i]->drain(sinks->open[i], error)
                                                      : 0;
    }
    return left;
}
