#include "mqtt/topic_backoff.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/util.h"

#include <math.h>
#include <string.h>

static uint64_t hash_of(const char *topic)
{
    return hash_bytes(HASH_START, topic, strlen(topic));
}

static int find(const struct topic_backoff *backoff, const char *topic)
{
    const uint64_t hash = hash_of(topic);
    int i = COUNT_OF(backoff->topics) - 1;
    while (i >= 0 && backoff->topics[i].hash != hash) {
        i--;
    }
    return i;
}

struct backoff_entry *topic_backoff_entry(struct topic_backoff *backoff, const char *topic)
{
    const int found = find(backoff, topic);
    if (found >= 0) {
        return &backoff->topics[found];
    }
    struct backoff_entry *entry = backoff->topics;
    for (size_t i = 1; i < COUNT_OF(backoff->topics); i++) {
        if (backoff->topics[i].until < entry->until) {
            entry = &backoff->topics[i];
        }
    }
    *entry = (struct backoff_entry){.hash = hash_of(topic), .until = clock_monotonic()};
    return entry;
}

bool topic_backoff_extend(struct backoff_entry *entry, double shortest, double longest)
{
    const bool first = entry->wait == 0;
    const double now = clock_monotonic();
    // The messages that were in flight together are refused together, and count once.
    if (now >= entry->until) {
        entry->wait = CLAMP(2 * entry->wait, shortest, longest);
        entry->until = now + entry->wait;
    }
    return first;
}

void topic_backoff_clear(struct topic_backoff *backoff, const char *topic)
{
    const int found = find(backoff, topic);
    if (found >= 0 && clock_monotonic() >= backoff->topics[found].until) {
        backoff->topics[found] = (struct backoff_entry){0};
    }
}

bool topic_backoff_holds(const struct topic_backoff *backoff, const char *topic)
{
    const int found = find(backoff, topic);
    return found >= 0 && clock_monotonic() < backoff->topics[found].until;
}

double topic_backoff_deadline(const struct topic_backoff *backoff)
{
    const double now = clock_monotonic();
    double next = INFINITY;
    for (size_t i = 0; i < COUNT_OF(backoff->topics); i++) {
        if (backoff->topics[i].until > now) {
            next = fmin(next, backoff->topics[i].until);
        }
    }
    return next;
}
