// What was found in the known frames, as a short list of named numbers that can be compared.
// Pictures, points and the many values of zones are each summed up in one.
#pragma once

#include "base/error.h"
#include "model/report.h"

enum { MAX_ANSWERS = 256 };

struct answer {
    char name[64]; // "edges.count", "edges.count in the zones"
    int frame;
    double value;
    double tolerance; // how far another device's may be from it
};

// Plain data, since it goes to another process. It starts zeroed.
struct answers {
    int count;
    struct answer items[MAX_ANSWERS];
};

// Adds the report's fresh values and all that it points to.
void answers_add_report(struct answers *answers, const struct report *report);
// Fails, and names it, at the first answer that both have and on which they differ.
bool answers_compare(const struct answers *given, const struct answers *expected,
                     struct error *error);
