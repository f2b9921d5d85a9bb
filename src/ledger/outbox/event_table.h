// The events in the database. A cursor tracks delivery: the broker has acknowledged every event
// before it. Only the store's thread makes these calls, and each ends with database_end().
#pragma once

#include "ledger/outbox/message.h"
#include "store/database.h"

// Describes the events that wait for the broker.
struct event_table {
    uint64_t cursor, saved_cursor;
    uint64_t end;   // the id after the last of them
    uint64_t depth; // how many they are
    uint64_t bytes;

    uint64_t next_id; // the id that the next event gets, whether or not it is for the broker
};

// Reads the table's state from a database that has just been opened. The cursor and the ids never
// go back.
bool event_table_open(struct event_table *table, struct database *database);

// Within a transaction of the caller's. Ids must rise, from `next_id` on.
void event_table_insert(struct database *database, uint64_t id,
                        const struct outbox_message *message, bool for_broker);
// Call it once that transaction has been committed. Adds the events from `next_id` up to `end_id`
// to the counts.
void event_table_count_new(struct event_table *table, struct database *database, uint64_t end_id);

// Reads the first event for the broker from `*id` on, and gives its id. False if there is none.
bool event_table_read(struct database *database, uint64_t *id, struct outbox_message *message);
// Moves the cursor on to `id`.
void event_table_release(struct event_table *table, struct database *database, uint64_t id);
// Gives up on delivering the oldest sixteenth of the waiting events, and returns how many they
// were.
uint64_t event_table_drop_oldest(struct event_table *table, struct database *database);
// Stores the cursor. Events before it may then be deleted by the history.
void event_table_mark(struct event_table *table, struct database *database);
