// One configured reading: from what its dials and digits show, to the value that is reported.
#pragma once

#include "analyzer/readings/counter.h"
#include "analyzer/readings/dial.h"
#include "analyzer/readings/rate.h"
#include "analyzer/readings/row.h"

struct instrument {
    const struct reading_settings *settings;
    int zone;                    // of a row: an index into the schema's zones
    int first_tile, tile_count;  // in a report's patches
    int value_index, rate_index; // in a report's values; -1 for none

    // The settings' type says which of these two it has.
    struct dial dial;
    struct row row;
    const struct dial *small_dials[MAX_SMALL_DIALS];

    double value;      // the last that was known, or NAN
    double known_at;   // when that was
    const char *doubt; // why the latest picture gave no value, or NULL if it did

    // Only for a counter.
    struct counter counter;
    double told_at; // the Unix time at which it was last told its value, or 0
    struct rate rate;
    double hourly_rise;
};

// The caller connects it to the report, its examples and its small dials.
void instrument_init(struct instrument *instrument, const struct reading_settings *settings);
// Call this once its own dial or row, and its small dials, have been read. Returns whether a
// counter was corrected.
bool instrument_conclude(struct instrument *instrument, double time);
// Its value and its rate are unknown from now on, until it is read again.
void instrument_lose(struct instrument *instrument, const char *reason);

// What to report at this time, or NAN.
double instrument_value(const struct instrument *instrument, double time);
double instrument_rate(const struct instrument *instrument, double time);

// The readings of the configuration, in its order.
struct instrument_list {
    int count;
    struct instrument *items;
};
