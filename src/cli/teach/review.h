// Tells the user how the teaching is going.
#pragma once

#include "cli/teach/lessons.h"

// Judges each example by the others. Prints how each class does, and names the examples that look
// mislabelled.
bool review_examples(const struct classifier_settings *classifier, struct error *error);
// Prints how the lessons of each classifier were answered, and names the wrong and the unknown.
void review_answers(const struct lessons *lessons);
