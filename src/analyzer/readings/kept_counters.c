#include "analyzer/readings/kept_counters.h"

#include "base/hash.h"

#include <math.h>
#include <string.h>

_Static_assert(sizeof(struct kept_counter) == 88, "a kept counter's format has changed");

static const struct envelope envelope = {"camstatM", 1};

// Seconds between writes while a meter keeps running, and the writes that may come faster first.
static const double WRITE_INTERVAL = 120;
static const double WRITE_BURST = 30;

// A value means nothing to a counter whose digits are worth something else.
static struct kept_counter identify(const struct instrument *instrument)
{
    const struct reading_settings *settings = instrument->settings;
    const double format[] = {instrument->counter.limits.digit, instrument->counter.limits.capacity};
    const uint64_t zone = hash_bytes(HASH_START, settings->zone, strlen(settings->zone));
    return (struct kept_counter){
        .name = hash_bytes(HASH_START, settings->name, strlen(settings->name)),
        .place = hash_bytes(zone, settings->centre.items, sizeof settings->centre.items),
        .format = hash_bytes(HASH_START, format, sizeof format),
    };
}

void kept_counters_take(struct kept_counters *kept, const struct instrument_list *instruments,
                        double epoch)
{
    kept->count = 0;
    for (int i = 0; i < instruments->count; i++) {
        const struct instrument *instrument = &instruments->items[i];
        const struct counter_memory *memory = &instrument->counter.memory;
        if (isnan(memory->value)) {
            continue;
        }
        struct kept_counter *counter = &kept->items[kept->count++];
        *counter = identify(instrument);
        counter->told_at = instrument->told_at;
        counter->value = memory->value;
        counter->time = epoch + memory->time;
        counter->offset = memory->offset;
        counter->support = memory->support;
        counter->support_since_leap = memory->support_since_leap;
        counter->before_leap = memory->before_leap;
        counter->just_told = memory->just_told;
    }
}

static const struct kept_counter *find_match(const struct kept_counters *kept,
                                             const struct kept_counter *wanted)
{
    const struct kept_counter *same_place = NULL;
    for (int i = 0; i < kept->count; i++) {
        if (kept->items[i].name == wanted->name) {
            return &kept->items[i];
        }
        if (kept->items[i].place == wanted->place) {
            same_place = &kept->items[i];
        }
    }
    return same_place;
}

void kept_counters_give(const struct kept_counters *kept, const struct instrument_list *instruments,
                        double epoch)
{
    for (int i = 0; i < instruments->count; i++) {
        struct instrument *instrument = &instruments->items[i];
        const struct kept_counter wanted = identify(instrument);
        const struct kept_counter *counter = find_match(kept, &wanted);
        if (!counter || !reading_is_counter(instrument->settings)) {
            continue;
        }
        instrument->told_at = counter->told_at;
        if (counter->format == wanted.format) {
            instrument->counter.memory = (struct counter_memory){
                .value = counter->value,
                .time = counter->time - epoch,
                .offset = counter->offset,
                .support = counter->support,
                .support_since_leap = counter->support_since_leap,
                .before_leap = counter->before_leap,
                .just_told = counter->just_told != 0,
            };
        }
    }
}

const char *kept_counters_decode(void *context, const uint8_t *bytes, size_t size)
{
    struct kept_counters *kept = context;
    const char *damage = envelope_check(&envelope, bytes, size);
    if (damage) {
        return damage;
    }
    const size_t payload_size = size - ENVELOPE_BYTES;
    if (payload_size > sizeof kept->items || payload_size % sizeof *kept->items != 0) {
        return "it has the wrong size";
    }
    memcpy(kept->items, bytes + ENVELOPE_HEAD, payload_size);
    const int count = (int)(payload_size / sizeof *kept->items);
    for (int i = 0; i < count; i++) {
        if (!isfinite(kept->items[i].value + kept->items[i].time + kept->items[i].offset)) {
            return "its numbers are impossible";
        }
    }
    kept->count = count;
    return NULL;
}

// The time and the support grow with every reading, so they count only once the support has
// doubled.
static bool has_changed(const struct kept_counters *saved, const struct kept_counters *now)
{
    if (now->count != saved->count) {
        return true;
    }
    for (int i = 0; i < now->count; i++) {
        const struct kept_counter *a = &saved->items[i];
        const struct kept_counter *b = &now->items[i];
        if (a->name != b->name || a->value != b->value || a->told_at != b->told_at ||
            a->just_told != b->just_told || b->support_since_leap > 2 * a->support_since_leap) {
            return true;
        }
    }
    return false;
}

void counter_saver_flush(struct counter_saver *saver, struct store_file *record,
                         const struct kept_counters *now)
{
    if (!has_changed(&saver->saved, now)) {
        return;
    }
    saver->saved = *now;
    uint8_t bytes[KEPT_COUNTERS_BYTES];
    const size_t payload_size = now->count * sizeof *now->items;
    memcpy(bytes + ENVELOPE_HEAD, now->items, payload_size);
    store_write(record, bytes, envelope_seal(&envelope, bytes, payload_size));
}

void counter_saver_update(struct counter_saver *saver, struct store_file *record,
                          const struct kept_counters *now, double time)
{
    if (!has_changed(&saver->saved, now) ||
        saver->busy_until - time > WRITE_BURST * WRITE_INTERVAL) {
        return;
    }
    saver->busy_until = fmax(saver->busy_until, time) + WRITE_INTERVAL;
    counter_saver_flush(saver, record, now);
}
