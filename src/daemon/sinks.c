#include "daemon/sinks.h"

#include "base/random.h"
#include "report/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const double TOTALS_WAIT = 0.1; // in seconds, at a stop or a reload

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
    if (!window_init(&sinks->window, schema, sinks->config->sinks.mqtt.interval, &sinks->arena) ||
        !totals_init(&sinks->totals, schema, sinks->context.store, &sinks->arena)) {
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

void sinks_adopt(void *context, struct store *former)
{
    struct sinks *sinks = context;
    totals_adopt(&sinks->totals, former);
    TELL_SINKS(sinks, adopt, former)
}

static void tell_held_events(struct sinks *sinks)
{
    for (struct numbered_event event; totals_take_event(&sinks->totals, &event);) {
        TELL_SINKS(sinks, event, &event)
    }
}

// `closing` says that the sinks are about to save what they hold. Returns when to call it again.
static double tend_totals(struct sinks *sinks, bool hurry, bool closing)
{
    const double now = clock_monotonic();
    totals_tend(&sinks->totals, now, hurry);
    tell_held_events(sinks);
    uint64_t unsaved = 0;
    for (int i = 0; i < SINK_COUNT && sinks->totals.told > 0 && !closing; i++) {
        if (sinks->open[i] && sink_table[i]->unsaved_events) {
            unsaved = MAX(unsaved, sink_table[i]->unsaved_events(sinks->open[i]));
        }
    }
    totals_forget_events(&sinks->totals, unsaved);
    const double next = totals_tend(&sinks->totals, now, hurry);
    tell_held_events(sinks);
    totals_fill(&sinks->totals, sinks->values);
    return next;
}

// Tells all that has been counted.
static void wait_for_totals(struct sinks *sinks, bool closing)
{
    const double end = clock_monotonic() + TOTALS_WAIT;
    for (double next; (next = tend_totals(sinks, true, closing)) < end;) {
        clock_sleep(-1, next);
    }
    totals_give_up(&sinks->totals);
    tend_totals(sinks, true, closing);
}

static void conclude(struct sinks *sinks, bool closing)
{
    wait_for_totals(sinks, closing);
    sinks_summarise(sinks);
}

static void inherit(struct sinks *sinks, struct sinks *previous)
{
    conclude(previous, true);
    if (previous->context.store != sinks->context.store &&
        previous->context.source_id == sinks->context.source_id) {
        totals_adopt(&sinks->totals, previous->context.store);
    }
    previous->started = false;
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
    // `status` shows these until the next frame.
    const struct schema *schema = sinks->context.schema;
    for (int i = 0; i < schema->value_count; i++) {
        const int from =
            previous ? schema_find(previous->context.schema, schema->values[i].path) : -1;
        sinks->values[i] = from < 0 ? NAN
                                    : field_carry(schema->values[i].field,
                                                  previous->context.schema->values[from].field,
                                                  previous->values[from]);
    }
    identity_save(&sinks->config->identity, sinks->context.store);
    window_restart(&sinks->window, clock_monotonic());
    TELL_SINKS(sinks, camera, sinks->online)
    TELL_SINKS(sinks, start, previous ? previous->open[sink] : NULL)
    sinks_close(previous);
    sinks->started = true;
    tend_totals(sinks, false, false);
}

void sinks_close(struct sinks *sinks)
{
    if (!sinks) {
        return;
    }
    if (sinks->started) {
        conclude(sinks, true);
    }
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

void sinks_event(struct sinks *sinks, const struct event *event)
{
    const struct numbered_event numbered = {sinks->run, sinks->event_seq++, clock_unix(),
                                            .event = *event};
    if (!totals_hold_event(&sinks->totals, &numbered)) {
        tell_held_events(sinks);
        TELL_SINKS(sinks, event, &numbered)
    }
}

// `values` is NULL if none is known.
static void set_values(struct sinks *sinks, const double *values)
{
    const struct schema *schema = sinks->context.schema;
    for (int i = 0; i < schema->value_count; i++) {
        if (schema->values[i].field->kind != VALUE_COUNTER) {
            sinks->values[i] = values ? values[i] : NAN;
        }
    }
}

// Replaces the totals with those that have been written.
static void count(struct sinks *sinks, struct report *report)
{
    struct daemon_totals *totals = &sinks->totals;
    for (int i = 0; i < totals->count; i++) {
        totals_count(totals, i, report->values);
    }
    totals_fill(totals, report->values);
}

void sinks_camera(struct sinks *sinks, bool online)
{
    if (online == sinks->online) {
        return;
    }
    sinks->online = online;
    TELL_SINKS(sinks, camera, online)
    if (!online) {
        set_values(sinks, NULL);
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
    const double now = clock_monotonic(), latency = now - report->read_at;
    sinks_camera(sinks, true);
    count(sinks, report);
    window_add(&sinks->window, report, now);
    report->time = clock_unix() - latency;
    report->frame = telemetry->frames++;
    telemetry->frame_nanoseconds += (uint64_t)(latency * 1e9);
    TELL_SINKS(sinks, frame, report)
    set_values(sinks, report->values);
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
    totals_fill(&sinks->totals, sinks->window.last);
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

double sinks_tend(struct sinks *sinks)
{
    const double next = tend_totals(sinks, false, false);
    if (clock_monotonic() >= window_deadline(&sinks->window)) {
        sinks_summarise(sinks);
    }
    return fmin(next, window_deadline(&sinks->window));
}

bool sinks_reset(struct sinks *sinks, const char *name, bool dry_run)
{
    const bool found = totals_reset(&sinks->totals, name, dry_run);
    if (found && !dry_run) {
        log_info("set the totals of %s to zero, as asked", name ? name : "every line and rule");
        wait_for_totals(sinks, false);
    }
    return found;
}

uint64_t sinks_drain(struct sinks *sinks, struct error *error)
{
    conclude(sinks, false);
    uint64_t left = 0;
    for (int i = 0; i < SINK_COUNT && left == 0; i++) {
        left = sinks->open[i] && sink_table[i]->drain ? sink_table[i]->drain(sinks->open[i], error)
                                                      : 0;
    }
    return left;
}
