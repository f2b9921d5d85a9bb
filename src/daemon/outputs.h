// Everything that leaves the daemon. Reports become summaries, and summaries and events go to the
// ledger, the broker, the page and standard output. The outputs last as long as the daemon, and a
// reload hands them a new setup. The daemon's lock must be held for every call that takes the
// outputs, except outputs_prepare().
#pragma once

#include "base/log.h"
#include "base/text.h"
#include "base/writer.h"
#include "daemon/alerts.h"
#include "report/window.h"

// What depends on the configuration.
struct output_setup {
    const struct config *config;
    struct service_context context;
    struct ledger *ledger;
    struct mqtt_setup *mqtt; // these two are NULL unless they are enabled
    struct http *http;
    struct alerts *alerts;
    struct window window;
    double *values;       // of the latest frame; NAN without a camera
    const char **reasons; // why those are unknown, as in a report
    struct camera_info camera;
    struct text summary;            // the latest
    struct outbox_message *message; // a buffer for the message that is on its way to the ledger
    size_t message_capacity;
    struct arena arena;
};

struct outputs {
    struct telemetry telemetry;
    struct requests requests, downloads; // as in a service_context
    struct writer *printer;              // of summaries on stdout, or NULL
    struct mqtt *mqtt;
    struct output_setup *setup; // NULL before the first commit, and after the close

    bool online;
    uint64_t run, summary_seq, event_seq;
    struct log_repeat print_warning;
};

// Call outputs_close() whatever the result.
bool outputs_open(struct outputs *outputs, struct writer *printer, struct error *error);
// Sends the last summary, disconnects from the broker, and has the ledger write all that it can.
void outputs_close(struct outputs *outputs);

// Does every step that can fail, with no visible effect on the running setup.
struct output_setup *outputs_prepare(struct outputs *outputs, const struct config *config,
                                     struct ledger *ledger, struct error *error);
// Frees a setup that was never committed. Accepts NULL.
void outputs_discard(struct output_setup *setup);
// Activates the setup, for a camera with this tally. The previous setup sends its summary, and is
// freed.
void outputs_commit(struct outputs *outputs, struct output_setup *setup, struct tally *tally);
// Before the first frame of each plan, which may be before the commit. It does nothing for a camera
// that has not answered.
bool outputs_layout(struct output_setup *setup, const struct camera_info *info, size_t frame_bytes,
                    struct error *error);

// Without a camera, every value is unknown.
void outputs_camera(struct outputs *outputs, bool online);
// Says that the camera has been closed on request, or no longer is.
void outputs_pause(struct outputs *outputs, bool paused);
bool outputs_want_inspection(struct outputs *outputs);
// The event is held back until the next ledger_exchange(), so that it is stored with its total.
void outputs_event(struct outputs *outputs, const struct event *event);
// Call it once for each frame, before outputs_frame(). Returns whether the frame's report must have
// its marks.
bool outputs_want_marks(struct outputs *outputs);
// Gives the report its number in this run, its time in Unix seconds, and the totals that may be
// published.
void outputs_frame(struct outputs *outputs, struct report *report);
void outputs_drop(struct outputs *outputs, uint64_t frames);
// Ends the window now, and sends its summary if it has one.
void outputs_summarise(struct outputs *outputs);
// Sends a summary if it is due, and returns when the next will be.
double outputs_poll(struct outputs *outputs);
// No more frames will come. Returns how many messages are undelivered; if any, the error says so.
uint64_t outputs_drain(struct outputs *outputs, struct error *error);
