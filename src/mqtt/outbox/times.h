// Gives a message that has waited the time that the clock would give it now. A board with no
// battery measures before its clock is set, and the error is known only afterwards.
//
// The file `clock` in the state folder keeps the last few offsets of the wall clock from the time
// since boot, each with the first messages that it labelled.
#pragma once

#include "mqtt/outbox/file.h"
#include "store/store.h"

#include <pthread.h>

struct clock_epoch {
    uint64_t boot, run;
    uint64_t first_seq[2]; // of summaries and of events
    int64_t offset;        // in milliseconds
};

struct message_times {
    struct store_file *file;
    uint64_t boot;
    pthread_mutex_t lock; // over the rest
    uint64_t next_seq[2]; // in the last epoch's run
    size_t count;
    struct clock_epoch epochs[32]; // oldest first
};

// False if memory is short.
bool message_times_open(struct message_times *times, struct store *store);
void message_times_inherit(struct message_times *times, const struct message_times *previous);
// From the frame loop, for each message that has just been given the present time.
void message_times_note(struct message_times *times, enum outbox_kind kind, uint64_t run,
                        uint64_t seq);
// Rewrites the record's time if the clock has been set since. The payload may grow by OUTBOX_SLACK.
void message_times_correct(struct message_times *times, struct outbox_record *record);
