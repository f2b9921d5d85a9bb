// The part of the outbox that runs on the store's thread. It writes messages, loads them again, and
// deletes those that have been delivered. Each pass of that thread calls these functions in this
// order.
#pragma once

#include "ledger/outbox/outbox.h"
#include "store/store.h"

// Reads the state of what is stored, on the first pass and whenever the database has been reopened.
// Returns whether events can be written.
bool outbox_disk_begin(struct outbox *outbox, const struct store_disk *disk);

// The id after the last event that has been added, if any waits to be written; else 0.
uint64_t outbox_disk_unwritten_events(struct outbox *outbox);
// Inserts the events before that id, within the caller's transaction.
void outbox_disk_write_events(struct outbox *outbox, struct database *database, uint64_t end_id);
// Reports whether that transaction was committed. If it was not, or there was no database, the
// events are published without being written.
void outbox_disk_end_write(struct outbox *outbox, struct database *database, bool committed);

// Does the rest of what is due, and reports losses. With `closing` it writes and syncs all that it
// can. Returns when to call it again.
double outbox_disk_finish(struct outbox *outbox, const struct store_disk *disk, double now,
                          bool closing);
