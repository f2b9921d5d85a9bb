// What analyzers give besides plain measurements: counts, labels and events. Only the frame loop
// may call these.
#pragma once

#include "model/report.h"
#include "model/tally.h"

struct event_listener {
    void (*on_event)(void *context, const struct event *event); // may be NULL
    void *context;
};

// What the events have last said about a label.
struct announcement {
    bool made;    // since the camera was opened
    double value; // NAN until then
};

struct analyzer_output {
    const struct schema *schema;
    struct tally *tally;
    struct event_listener listener;
    struct announcement *announcements; // one for each value of the schema
    struct event_list *events;          // raised since the frame began
};

// --- For an analyzer

void output_raise(const struct analyzer_output *output, const struct event *event);
// Adds to a counter, in the tally and in the report. Returns the total.
double output_count(const struct analyzer_output *output, struct report *report, int index,
                    double amount);
// Starts or stops a counter of seconds. It grows from this frame on, with no further call.
void output_run_timer(const struct analyzer_output *output, int index, bool running);
// Sets a label in the report, and raises its field's event if it has changed. `details` fill the
// fields that the event has after the label's own; they are null if it is NULL.
void output_set_label(const struct analyzer_output *output, struct report *report, int index,
                      double value, const struct event_value *details);
// The same for a state, with no details.
void output_set_state(const struct analyzer_output *output, struct report *report, int index,
                      enum state state);

// --- For the table of analyzers

// Forgets what has been announced.
void output_clear(const struct analyzer_output *output);
// Puts the totals into a frame's report before any analyzer reads it, and empties the list of
// events.
void output_begin_frame(const struct analyzer_output *output, struct report *report);
// Announces that every label is unknown.
void output_announce_unknown(const struct analyzer_output *output);
// So that a label which keeps its path through a reload raises no event.
void output_inherit(const struct analyzer_output *output, const struct analyzer_output *previous);
