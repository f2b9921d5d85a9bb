// Ridge regression from features to classes: each class's score is a weighted sum of the features,
// which is near 1 for its own examples and near 0 for the others.
#pragma once

#include "analyzer/classifier/examples.h"

struct ridge {
    float weights[MAX_CLASSES][FEATURE_COUNT];
    float biases[MAX_CLASSES];
};

// The examples are in the order of their classes, and those of two classes at least. Each class
// weighs the same, however many it has. False if memory is short.
bool ridge_fit(struct ridge *ridge, const struct example *const *examples, int count);
float ridge_score(const struct ridge *ridge, int class, const struct features *features);
