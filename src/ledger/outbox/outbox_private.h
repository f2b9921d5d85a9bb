// What the outbox's two sides share: outbox.c, in memory, and outbox_disk.c.
#pragma once

#include "ledger/outbox/event_pictures.h"
#include "ledger/outbox/event_table.h"
#include "ledger/outbox/old_messages.h"
#include "ledger/outbox/queue.h"
#include "ledger/outbox/spool.h"

// Events of one run that follow each other, in their `seq` and in their ids.
struct id_range {
    uint64_t run, first_seq, first_id, count;
};

// Owned by the store's thread. Times are monotonic.
struct outbox_disk {
    bool spool_is_open;
    struct spool spool;
    struct event_table events;
    unsigned database_openings; // the disk's count of them when `events` was read
    // The bytes of events that were waiting at the start. That much room is allowed, even above the
    // limit, until they have been delivered.
    uint64_t event_room;
    struct old_clock old_clock;
    struct boots boots;
    struct outbox_message *message;
    uint64_t next_load[OUTBOX_KINDS];
    uint64_t first_written, end_written; // the ids of the fresh events in the open transaction
    struct id_range writing;             // what `written` will be, if that is committed

    double write_time, read_time; // the earliest to try again after a failure
    double mark_time, sync_time, report_time;
    double report_period;
    uint64_t unreported_drops;
    struct log_repeat warning;
};

struct outbox {
    struct arena arena;
    struct telemetry *telemetry;
    void (*wake_disk)(void *context);
    void *context;
    struct event_pictures pictures;

    pthread_mutex_t lock; // never held during a call to the disk
    struct queue queues[OUTBOX_KINDS];
    struct boots boots;      // a copy of the disk's
    struct id_range written; // the latest events in the database
    uint64_t limit;
    bool publishing;
    struct outbox_outlook outlook;
    int sender_fd;
    uint64_t drops; // messages dropped from memory that the store's thread has not counted yet

    // Owned by the sender.
    struct outbox_message *taken;
    struct text json;

    struct outbox_disk disk;
};

// Updates the telemetry, and wakes the sender if `news` says that there may be more to send. The
// lock must be held.
void outbox_note_change(struct outbox *outbox, bool news);
