// An outbox in the scratch folder, whose turns at the disk a test takes by hand.
#pragma once

#include "ledger/outbox/outbox_disk.h"
#include "store/database.h"

struct outbox_rig {
    struct outbox *outbox;
    struct telemetry telemetry;
    struct database database;
    struct store_disk disk;
};

// With no `folder`, there is only memory. Call it again, with no close, to see what a kill leaves.
void outbox_rig_start(struct outbox_rig *rig, const char *folder, uint64_t limit);
void outbox_rig_close(struct outbox_rig *rig);
// Does what the store's thread would at this time. Returns when the next turn is due.
double outbox_rig_turn(struct outbox_rig *rig, double now, bool closing);
// Adds a message that is published as just this text.
void outbox_rig_add(struct outbox_rig *rig, enum outbox_kind kind, const char *text);
