#include "daemon/sinks.h"

#include "base/clock.h"
#include "base/hash.h"
#include "daemon/signals.h"
#include "report/json.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

// Makes a call on each open sink that has it.
#define TELL_SINKS(outlets, call, argument)                                                        \
    for (int sink = 0; sink < SINK_COUNT; sink++) {                                                \
        if ((outlets)->sinks[sink] && sink_table[sink]->call) {                                    \
            sink_table[sink]->call((outlets)->sinks[sink], argument);                              \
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

void outlets_init(struct outlets *outlets, bool prints)
{
    *outlets = (struct outlets){.prints = prints, .run = new_run_number()};
}

// A state that keeps its name keeps its value, so that a reload raises no event.
static void carry_states(struct outlets *outlets, const struct schema *next)
{
    const struct schema *previous = outlets->config ? &outlets->config->schema : NULL;
    enum state carried[MAX_STATES] = {0};
    for (int i = 0; i < next->state_count; i++) {
        carried[i] = STATE_UNKNOWN;
        for (int j = 0; previous && j < previous->state_count; j++) {
            if (strcmp(next->states[i].name, previous->states[j].name) == 0) {
                carried[i] = outlets->states[j];
            }
        }
    }
    memcpy(outlets->states, carried, sizeof carried);
}

static bool open_sinks(struct outlets *outlets, const struct config *config, struct error *error)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        const struct sink_type *type = sink_table[i];
        const void *settings = sink_settings_at(&config->sinks, i);
        if (!type->enabled(settings)) {
            continue;
        }
        outlets->sinks[i] = type->open(settings, &outlets->context, error);
        if (!outlets->sinks[i]) {
            return false;
        }
        if (outlets->camera_online && type->camera) {
            type->camera(outlets->sinks[i], true);
        }
    }
    return true;
}

bool outlets_open(struct outlets *outlets, const struct config *config, const char *state_folder,
                  struct error *error)
{
    outlets->context = (struct sink_context){
        .name = config->name,
        .schema = &config->schema,
        .state_folder = state_folder,
        .telemetry = &outlets->telemetry,
        .request_relearn = signals_request_relearn,
    };
    const uint64_t dropped = outlets->window.dropped;
    const bool opened =
        window_init(&outlets->window, &config->schema, config->sinks.mqtt.interval, &outlets->arena)
            ? open_sinks(outlets, config, error)
            : error_set(error, EX_OSERR, "memory is short");
    outlets->window.dropped = dropped;
    if (!opened) {
        outlets_hand_over(outlets, outlets->config);
        return false;
    }
    window_restart(&outlets->window, clock_monotonic());
    carry_states(outlets, &config->schema);
    outlets->config = config;
    return true;
}

static bool close_sink(struct outlets *outlets, int index, enum sink_ending ending,
                       struct error *error)
{
    void *sink = outlets->sinks[index];
    outlets->sinks[index] = NULL;
    return !sink || sink_table[index]->close(sink, ending, error);
}

bool outlets_close(struct outlets *outlets, enum sink_ending ending, struct error *error)
{
    outlets_summarise(outlets);
    bool delivered = true;
    for (int i = 0; i < SINK_COUNT; i++) {
        delivered &= close_sink(outlets, i, ending, error);
    }
    arena_free(&outlets->arena);
    return delivered;
}

void outlets_hand_over(struct outlets *outlets, const struct config *next)
{
    struct error ignored;
    outlets_summarise(outlets);
    for (int i = 0; i < SINK_COUNT; i++) {
        if (!next || strcmp(outlets->context.name, next->name) != 0 ||
            !sink_table[i]->enabled(sink_settings_at(&next->sinks, i))) {
            close_sink(outlets, i, SINK_STOP, &ignored);
        }
    }
    outlets_close(outlets, SINK_RELOAD, &ignored);
}

bool outlets_layout(struct outlets *outlets, const struct sink_layout *layout, struct error *error)
{
    for (int i = 0; i < SINK_COUNT; i++) {
        if (outlets->sinks[i] && sink_table[i]->layout &&
            !sink_table[i]->layout(outlets->sinks[i], layout, error)) {
            return false;
        }
    }
    return true;
}

static void set_state(struct outlets *outlets, int index, enum state value)
{
    if (outlets->states[index] == value) {
        return;
    }
    outlets->states[index] = value;
    const struct event event = {outlets->run, outlets->event_seq++, clock_unix(), index, value};
    TELL_SINKS(outlets, event, &event)
}

void outlets_camera(struct outlets *outlets, bool online)
{
    if (online == outlets->camera_online) {
        return;
    }
    outlets->camera_online = online;
    TELL_SINKS(outlets, camera, online)
    for (int i = 0; !online && i < outlets->config->schema.state_count; i++) {
        set_state(outlets, i, STATE_UNKNOWN);
    }
}

bool outlets_want_inspection(struct outlets *outlets)
{
    bool wanted = false;
    for (int i = 0; i < SINK_COUNT; i++) {
        if (outlets->sinks[i] && sink_table[i]->wants_inspection) {
            wanted |= sink_table[i]->wants_inspection(outlets->sinks[i]);
        }
    }
    return wanted;
}

void outlets_frame(struct outlets *outlets, struct report *report, double seconds_taken)
{
    const double now = clock_monotonic();
    outlets_camera(outlets, true);
    window_add(&outlets->window, report, now);
    report->time = clock_unix() - (now - report->time);
    report->frame = outlets->telemetry.frames++;
    outlets->telemetry.frame_nanoseconds += (uint64_t)(seconds_taken * 1e9);
    for (int i = 0; i < report->schema->state_count; i++) {
        set_state(outlets, i, report->states[i]);
    }
    TELL_SINKS(outlets, frame, report)
}

void outlets_drop(struct outlets *outlets, uint64_t frames)
{
    outlets->window.dropped += frames;
    outlets->telemetry.dropped += frames;
}

static void print_summary(struct outlets *outlets, const struct summary *summary)
{
    char buffer[4 * KIB];
    struct text text = text_over(buffer, sizeof buffer);
    text.drain = stdout;
    json_summary(&text, summary);
    text_add(&text, "\n");
    text_flush(&text);
    if (fflush(stdout) != 0) {
        outlets->reader_gone = errno == EPIPE;
        log_warning_once(&outlets->print_repeat, "cannot print summaries: %s", strerror(errno));
    }
    clearerr(stdout);
}

void outlets_summarise(struct outlets *outlets)
{
    struct summary summary;
    if (!window_close(&outlets->window, clock_monotonic(), &summary)) {
        return;
    }
    summary.run = outlets->run;
    summary.seq = outlets->summary_seq++;
    summary.time = clock_unix();
    TELL_SINKS(outlets, summary, &summary)
    if (outlets->prints) {
        print_summary(outlets, &summary);
    }
}
