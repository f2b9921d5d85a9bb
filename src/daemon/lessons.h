// Takes what the user teaches, with `camstat teach` or on the page, to the analyzers and metrics
// that it is for.
#pragma once

#include "daemon/config.h"
#include "model/learner.h"

// Zeroed but for its configuration and `out`, it is empty.
struct lessons {
    const struct config *config;
    FILE *out;        // for what the learners say
    const char *file; // the labels file, or NULL
    struct lesson *items;
    int count, capacity;
    bool needs_reload; // something was stored that a running daemon reads only at a reload
};

// Adds a lesson for each value that `name` names, in whatever letter case and with * for any part.
// `picture` may be NULL.
bool lessons_add(struct lessons *lessons, const char *picture, int line, const char *name,
                 const char *value, struct error *error);
void lessons_free(struct lessons *lessons);
bool lessons_need_picture(const struct lessons *lessons);
// Puts the labels file and the line, if there is one, before the message. Returns false.
bool lessons_blame(const struct lessons *lessons, int line, struct error *error);

// The next three functions need lessons whose pictures have been observed. They may reorder the
// lessons.

bool lessons_learn(struct lessons *lessons, struct error *error);
// Says how the learners of these lessons are doing or, if there are none, how all are.
bool lessons_review(struct lessons *lessons, struct error *error);
// Says how each lesson was answered.
void lessons_score(struct lessons *lessons);

// Teaches what an event of the history was.
bool lessons_learn_event(struct lessons *lessons, int64_t id, const char *value,
                         struct error *error);
