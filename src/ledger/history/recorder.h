// Adds up each value minute by minute, until the store's thread has written it.
//
// This is a state machine in memory, which reads no clock. The ledger's lock covers it. A zeroed
// one is ready, and records nothing until it is bound.
#pragma once

#include "ledger/history/batch.h"
#include "model/tally.h"

// How a series follows the present schema.
struct series_source {
    int index;   // of the schema's value, or -1 for the seconds watched
    int label;   // of a state: the value for which it is on
    double last; // the value at the last frame, or in the tally after the last exchange
    bool timing; // it is a counter of seconds, and was running then
    int cell;    // its newest among the pending ones, or -1
};

struct history_recorder {
    bool enabled;
    bool due;            // what is pending should be written now
    double seen_watched; // the tally's, at the last exchange
    double frame_time;   // of the last frame, in seconds since the boot, or NAN
    double write_time;   // when a write was last begun, in the same way
    struct history_batch pending;
    struct series_source sources[MAX_SERIES];
};

// From now on it records the values of this tally's schema, if it is `enabled`.
void recorder_bind(struct history_recorder *recorder, const struct tally *tally, bool enabled);
// Tells it the time. If that sets a clock that was doubted, what is pending moves with it.
void recorder_set_clock(struct history_recorder *recorder, const struct history_clock *clock);
// Takes what the tally has counted since recorder_see_tally(). `values` are those of a new frame,
// or NULL if there is none.
void recorder_take(struct history_recorder *recorder, const struct tally *tally,
                   const double *values);
// For when the totals have been given to the tally, so that a reset is not taken for a fall.
void recorder_see_tally(struct history_recorder *recorder, const struct tally *tally);
// The meter with this index in the schema has jumped to a reading, and that is no rise.
void recorder_correct_meter(struct history_recorder *recorder, int index, double reading);
// It applies to all that has been recorded so far.
void recorder_change(struct history_recorder *recorder, const struct history_change *change);

// Has the list of series written again, to a database that may lack it.
void recorder_rewrite(struct history_recorder *recorder);
// Copies what is pending. Recording goes on while that is written.
void recorder_begin_write(struct history_recorder *recorder, struct history_batch *batch);
void recorder_end_write(struct history_recorder *recorder, const struct history_batch *batch,
                        bool written);
