// The messages of one topic that the broker has not acknowledged, and which of them goes next.
//
// A queue is only memory. A message starts as *fresh*, and the store's thread may move it to the
// disk, where it has a serial number. That thread also *loads* the oldest stored ones ahead of
// need. So whoever sends never waits for the disk. Private to the outbox, whose lock covers it.
#pragma once

#include "base/ring.h"
#include "ledger/outbox/outbox.h"

// Where a message in flight is kept.
struct ticket {
    bool stored;
    uint64_t number; // its serial on disk, or its id among the fresh ones
};

// What is on the disk and has not been delivered. Its serials are from `first` to before `end`.
struct queue_backlog {
    uint64_t first, end;
    uint64_t depth;
};

// Every stored message is older than every fresh one.
struct queue {
    enum outbox_kind kind;
    struct ring fresh;
    struct ring loaded; // tagged with their serials
    struct queue_backlog backlog;
    bool unwritable, unreadable; // the disk, at the last try

    struct ticket flight[OUTBOX_MAX_FLIGHT]; // oldest first
    int flight_count;
    int void_count;                  // verdicts still to come on messages that will be sent again
    uint64_t next_serial, next_id;   // the first that has not been taken, stored and fresh
    uint64_t released, delivered_id; // likewise, the first that has not been delivered
    bool overtaking;                 // new messages go first, until the backlog has gone
    bool probing;                    // one at a time, until one is delivered

    double step;                   // seconds from one old message to the next
    uint64_t credited;             // new messages that the pace has allowed for
    double hold_time, replay_time; // the earliest to send any, and to send old ones
    double wake_time;              // when the last take that was held back may succeed
};

// False if memory is short.
bool queue_init(struct queue *queue, enum outbox_kind kind, size_t fresh_bytes,
                struct arena *arena);

// For the sender, as in outbox.h. A take copies the message.
bool queue_take(struct queue *queue, double now, bool replays, struct outbox_message *message);
// Whether some message has still to be taken, now or later.
bool queue_has_more(struct queue *queue);
void queue_settle(struct queue *queue, enum outbox_result result, double now);
void queue_rewind(struct queue *queue);
// When a take that was held back may succeed, or INFINITY. It says so once.
double queue_wake_time(struct queue *queue);
uint64_t queue_fresh_count(struct queue *queue);
// How many have not been delivered.
uint64_t queue_depth(struct queue *queue);

// The rest is for the store's thread.
// When the oldest fresh summary should move to disk. `patience` is for one in flight.
double queue_spill_time(struct queue *queue, double patience);
// The fresh messages from `first_id` to before `end_id` now have serials from `first_serial` on.
// queue_set_backlog() must follow, under the same hold of the lock.
void queue_note_stored(struct queue *queue, uint64_t first_id, uint64_t end_id,
                       uint64_t first_serial);
void queue_set_backlog(struct queue *queue, struct queue_backlog backlog);
// Whether another stored message should be loaded.
bool queue_wants_load(struct queue *queue);
// False if there is no room for it yet.
bool queue_load(struct queue *queue, uint64_t serial, const struct outbox_message *message);
