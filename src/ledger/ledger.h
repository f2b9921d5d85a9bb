// All that a camera records: its store, its totals, its history, and its events and summaries on
// their way to the broker. It lasts through every reload that keeps the camera's folder.
//
// An event, the total that it counts towards and its minute in the history are one transaction,
// which the store's thread makes. No call but ledger_open() and ledger_close() waits for the disk
// without saying so.
#pragma once

#include "ledger/history/batch.h"
#include "ledger/history/settings.h"
#include "ledger/outbox/outbox.h"
#include "model/schema.h"
#include "model/tally.h"
#include "store/store.h"

struct ledger;

struct ledger_request {
    const char *folder;
    bool of_another_user;        // as in a store_request
    const struct schema *schema; // needed only during ledger_open(), to read the files of 0.2.0
    uint64_t run;
    uint64_t outbox_bytes;
    bool publishing;
    struct telemetry *telemetry; // must outlive the ledger
};

// Fails as store_open() does.
struct ledger *ledger_open(const struct ledger_request *request, struct error *error);
// Writes all that it can, and writes no more. Other threads may still be using the ledger.
void ledger_finish(struct ledger *ledger);
// Finishes it first. Takes NULL.
void ledger_close(struct ledger *ledger);
struct store *ledger_store(const struct ledger *ledger);
struct outbox *ledger_outbox(const struct ledger *ledger);

// The tally is the frame loop's, and so are these three calls.
// From now on it keeps the totals of a new tally, and gives that their values.
void ledger_bind(struct ledger *ledger, struct tally *tally,
                 const struct history_settings *history);
// The event is held until the next exchange, which has its total.
void ledger_add_event(struct ledger *ledger, const struct outbox_message *message);
// Takes what has been counted, and gives the tally any total that has been reset or read since.
// `values` are those of a new frame, for the history, or NULL if there is none.
void ledger_exchange(struct ledger *ledger, struct tally *tally, const double *values);

// Replaces the counters among the bound schema's values with the totals that may be published.
void ledger_publish_totals(struct ledger *ledger, double *values);
// Waits at most `seconds` until all that has been counted is written. Then it publishes that.
void ledger_flush(struct ledger *ledger, double *values, double seconds);

// As in totals.h. The first returns false, and does nothing, while the totals cannot be read.
bool ledger_reset(struct ledger *ledger, const char *path);
void ledger_forget(struct ledger *ledger, const char *path);
void ledger_swap(struct ledger *ledger, const char *path, const char *other_path);

// The history counts the rise of this value of the bound schema from `reading` on.
void ledger_correct_meter(struct ledger *ledger, int index, double reading);
void ledger_change_history(struct ledger *ledger, const struct history_change *change);
// Has the history written now, unless it has been since a Unix time. The second call says whether
// that is still awaited.
void ledger_hurry_history(struct ledger *ledger, double since);
bool ledger_is_writing_history(struct ledger *ledger);
