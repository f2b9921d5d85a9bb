// The outbox's side of the store's thread: it writes messages, loads them again, and deletes those
// that have been delivered. Each turn calls these in their order.
#pragma once

#include "ledger/outbox/outbox.h"
#include "store/store.h"

// Takes up what is stored: at the first turn, and whenever the database has been opened anew.
// Returns whether events can be written.
bool outbox_disk_begin(struct outbox *outbox, const struct store_disk *disk);

// The id after the last event that has been added, if any waits to be written; else 0.
uint64_t outbox_disk_unwritten_events(struct outbox *outbox);
// Inserts the events before that id, within the caller's transaction.
void outbox_disk_write_events(struct outbox *outbox, struct database *database, uint64_t end_id);
// Says whether that was committed. If not, or if there was no database, they go unwritten.
void outbox_disk_end_write(struct outbox *outbox, struct database *database, bool committed);

// Does the rest of what is due, and reports losses. With `closing` it writes and syncs all that it
// can. Returns when to call it again.
double outbox_disk_finish(struct outbox *outbox, const struct store_disk *disk, double now,
                          bool closing);
