// All that leaves the daemon: reports become summaries and events, and go to every enabled sink.
#pragma once

#include "base/log.h"
#include "daemon/config.h"
#include "report/window.h"

struct sinks {
    // These carry on across reloads.
    bool prints;      // summaries on stdout
    bool reader_gone; // from stdout, which is a reason to stop
    struct log_repeat print_repeat;
    uint64_t run, summary_seq, event_seq;
    struct telemetry telemetry;
    bool camera_online;
    enum state states[MAX_STATES];

    // These belong to one configuration.
    const struct config *config;
    struct sink_context context;
    void *open[SINK_COUNT]; // NULL unless open
    struct window window;
    struct arena arena;
};

void sinks_init(struct sinks *sinks, bool prints);
// The configuration and the folder must outlive the next call of this. A failure leaves all closed.
bool sinks_open(struct sinks *sinks, const struct config *config, const char *state_folder,
                struct error *error);
// Sends the last summary first. Safe on closed sinks. False if SINK_DRAIN was not achieved.
bool sinks_close(struct sinks *sinks, enum sink_ending ending, struct error *error);
// The same before a reload: a sink says goodbye only if `next`, which may be NULL, has no
// successor for it.
void sinks_hand_over(struct sinks *sinks, const struct config *next);

bool sinks_layout(struct sinks *sinks, const struct sink_layout *layout, struct error *error);
// Without a camera, every state is unknown.
void sinks_camera(struct sinks *sinks, bool online);
bool sinks_want_inspection(struct sinks *sinks);
// Gives the report its number in this run, and its time in Unix seconds.
void sinks_frame(struct sinks *sinks, struct report *report, double seconds_taken);
void sinks_drop(struct sinks *sinks, uint64_t frames);
// Ends the window now, and sends its summary if it has one.
void sinks_summarise(struct sinks *sinks);
