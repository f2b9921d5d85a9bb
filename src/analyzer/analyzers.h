// One camera's analyzers at work: those that are enabled, run in the order of the table. Only the
// thread that runs the camera may make these calls, unless one says otherwise.
#pragma once

#include "analyzer/table.h"

// All that it points to must outlive the analyzers.
struct analyzers_request {
    const struct analyzer_settings *settings;
    struct product_settings products;
    const struct schema *schema;
    struct tally *tally;
    struct store *store; // or NULL
    struct event_listener listener;
};

struct analyzers;

struct analyzers *analyzers_open(const struct analyzers_request *request, struct error *error);
// Takes NULL.
void analyzers_close(struct analyzers *analyzers);
// Whether they can all work on frames of this size.
bool analyzers_check_size(const struct analyzers *analyzers, int width, int height,
                          struct error *error);
// For another input: forgets all that they have seen, and keeps their resources. After a failure,
// they can only be restarted or closed.
bool analyzers_restart(struct analyzers *analyzers, struct error *error);
// What this analyzer's load() returned, or NULL if it is not enabled. Any thread may ask.
void *analyzers_resources(const struct analyzers *analyzers, const struct analyzer *analyzer);

// Fills in the report, counts into the tally, and raises the frame's events.
void analyzers_frame(struct analyzers *analyzers, struct report *report);
// The camera is gone. Every label becomes unknown, and raises its event.
void analyzers_interrupt(struct analyzers *analyzers);
// For a reload, after tally_inherit(). If the frames will be of another size, `same_frames` is
// false, and all is judged anew. It raises no event: the next frame raises those that are due.
void analyzers_inherit(struct analyzers *analyzers, const struct analyzers *previous,
                       bool same_frames);
// Gives the report that has just been analyzed its marks. An inspected one has them already.
void analyzers_draw(struct analyzers *analyzers, struct report *report);
void analyzers_relearn(struct analyzers *analyzers);
// The daemon is stopping, and its store is still open.
void analyzers_finish(struct analyzers *analyzers);
// Shows a lesson the report that was analyzed last, if its learner is an analyzer's.
bool analyzers_observe(const struct analyzers *analyzers, const struct report *report,
                       struct lesson *lesson, struct error *error);
