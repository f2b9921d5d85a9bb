// Notices that a zone goes back and forth between two classes, as a blinking lamp does.
#pragma once

#include "analyzer/classifier/model.h"

struct blink {
    int class, previous; // of the sure verdicts: the latest, and the one before it changed
    int changes;         // between just those two, with no long pause
    double changed_at;
    double phases[2]; // seconds between the last three changes
};

#define BLINK_START ((struct blink){NO_CLASS, NO_CLASS, .changed_at = -INFINITY})

// Takes each of a zone's verdicts, and returns it as it is unless the zone blinks. Then the verdict
// is for the class that stands for such blinking. If the classifier has none, the verdict is for no
// class, unless its `delay` is short enough to follow the blinks.
struct verdict blink_filter(struct blink *blink, const struct verdict *verdict,
                            const struct classifier_settings *classifier, double time);
