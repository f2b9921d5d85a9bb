// Writes edits.conf through the store, which also writes it again if the state folder vanishes. The
// first call for a store reads the disk, so only edits_undo() may be called from the frame loop.
#pragma once

#include "daemon/edits.h"
#include "store/store.h"

// For a configuration that has passed every check, and has no edit. Does not wait for the write.
// A damaged file is set aside, with a notice, and items that were taken over leave the file.
void edits_keep(const struct edits *edits, struct store *store);
// The same for a configuration with an edit. It waits a few seconds for the write, and undoes the
// save if that has not succeeded by then.
bool edits_save(const struct edits *edits, struct store *store, struct error *error);
// Takes back a save, if the reload has failed after all.
void edits_undo(const struct edits *edits, struct store *store);
