// Follows a meter through time. Its value rises no faster than the meter can, and does not fall.
//
// A reading that does not fit is not believed, but it is remembered as a rival. If the rival is
// seen far more often than the counter's own value has been, then that was the misreading, and the
// counter is corrected. So one bad reading can neither move the counter nor block it for ever.
#pragma once

#include <stdbool.h>

// In the reading's unit.
struct counter_limits {
    double max_rate; // an hour
    double noise;    // how far two readings of a meter at rest may differ
    double digit;    // what the last whole digit is worth
    double capacity; // at which the meter shows 0 again
};

// What a counter keeps across restarts. Times are in seconds.
struct counter_memory {
    double value;  // NAN until there is one
    double time;   // when that was last seen
    double offset; // the value less what the meter shows
    // How many readings have agreed with it, in all and since its last leap.
    double support, support_since_leap;
    double before_leap;
    bool just_told; // the value is the user's, and no reading has been matched with it yet
};

struct counter_rival {
    double shown;
    double since, time;
    double support; // 0 if there is no rival
};

struct counter {
    struct counter_limits limits;
    struct counter_memory memory;
    struct counter_rival rival;
    double tried_at; // the time of the last picture, readable or not; NAN after a break
};

// What a picture shows. Each is NAN if it is not sure.
struct sighting {
    double alone;    // by that picture alone
    double expected; // if it is taken to lie within counter_expect()
};

enum counter_verdict {
    COUNTER_AGREES,    // the value stands, or has risen
    COUNTER_CORRECTED, // it has a new value, which says nothing about consumption
    COUNTER_UNREAD,
    COUNTER_TOO_LOW,
    COUNTER_TOO_HIGH,
    COUNTER_UNCONFIRMED, // more readings must agree first
};

struct counter counter_make(struct counter_limits limits);
// The least and the most that the meter can be showing. Both are NAN if it could be anything.
void counter_expect(const struct counter *counter, double time, double *low, double *high);
enum counter_verdict counter_feed(struct counter *counter, struct sighting sighting, double time);
// The user knows that this was the value at that time.
void counter_tell(struct counter *counter, double value, double time);
