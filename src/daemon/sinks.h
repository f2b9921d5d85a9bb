// All that leaves the daemon: reports become summaries and events, and go to every enabled sink.
#pragma once

#include "base/log.h"
#include "daemon/config.h"
#include "report/window.h"

struct outlets {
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
    void *sinks[SINK_COUNT]; // NULL unless open
    struct window window;
    struct arena arena;
};

void outlets_init(struct outlets *outlets, bool prints);
// The configuration and the folder must outlive the next call of this. A failure leaves all closed.
bool outlets_open(struct outlets *outlets, const struct config *config, const char *state_folder,
                  struct error *error);
// Sends the last summary first. Safe on closed outlets. False if SINK_DRAIN was not achieved.
bool outlets_close(struct outlets *outlets, enum sink_ending ending, struct error *error);
// The same before a reload: a sink says goodbye only if `next`, which may be NULL, has no
// successor for it.
void outlets_hand_over(struct outlets *outlets, const struct config *next);

bool outlets_layout(struct outlets *outlets, const struct sink_layout *layout, struct error *error);
// Without a camera, every state is unknown.
void outlets_camera(struct outlets *outlets, bool online);
bool outlets_want_inspection(struct outlets *outlets);
// Gives the report its number in this run, and its time in Unix seconds.
void outlets_frame(struct outlets *outlets, struct report *report, double seconds_taken);
void outlets_drop(struct outlets *outlets, uint64_t frames);
// Ends the window now, and sends its summary if it has one.
void outlets_summarise(struct outlets *outlets);
