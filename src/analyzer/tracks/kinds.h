// Tells a crossing's kind from taught examples, by its shape, size, speed and place. It takes the
// kind of the nearest example, on scales that it learns from how much each kind's examples differ.
#pragma once

#include "analyzer/tracks/passages.h"

enum { MAX_KIND_EXAMPLES = 500, KIND_FEATURE_COUNT = 7 };

struct kind_example {
    char kind[KIND_NAME_SIZE];
    float features[KIND_FEATURE_COUNT];
};

// It starts zeroed.
struct kind_model {
    struct kind_example examples[MAX_KIND_EXAMPLES];
    int count;
    float weights[KIND_FEATURE_COUNT]; // one over each feature's variance within a kind
};

// Adds a crossing that has its kind, if there is room. Fit the model after the last.
void kinds_add(struct kind_model *model, const struct passage *passage);
void kinds_fit(struct kind_model *model);
// Its kind, which may be KIND_NONE. NULL if it is like no example.
const char *kinds_judge(const struct kind_model *model, const struct passage *passage);
// What the other examples make of one of them.
const char *kinds_judge_example(const struct kind_model *model, int index);
