// A zone's class over time: it follows the verdicts only once they have lasted.
#pragma once

#include "analyzer/classifier/model.h"

#include <math.h>

struct class_debounce {
    int class;      // or NO_CLASS
    int last_known; // which comes back with no delay
    int candidate;  // what the verdicts have said since `since`
    double since;
    double occluded_at; // when something last moved through the zone
    double disputed_at; // when a verdict first went against the class since one bore it out, or NAN
    bool at_once;       // the next verdict needs no delay
    float confidence;
};

#define CLASS_DEBOUNCE_START                                                                       \
    ((struct class_debounce){NO_CLASS, NO_CLASS, NO_CLASS, .disputed_at = NAN, .at_once = true})

// `occluded` says that something moves through the zone.
void class_debounce_feed(struct class_debounce *debounce, const struct verdict *verdict,
                         bool occluded, double time, double delay);
// There is nothing to see.
void class_debounce_lose(struct class_debounce *debounce);
