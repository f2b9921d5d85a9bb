// What the page has added to a configuration's lists of named items, and the keys that it has set,
// in a libconfig file of its own. The page's items follow the main file's, and give way to any of
// the same name there. Nothing here writes to the disk: daemon/edits_store.h does.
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
    char loss[NOTICE_TEXT_BYTES];       // what damage to the file has cost; "" if it is sound
    struct setup *setup;
};

// Reads the file in a folder, which may be "". `edit`, if not NULL, is to take its place.
bool edits_read(struct edits *edits, const char *folder, const struct edit *edit,
                struct error *error);
// Adds the page's items to a valid document that `table` describes. From a damaged file it takes
// what can be read, and logs a warning. The error is EX_TEMPFAIL if the file is no longer what the
// edit's page has seen. Returns a new object for the page, or NULL: that of setup_describe(), with
// `revision`, `forms` and `key_forms`.
json_t *edits_merge(struct edits *edits, struct document *document,
                    const struct option_table *table, struct error *error);
void edits_free(struct edits *edits);
