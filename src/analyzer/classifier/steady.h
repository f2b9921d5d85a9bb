// A zone's class over time: it follows the verdicts only once they have lasted.
#pragma once

#include "analyzer/classifier/model.h"

enum { NO_CLASS = -1 };

struct steady_class {
    int class;      // or NO_CLASS
    int last_known; // which comes back with no delay
    int candidate;  // what the verdicts have said since `since`
    double since;
    double crossed; // when something last moved through the zone
    bool at_once;   // the next verdict needs no delay
    float confidence;
};

#define STEADY_START ((struct steady_class){NO_CLASS, NO_CLASS, NO_CLASS, .at_once = true})

// `crossed` says that something moves through the zone.
void steady_feed(struct steady_class *steady, const struct verdict *verdict, bool crossed,
                 double time, double delay);
// There is nothing to see.
void steady_lose(struct steady_class *steady);
