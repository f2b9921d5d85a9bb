// Writes edits.conf through the store, which also writes it again if the state folder vanishes.
// The first call for a store reads the disk, so none of these is for the frame loop but the last.
#pragma once

#include "daemon/edits.h"
#include "store/store.h"

// For a configuration that has passed every check, and has no edit. Does not wait for the write.
// A damaged file is set aside, with a notice, and items that were taken over leave the file.
void edits_keep(const struct edits *edits, struct store *store);
// The same for one with an edit, but waits a few seconds for the write, and else takes it back.
bool edits_save(const struct edits *edits, struct store *store, struct error *error);
// Takes back a save, if the reload has failed after all.
void edits_undo(const struct edits *edits, struct store *store);
