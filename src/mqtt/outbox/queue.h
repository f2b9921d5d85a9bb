// The messages of one topic that the broker has not acknowledged. They start in memory, and move to
// disk when they have waited a moment, so a prompt broker costs no flash. Private to the outbox.
#pragma once

#include "base/log.h"
#include "base/ring.h"
#include "mqtt/outbox/outbox.h"
#include "mqtt/outbox/spool.h"

// Where a message in flight is kept.
struct ticket {
    bool spooled;
    uint64_t number; // its serial on disk, or its id in memory
};

// Everything in the spool is older than everything in the ring.
struct queue {
    struct ring ring;
    struct spool spool;
    struct outbox_record *record; // the outbox's one buffer
    bool in_order;                // new messages never go ahead of a backlog

    struct ticket flight[OUTBOX_MAX_FLIGHT]; // oldest first
    int flight_count;
    int void_count;                // verdicts still to come on messages that will be sent again
    uint64_t next_serial, next_id; // the first not taken, on disk and in memory
    bool overtaking;               // new messages go first, until the backlog has gone

    double step;                               // seconds from one old message to the next
    uint64_t credited;                         // new messages that the pace has allowed for
    double hold_time, replay_time, write_time; // the earliest to send, to send old ones, to spill
    bool held;                                 // by one of the first two, at the last take
    bool probing;                              // one at a time, until one is delivered
    struct log_repeat disk_warning;
};

// Of a queue whose ring and spool are open.
void queue_start(struct queue *queue, struct outbox_record *record, bool in_order);

// These are as in outbox.h. The message is left in `record`.
bool queue_take(struct queue *queue, double now, bool replays);
void queue_settle(struct queue *queue, enum outbox_result result, double now);
void queue_rewind(struct queue *queue);
uint64_t queue_unsaved(struct queue *queue);

// When the oldest message in memory should move to disk. `patience` is for one in flight.
double queue_spill_time(struct queue *queue, double patience);
// Moves it. False if there is none, or the disk refuses it.
bool queue_spill(struct queue *queue, double now);
// When a take that was held back may succeed, or INFINITY.
double queue_wake_time(struct queue *queue, double now);
