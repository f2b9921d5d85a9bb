#include "mqtt/parking.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/util.h"

#include <math.h>
#include <string.h>

static uint64_t hash_of(const char *topic)
{
    return hash_bytes(HASH_START, topic, strlen(topic));
}

static int find(const struct parking *parking, const char *topic)
{
    const uint64_t hash = hash_of(topic);
    int i = COUNT_OF(parking->topics) - 1;
    while (i >= 0 && parking->topics[i].hash != hash) {
        i--;
    }
    return i;
}

struct parked_topic *parking_entry(struct parking *parking, const char *topic)
{
    const int found = find(parking, topic);
    if (found >= 0) {
        return &parking->topics[found];
    }
    struct parked_topic *entry = parking->topics;
    for (size_t i = 1; i < COUNT_OF(parking->topics); i++) {
        entry = parking->topics[i].until < entry->until ? &parking->topics[i] : entry;
    }
    *entry = (struct parked_topic){.hash = hash_of(topic), .until = clock_monotonic()};
    return entry;
}

bool parking_park(struct parked_topic *entry, double shortest, double longest)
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

void parking_clear(struct parking *parking, const char *topic)
{
    const int found = find(parking, topic);
    if (found >= 0 && clock_monotonic() >= parking->topics[found].until) {
        parking->topics[found] = (struct parked_topic){0};
    }
}

bool parking_holds(const struct parking *parking, const char *topic)
{
    const int found = find(parking, topic);
    return found >= 0 && clock_monotonic() < parking->topics[found].until;
}

double parking_deadline(const struct parking *parking)
{
    const double now = clock_monotonic();
    double next = INFINITY;
    for (size_t i = 0; i < COUNT_OF(parking->topics); i++) {
        next = parking->topics[i].until > now ? fmin(next, parking->topics[i].until) : next;
    }
    return next;
}
