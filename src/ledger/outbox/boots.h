// The wall clock's offset from the time since boot, for each of the last few boots, as it was once
// the clock had been set. A message that was made before then gets its right time from that offset
// and its own time since boot.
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
// The Unix time of a message, by the best knowledge that there is now.
double boots_date(const struct boots *boots, const struct message_stamp *stamp);

// Records a boot's offset, unless it is already known to within a second.
void boots_note(struct boots *boots, uint64_t id, double clock_offset);
void boots_note_present(struct boots *boots);
// Adds the stored boots, and marks as unsaved those that the database lacks.
void boots_load(struct boots *boots, struct database *database);
void boots_save(struct boots *boots, struct database *database);
