// All that leaves the daemon under one configuration: reports become summaries and events, and go
// to every enabled sink. From sinks_start() on, the daemon's lock must be held.
#pragma once

#include "base/log.h"
#include "base/text.h"
#include "base/writer.h"
#include "daemon/config.h"
#include "daemon/totals.h"
#include "report/window.h"

struct sinks {
    const struct config *config;
    struct sink_context context;
    struct writer *printer; // of summaries on stdout, or NULL
    void *open[SINK_COUNT]; // NULL unless enabled
    struct window window;
    struct daemon_totals totals;
    struct text summary; // the latest
    double *values;      // of the latest frame; NAN without a camera
    struct camera_info camera;
    struct arena arena;
    bool started; // and has not handed over

    // These carry on across reloads.
    bool online;
    uint64_t run, summary_seq, event_seq;
    struct log_repeat print_warning;
};

// The calls are those of report/sink.h. `previous` may be NULL.
struct sinks *sinks_prepare(const struct config *config, const struct sink_context *context,
                            struct writer *printer, const struct sinks *previous,
                            struct error *error);
// Takes a `struct sinks`, as identity_visit_former() wants.
void sinks_adopt(void *context, struct store *former);
// Closes `previous`.
void sinks_start(struct sinks *sinks, struct sinks *previous);
// Sends the last summary first. Takes NULL.
void sinks_close(struct sinks *sinks);

// Does nothing for a camera that has not answered.
bool sinks_layout(struct sinks *sinks, const struct camera_info *info, struct error *error);
// Without a camera, every state is unknown.
void sinks_camera(struct sinks *sinks, bool online);
bool sinks_want_inspection(struct sinks *sinks);
void sinks_event(struct sinks *sinks, const struct event *event);
// Gives the report its number in this run, and its time in Unix seconds.
void sinks_frame(struct sinks *sinks, struct report *report);
void sinks_drop(struct sinks *sinks, uint64_t frames);
// Sends what is due, and returns when more will be.
double sinks_tend(struct sinks *sinks);
// As totals_reset().
bool sinks_reset(struct sinks *sinks, const char *name, bool dry_run);
// Ends the window now, and sends its summary if it has one.
void sinks_summarise(struct sinks *sinks);
uint64_t sinks_drain(struct sinks *sinks, struct error *error);
