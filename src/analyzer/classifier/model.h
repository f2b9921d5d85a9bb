// What a classifier has learned from its examples, and what it makes of a patch.
#pragma once

#include "analyzer/classifier/examples.h"

enum { NO_CLASS = -1 };

enum certainty {
    CERTAINTY_SURE,
    CERTAINTY_DOUBT, // it lies between two classes
    // It is unlike the examples, and so has no class.
    CERTAINTY_ODD_LIGHT,
    CERTAINTY_FAR,      // only if the classifier is strict
    CERTAINTY_BLINKING, // from blink.h
    // There is nothing to judge.
    CERTAINTY_DARK,
    CERTAINTY_FLAT,
    CERTAINTY_UNTAUGHT,
    CERTAINTY_COUNT,
};

// Why a zone has no class, for people.
extern const char *const certainty_reasons[CERTAINTY_COUNT];

struct verdict {
    enum certainty certainty;
    int class; // with the highest score, or NO_CLASS if there are no scores
    // How far each class's score is ahead of all the others: 1 for a usual example of it.
    float leads[MAX_CLASSES];
};

struct model;

// Leaves out each `stride`th example from the one at `first`, or none if `stride` is 0. NULL if
// memory is short; free() it.
struct model *model_fit(const struct example_set *set, bool strict, int first, int stride);
struct verdict model_judge(const struct model *model, const struct features *features);
