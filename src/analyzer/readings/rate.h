// How fast a counter rises, over a span of time that ends at its latest value.
#pragma once

enum { RATE_SAMPLES = 32 };

struct rate_sample {
    double time, value;
};

// It starts zeroed, and is zeroed again to forget the past.
struct rate {
    int count;
    struct rate_sample samples[RATE_SAMPLES]; // the oldest first
};

// Returns the rise in an hour, or NAN while too little of the span has passed. `span` is in
// seconds.
double rate_update(struct rate *rate, struct rate_sample latest, double span);
