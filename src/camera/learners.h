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
