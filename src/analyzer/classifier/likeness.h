// Whether a patch is close to some example of a class, as a strict classifier demands. It must be
// so as a whole, and in every cell: a person before a door, or a gap under it, changes only a few.
#pragma once

#include "analyzer/classifier/features.h"

struct kept_example {
    int class;
    struct features features;
};

// By how much a cell may differ from an example's, given how much this class's examples differ
// among themselves. They must be in the order of their classes.
int likeness_tolerance(const struct kept_example *examples, int count, int class);
bool likeness_is_close(const struct kept_example *examples, int count, int class, int tolerance,
                       const struct features *features);
