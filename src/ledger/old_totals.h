// Takes over the file `totals` of 0.2.0. It has a record for each total, and then one for each of
// the latest events, which a kill may have kept from the outbox.
//
// The file stays until the database has what it held, and a row there always wins over it. So a
// kill at any point counts nothing twice and loses nothing.
#pragma once

#include "ledger/outbox/outbox.h"
#include "ledger/totals.h"

struct old_totals {
    bool present;
    const char *damage; // or NULL
};

// Reads the file, if there is one. The schema tells what its events were about.
void old_totals_read(struct old_totals *old, const char *folder, const struct schema *schema,
                     struct running_totals *totals, struct outbox *outbox);
// The same, given the file's contents. It returns NULL, or what is wrong with them.
const char *old_totals_decode(const uint8_t *bytes, size_t size, const struct schema *schema,
                              struct running_totals *totals, struct outbox *outbox);
// Deletes the file, or sets it aside if it is damaged.
void old_totals_retire(struct old_totals *old, const char *folder);
