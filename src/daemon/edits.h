// The items and keys that were set on the page, kept in a libconfig file of their own. The page's
// items come after the main file's. If the main file has an item of the same name, it takes over
// and the page's is dropped. Nothing here writes to the disk; see daemon/edits_store.h.
#pragma once

#include "base/notice.h"
#include "daemon/edit.h"
#include "daemon/setup.h"

#include <limits.h>

#define EDITS_FILE "edits.conf"

enum { EDITS_REVISION_SIZE = 17 };

// A zeroed one is empty.
struct edits {
    char path[PATH_MAX];     // "" if no file was looked for
    const struct edit *edit; // only from edits_read() to edits_merge()
    char *found;             // the file as it was read, or NULL if there was none
    size_t found_size;

    // From edits_merge().
    char *text; // what the file should hold, or NULL if there need be none
    size_t size;
    char revision[EDITS_REVISION_SIZE]; // a hash of the page's items
    char loss[NOTICE_TEXT_BYTES]; // what was lost through damage to the file; "" if it is intact
    struct setup *setup;
};

// Reads the file in a folder, which may be "". `edit`, if not NULL, is to take its place.
bool edits_read(struct edits *edits, const char *folder, const struct edit *edit,
                struct error *error);
// Adds the page's items to a valid document that `table` describes. From a damaged file it takes
// what can be read, and logs a warning. The error is EX_TEMPFAIL if the file has changed since the
// revision that the edit is based on. Returns a new object for the page, or NULL: that of
// setup_describe(), with `revision`, `forms` and `key_forms`.
json_t *edits_merge(struct edits *edits, struct document *document,
                    const struct option_table *table, struct error *error);
void edits_free(struct edits *edits);
