// Tells the user how the teaching of classifiers is going. These are for a `struct learner`.
#pragma once

#include "model/learner.h"

// Judges each example by the others. Says how each class does, and names the examples that look
// mislabelled.
bool review_examples(const struct learner_context *context, const struct lesson *lessons, int count,
                     struct error *error);
// Says how the lessons of each classifier were answered, and names the wrong and the unknown.
void review_answers(const struct learner_context *context, const struct lesson *lessons, int count);
