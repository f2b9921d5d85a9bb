// The messages of one topic that the broker has not acknowledged, and which of them goes next.
//
// A queue itself lives only in memory. A message starts as *fresh*, and the store's thread may move
// it to the disk, where it has a serial number. That thread also *loads* the oldest stored messages
// before they are needed, so the sender never waits for the disk. Private to the outbox, whose lock
// guards it.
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
    bool unwritable, unreadable; // the last write, or read, of the disk failed

    struct ticket flight[OUTBOX_MAX_FLIGHT]; // oldest first
    int flight_count;
    int void_count; // results still to come, and to be ignored, for messages that will be resent
    uint64_t next_serial, next_id;   // the first stored and the first fresh message not yet taken
    uint64_t released, delivered_id; // the first stored and the first fresh one not yet delivered
    bool overtaking;                 // new messages go first, until the backlog has gone
    bool probing; // after a failure, one message is sent at a time until one is delivered

    double step;                   // seconds from one old message to the next
    uint64_t credited;             // how many fresh messages keep_pace() has accounted for
    double hold_time, replay_time; // the earliest times to send any message, and an old one
    double wake_time; // when to retry after queue_take() held a message back, or INFINITY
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
// If queue_take() has held a message back since the last call, returns the time at which to try
// again. Otherwise returns INFINITY.
double queue_wake_time(struct queue *queue);
uint64_t queue_fresh_count(struct queue *queue);
// How many have not been delivered.
uint64_t queue_depth(struct queue *queue);

// This and the rest are for the store's thread. Returns when the oldest fresh summary should be
// moved to disk. One that is in flight may wait `answer_wait` seconds for its acknowledgement.
double queue_spill_time(struct queue *queue, double answer_wait);
// Records that the fresh messages from `first_id` up to, but not including, `end_id` have been
// stored, with serials from `first_serial` on. Call queue_set_backlog() next, before the lock is
// released.
void queue_note_stored(struct queue *queue, uint64_t first_id, uint64_t end_id,
                       uint64_t first_serial);
void queue_set_backlog(struct queue *queue, struct queue_backlog backlog);
// Whether another stored message should be loaded.
bool queue_wants_load(struct queue *queue);
// False if there is no room for it yet.
bool queue_load(struct queue *queue, uint64_t serial, const struct outbox_message *message);
