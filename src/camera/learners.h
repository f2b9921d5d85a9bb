// The analyzers and metrics of a camera that can be taught.
#pragma once

#include "camera/settings.h"
#include "model/learner.h"

enum { MAX_LEARNERS = ANALYZER_COUNT + METRIC_COUNT };

struct learner_entry {
    const struct learner *learner;
    const void *settings; // those of its analyzer or metric
};

struct learner_list {
    int count;
    struct learner_entry items[MAX_LEARNERS];
};

// Lists those that are enabled. The list points into the settings.
struct learner_list learners_list(const struct camera_settings *settings);
// Adds what each metric has been taught to its settings. `folder` is as in a learner's context.
void learners_recall(struct camera_settings *settings, const char *folder,
                     const struct given_keys *given);
// Puts one learner's lessons first, in the order of the labels file. Returns how many it has.
int learners_bring_to_front(const struct learner *learner, struct lesson *lessons, int count);
