// A camera's totals, and the labels that are kept with them, under every configuration that it has
// had. A total is published only once it has been written, so a kill cannot make it run backwards.
//
// A total of seconds grows with every frame. So it is stored only when it starts or stops running,
// with the reading of one clock: the seconds watched in this run. Only that clock is written often.
//
// This is a state machine in memory, which reads no clock. Times are monotonic. The ledger's lock
// covers it.
#pragma once

#include "model/schema.h"
#include "model/tally.h"

#include <stdint.h>

enum { MAX_TOTALS = 2048 };

// A total as it is stored.
struct total_row {
    uint64_t key;                // the hash of the path
    char path[SCHEMA_PATH_SIZE]; // "" if only the key is known
    double value;
    double since; // if it is running, the seconds watched when it had that value; else NAN
};

// What is read, or is to be written in one transaction.
struct total_rows {
    double watched; // NAN if no total is running
    int count;
    struct total_row items[MAX_TOTALS];
};

struct running_total {
    struct total_row row; // its value is NAN until it has one
    int index;            // in the present schema, or -1
    bool is_label;
    double started;   // the seconds watched when it last began to run
    double seen;      // in the tally, at the last exchange
    bool changed;     // since it was last given to be written
    bool in_write;    // it is among the rows that are being written
    double writing;   // the value that will be safe once that write has ended
    double published; // the value that is safe now
    double inherited; // from the file of 0.2.0, or NAN; it counts if the database has no row
};

struct running_totals {
    bool known;        // what was stored has been added
    double watched;    // seconds, in this run
    double seen_clock; // the tally's, at the last exchange
    double due;        // when the oldest change that has not been given out is to be written
    double write_due;  // the same for those that are being written
    double last_write, last_settling;
    int count;
    struct running_total items[MAX_TOTALS];
};

// Initialises all but the items, which are touched only as they are needed.
void totals_init(struct running_totals *totals);
uint64_t totals_key(const char *path);

// From now on the totals are exchanged with a new tally of this schema, which gets their values.
void totals_bind(struct running_totals *totals, const struct schema *schema, struct tally *tally,
                 double now);
// Takes what the tally has counted since the last exchange, and gives it the present values.
void totals_exchange(struct running_totals *totals, struct tally *tally, double now);
// Replaces the counters among the bound schema's values with those that may be published. What has
// been overdue for `patience` seconds is published unwritten.
void totals_publish(struct running_totals *totals, double *values, double now, double patience);

// Sets a counter to zero, or all of them for NULL.
void totals_reset(struct running_totals *totals, const char *path, double now);
// Forgets the counter or the label that is kept for this path.
void totals_forget(struct running_totals *totals, const char *path, double now);
void totals_swap(struct running_totals *totals, const char *path, const char *other_path,
                 double now);

// A value from the file of 0.2.0. All come before totals_add_stored().
void totals_inherit(struct running_totals *totals, uint64_t key, double value);
// Adds what earlier runs have stored. None of the rows is running.
void totals_add_stored(struct running_totals *totals, const struct total_rows *stored, double now);
// Has everything written again, to a database that may lack it.
void totals_rewrite(struct running_totals *totals, double now);
// Whether any row is to be written, and not only the clock.
bool totals_have_changed(const struct running_totals *totals);
// Puts off nothing that has changed. With `settles`, rows that are running are brought up to date.
void totals_hurry(struct running_totals *totals, double now, bool settles);
// Gives out the rows that have changed, and the clock.
void totals_begin_write(struct running_totals *totals, struct total_rows *rows, double now);
void totals_end_write(struct running_totals *totals, bool written);
