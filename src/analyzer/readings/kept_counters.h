// The counters' memories, as one record in the camera's database. A reload hands on the same.
#pragma once

#include "analyzer/readings/instrument.h"
#include "base/envelope.h"
#include "store/store.h"

// docs/development/stored-formats.md describes it.
struct kept_counter {
    uint64_t name, place, format; // hashes
    double told_at;
    double value, time, offset, support, support_since_leap, before_leap;
    uint64_t just_told;
};

// Its times are Unix times.
struct kept_counters {
    int count;
    struct kept_counter items[MAX_READINGS];
};

enum { KEPT_COUNTERS_BYTES = ENVELOPE_BYTES + MAX_READINGS * sizeof(struct kept_counter) };

// `epoch` is the Unix time at which the counters' own time was 0.
void kept_counters_take(struct kept_counters *kept, const struct instrument_list *instruments,
                        double epoch);
// Each counter gets the memory of one that had its name or, if it was renamed, its place.
void kept_counters_give(const struct kept_counters *kept, const struct instrument_list *instruments,
                        double epoch);
// For store_read(). The context is a struct kept_counters.
const char *kept_counters_decode(void *context, const uint8_t *bytes, size_t size);

// Writes the counters when they have changed, but spares the card while they keep changing. It
// starts zeroed.
struct counter_saver {
    struct kept_counters saved;
    double busy_until; // grows with each write
};

void counter_saver_update(struct counter_saver *saver, struct store_file *record,
                          const struct kept_counters *now, double time);
// Writes a change at once, however busy the counters have been.
void counter_saver_flush(struct counter_saver *saver, struct store_file *record,
                         const struct kept_counters *now);
