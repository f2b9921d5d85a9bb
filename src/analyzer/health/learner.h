// Learns a scene as the median of samples spread over some seconds, which leaves out anything that
// only passes through.
#pragma once

#include "analyzer/health/view.h"

enum { LEARNER_SAMPLES = 9 };

// A zeroed learner is ready for use.
struct view_learner {
    int count; // set it to 0 to start afresh
    struct scene samples[LEARNER_SAMPLES];
    double times[LEARNER_SAMPLES];
    struct scene_view median, sample;
};

// Takes a scene that has enough light. Returns the learned scene once the samples of the last
// `seconds` are similar and have texture, and NULL until then.
const struct scene *learner_feed(struct view_learner *learner, const struct scene *scene,
                                 double time, double seconds);
