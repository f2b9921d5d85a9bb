// The values that are kept across restarts: every counter, and each value whose field is `kept`.
//
// The camera owns the tally, and its analyzers count into it. They keep no copy of a total, so the
// daemon may write into it between two frames: stored totals at the start, or zero at a reset.
// Only the thread that runs the camera may touch it.
#pragma once

#include "model/schema.h"

struct tally {
    const struct schema *schema;
    int *indexes; // of the schema's values that are kept, in rising order
    int count;

    // These two have an entry for every value of the schema, but only those in `indexes` count.
    double *values; // a counter's total; for a label, what tally_keep_label() has put there
    bool *running;  // true for a counter of seconds that now grows along with `watched`

    double watched; // seconds of frames so far; the time without a camera is left out
    struct arena arena;
};

// Every counter is zero, and every label unknown. NULL if memory is short. The schema must outlive
// the result.
struct tally *tally_create(const struct schema *schema);
// Accepts NULL.
void tally_free(struct tally *tally);
// Makes it as it was when it was created.
void tally_clear(struct tally *tally);

// Stores a label's value. If that is NAN, it keeps the last known value, and notes that the label
// has been unknown since.
void tally_keep_label(struct tally *tally, int index, double value);
// A label's last known value, or NAN if it has had none.
double tally_last_label(const struct tally *tally, int index);
// Whether the label's last known value is `value`, and it has not been unknown since.
bool tally_label_stands(const struct tally *tally, int index, double value);

// Adds to the clock, and to each counter that is running.
void tally_advance(struct tally *tally, double seconds);
// Stops every counter of seconds.
void tally_stop(struct tally *tally);
// For a reload: takes over the clock, and each value that has kept its path.
void tally_inherit(struct tally *tally, const struct tally *previous);
