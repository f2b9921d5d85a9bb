#include "daemon/sinks.h"

#include "base/clock.h"
#include "base/hash.h"
#include "daemon/signals.h"
#include "report/json.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

// Makes a call on each open sink that has it.
#define TELL_SINKS(sinks, call, argument)                                                          \
    for (int sink = 0; sink < SINK_COUNT; sink++) {                                                \
        if ((sinks)->open[sink] && sink_table[sink]->call) {                                       \
            sink_table[sink]->call((sinks)->open[sink], argument);                                 \
        }                                                                                          \
    }

// From the bytes that the kernel gives each process, which never wait for entropy at boot.
static uint64_t new_run_number(void)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval() returns addresses as integers
    const void *random = (const void *)getauxval(AT_RANDOM);
    const double now = clock_unix();
    return hash_bytes(hash_bytes(HASH_START, random, 16), &now, sizeof now) >> 11;
}

void sinks_init(struct sinks *sinks, bool prints)
{
    *sinks = (struct sinks){.prints = prints, .run = new_run_number()};
}

// A state that keeps its name keeps its value, so that a reload raises no event.
static void carry_states(struct sinks *sinks, const struct schema *next)
{
    const struct schema *previous = sinks->config ? &sinks->config->schema : NULL;
    enum state carried[MAX_STATES] = {0};
    for (int i = 0; i < next->state_count; i++) {
        carried[i] = STATE_UNKNOWN;
        for (int j = 0; previous && j < previous->state_count; j++) {
            if (strcmp(next->states[i].name, previous->states[j].name) == 0) {
                carried[i] = sinks->states[j];
            }
        }
    }
    memcpy(sinks->states, carried, sizeof carried);
}

static bool open_sinks(struct sinks *sinks, const struct config *config, struct error *error)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        const struct sink_type *type = sink_table[i];
        const void *settings = sink_settings_at(&config->sinks, i);
        if (!type->enabled(settings)) {
            continue;
        }
        sinks->open[i] = type->open(settings, &sinks->context, error);
        if (!sinks->open[i]) {
            return false;
        }
        if (sinks->camera_online && type->camera) {
            type->camera(sinks->open[i], true);
        }
    }
    return true;
}

bool sinks_open(struct sinks *sinks, const struct config *config, const char *state_folder,
                struct error *error)
{
    sinks->context = (struct sink_context){
        .name = config->name,
        .schema = &config->schema,
        .state_folder = state_folder,
        .telemetry = &sinks->telemetry,
        .request_relearn = signals_request_relearn,
    };
    const uint64_t dropped = sinks->window.dropped;
    const bool opened =
        window_init(&sinks->window, &config->schema, config->sinks.mqtt.interval, &sinks->arena)
            ? open_sinks(sinks, config, error)
            : error_set(error, EX_OSERR, "memory is short");
    sinks->window.dropped = dropped;
    if (!opened) {
        sinks_hand_over(sinks, sinks->config);
        return false;
    }
    window_restart(&sinks->window, clock_monotonic());
    carry_states(sinks, &config->schema);
    sinks->config = config;
    return true;
}

static bool close_sink(struct sinks *sinks, int index, enum sink_ending ending, struct error *error)
{
    void *sink = sinks->open[index];
    sinks->open[index] = NULL;
    return !sink || sink_table[index]->close(sink, ending, error);
}

bool sinks_close(struct sinks *sinks, enum sink_ending ending, struct error *error)
{
    sinks_summarise(sinks);
    bool delivered = true;
    for (int i = 0; i < SINK_COUNT; i++) {
        delivered &= close_sink(sinks, i, ending, error);
    }
    arena_free(&sinks->arena);
    return delivered;
}

void sinks_hand_over(struct sinks *sinks, const struct config *next)
{
    struct error ignored;
    sinks_summarise(sinks);
    for (int i = 0; i < SINK_COUNT; i++) {
        if (!next || strcmp(sinks->context.name, next->name) != 0 ||
            !sink_table[i]->enabled(sink_settings_at(&next->sinks, i))) {
            close_sink(sinks, i, SINK_STOP, &ignored);
        }
    }
    sinks_close(sinks, SINK_RELOAD, &ignored);
}

bool sinks_layout(struct sinks *sinks, const struct sink_layout *layout, struct error *error)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        if (sinks->open[i] && sink_table[i]->layout &&
            !sink_table[i]->layout(sinks->open[i], layout, error)) {
            return false;
        }
    }
    return true;
}

static void set_state(struct sinks *sinks, int index, enum state value)
{
    if (sinks->states[index] == value) {
        return;
    }
    sinks->states[index] = value;
    const struct event event = {sinks->run, sinks->event_seq++, clock_unix(), index, value};
    TELL_SINKS(sinks, event, &event)
}

void sinks_camera(struct sinks *sinks, bool online)
{
    if (online == sinks->camera_online) {
        return;
    }
    sinks->camera_online = online;
    TELL_SINKS(sinks, camera, online)
    for (int i = 0; !online && i < sinks->config->schema.state_count; i++) {
        set_state(sinks, i, STATE_UNKNOWN);
    }
}

bool sinks_want_inspection(struct sinks *sinks)
{
    bool wanted = false;
    for (int i = 0; i < SINK_COUNT; i++) {
        if (sinks->open[i] && sink_table[i]->wants_inspection) {
            wanted |= sink_table[i]->wants_inspection(sinks->open[i]);
        }
    }
    return wanted;
}

void sinks_frame(struct sinks *sinks, struct report *report, double seconds_taken)
{
    const double now = clock_monotonic();
    sinks_camera(sinks, true);
    window_add(&sinks->window, report, now);
    report->time = clock_unix() - (now - report->time);
    report->frame = sinks->telemetry.frames++;
    sinks->telemetry.frame_nanoseconds += (uint64_t)(seconds_taken * 1e9);
    for (int i = 0; i < report->schema->state_count; i++) {
        set_state(sinks, i, report->states[i]);
    }
    TELL_SINKS(sinks, frame, report)
}

void sinks_drop(struct sinks *sinks, uint64_t frames)
{
    sinks->window.dropped += frames;
    sinks->telemetry.dropped += frames;
}

static void print_summary(struct sinks *sinks, const struct summary *summary)
{
    char buffer[4 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = stdout;
    json_summary(&text, summary);
    text_add(&text, "\n");
    text_flush(&text);
    if (fflush(stdout) != 0) {
        sinks->reader_gone = errno == EPIPE;
        log_warning_once(&sinks->print_repeat, "cannot print summaries: %s", strerror(errno));
    }
    clearerr(stdout);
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
    if (sinks->prints) {
        print_summary(sinks, &summary);
    }
}
