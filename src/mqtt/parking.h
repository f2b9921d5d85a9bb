// Topics that the broker will not take for now. Each is tried again after a wait that grows, while
// all others go on.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A zeroed one holds no topic. When it is full, the wait that ends first gives way.
struct parking {
    struct parked_topic {
        uint64_t hash;
        double until, wait;
        int hang_ups; // in a row, with this topic alone in flight
    } topics[32];
};

// The topic's entry, which is made if there is none.
struct parked_topic *parking_entry(struct parking *parking, const char *topic);
// Doubles the wait, within these bounds. Returns whether it is the first.
bool parking_park(struct parked_topic *entry, double shortest, double longest);
// The broker has taken it.
void parking_clear(struct parking *parking, const char *topic);
bool parking_holds(const struct parking *parking, const char *topic);
// When the next wait ends, or INFINITY.
double parking_deadline(const struct parking *parking);
