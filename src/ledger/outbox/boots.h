// What the wall clock said in each of the last few boots, once it was set. From that and a
// message's time since its boot follows the right time of the message.
#pragma once

#include "ledger/outbox/message.h"
#include "store/database.h"

enum { BOOTS_KEPT = 32 };

struct boots {
    uint64_t present;
    struct boot {
        uint64_t id;
        double clock_offset; // seconds by which the wall clock was ahead of the time since boot
        bool unsaved;
    } items[BOOTS_KEPT]; // oldest first
    int count;
};

void boots_init(struct boots *boots);
// For a message that is being made now.
struct message_stamp boots_stamp(const struct boots *boots, uint64_t run, uint64_t seq);
// The Unix time of a message, as well as it is known now.
double boots_date(const struct boots *boots, const struct message_stamp *stamp);

// Notes a boot's offset, unless that is known already within a second.
void boots_note(struct boots *boots, uint64_t id, double clock_offset);
void boots_note_present(struct boots *boots);
// Adds the stored boots, and marks as unsaved those that the database lacks.
void boots_load(struct boots *boots, struct database *database);
void boots_save(struct boots *boots, struct database *database);
