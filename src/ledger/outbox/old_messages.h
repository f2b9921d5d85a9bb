// Reads the messages that 0.1.0 and 0.2.0 stored: whole JSON, whose time 0.2.0 corrected from the
// file `clock`.
#pragma once

#include "ledger/outbox/boots.h"
#include "ledger/outbox/file.h"

// The contents of `clock`: offsets of the wall clock, each with the first messages that it applies
// to.
struct old_clock {
    struct clock_epoch {
        uint64_t boot, run;
        uint64_t first_seq[OUTBOX_KINDS];
        int64_t offset; // milliseconds
    } epochs[32];       // oldest first
    size_t count;
};

// Reads the file, if there is one, and tells `boots` what it knows.
void old_clock_read(struct old_clock *clock, const char *folder, struct boots *boots);
// For when no message needs it any more.
void old_clock_remove(const char *folder);

// Makes a message of a record of either old kind. The record's payload may lie within `message`.
void old_message_convert(const struct old_clock *clock, const struct outbox_record *record,
                         struct outbox_message *message);
