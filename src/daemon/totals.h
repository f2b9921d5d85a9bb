// Totals that outlast the daemon. A total is told to nobody until it has been written, so a kill
// cannot make it run backwards. Events are written with it and wait likewise, and one that a kill
// kept from the outbox is told by the next run: the steps that were told add up to the total.
#pragma once

#include "daemon/totals_file.h"
#include "model/report.h"
#include "model/tally.h"
#include "store/store.h"

struct daemon_totals {
    const struct schema *schema;
    struct store_file *file;
    struct counter {
        int index;   // in the schema; in the contents, the counters come first
        double seen; // the analyzer's last count
        double writing, told;
        // Of a rule's activations: its state in the schema, or -1, and where it is kept.
        int state;
        struct totals_record *was_on;
    } * counters;
    int count;

    struct totals_contents *contents, *scratch;
    uint8_t *bytes;
    bool known; // the file has been read

    // Of the journal's events: those before `told` have left, and those before `written` may.
    int told, writing, written, repeats;
    bool busy;              // a write is under way
    double due, last_write; // when what has changed should be written; when the last write began
};

// The memory comes from `arena`. False if that is short.
bool totals_init(struct daemon_totals *totals, const struct schema *schema, struct store *store,
                 struct arena *arena);
// Reads the file, once no earlier configuration is counting.
void totals_start(struct daemon_totals *totals);
// Before that: moves them here from the store that this camera had under another name.
void totals_adopt(struct daemon_totals *totals, struct store *former);

// Adds what a counter has counted since its last call, given a report's values. Returns how much.
double totals_count(struct daemon_totals *totals, int counter, const double *values);
// Gives the camera the totals, between two frames.
void totals_lend(struct daemon_totals *totals, struct tally *tally);
// Sets to zero the totals of a line or a rule, or all for NULL. With `dry_run` it only looks.
// Returns whether there are any.
bool totals_reset(struct daemon_totals *totals, const char *name, bool dry_run);
// Replaces the counters among a schema's values with the totals that may be told.
void totals_fill(const struct daemon_totals *totals, double *values);

// False if the event is to be told at once, after those that totals_take_event() has.
bool totals_hold_event(struct daemon_totals *totals, const struct numbered_event *event);
bool totals_take_event(struct daemon_totals *totals, struct numbered_event *event);
// Forgets the events that were taken, but for the last few, which a kill could still lose.
void totals_forget_events(struct daemon_totals *totals, uint64_t kept);

// Lets all be told, written or not.
void totals_give_up(struct daemon_totals *totals);
// Starts and ends writes, and with `hurry` puts none off. Returns when to call it again.
double totals_tend(struct daemon_totals *totals, double now, bool hurry);
