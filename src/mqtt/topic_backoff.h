// Topics that the broker will not take for now. Each is tried again after a wait that grows, while
// all others go on.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TOPIC_BACKOFF_ENTRIES = 32 };

// A zeroed one holds no topic. When it is full, the entry whose wait ends first is reused.
struct topic_backoff {
    struct backoff_entry {
        uint64_t hash;
        double until, wait;
        int hang_ups; // in a row, with this topic alone in flight
    } topics[TOPIC_BACKOFF_ENTRIES];
};

// The topic's entry, which is made if there is none.
struct backoff_entry *topic_backoff_entry(struct topic_backoff *backoff, const char *topic);
// Doubles the wait, within these bounds. Returns whether this is the topic's first wait.
bool topic_backoff_extend(struct backoff_entry *entry, double shortest, double longest);
// Call when the broker has accepted a message on this topic.
void topic_backoff_clear(struct topic_backoff *backoff, const char *topic);
bool topic_backoff_holds(const struct topic_backoff *backoff, const char *topic);
// When the next wait ends, or INFINITY.
double topic_backoff_deadline(const struct topic_backoff *backoff);
