// What the page has added to a configuration: zones, lines, classifiers and rules, in a libconfig
// file of their own. They follow the main file's, and give way to any of the same name there.
#pragma once

#include "base/option.h"
#include "config/document.h"

#include <limits.h>

#define EDITS_FILE "edits.conf"

enum { EDITS_REVISION_SIZE = 17, EDIT_MAX_CHANGES = 16 };

// What an edit means for what is stored about one item. The item's values have the paths
// GROUP.NAME.*, such as "lines.door.in" or "totals.door_open.count". It may have no totals at all.
struct item_change {
    enum {
        ITEM_ADDED,    // it starts at zero, whatever an earlier item of this name has counted
        ITEM_RENAMED,  // its totals move to `new_name`, and replace any that are stored there
        ITEM_REVERSED, // the totals of its two directions change places
    } kind;
    const char *group;
    char name[OPTION_NAME_SIZE];
    char new_name[OPTION_NAME_SIZE];
};

// What a page asks the file to hold instead, and the revision that it has seen.
struct edit {
    const char *text, *revision;
    struct item_change changes[EDIT_MAX_CHANGES]; // to be applied in order, when the edit is taken
    int change_count;
};

// A zeroed one is empty.
struct edits {
    char path[PATH_MAX]; // "" if there is no state folder
    char *text;          // NULL if there is no file
    size_t size;
    char revision[EDITS_REVISION_SIZE];
    bool proposed; // the text is an edit, and not yet the file's
};

// Reads the file in a folder, which may be "". `edit`, if not NULL, then takes its place; the error
// is EX_TEMPFAIL if the file is no longer what the page has seen.
bool edits_read(struct edits *edits, const char *folder, const struct edit *edit,
                struct error *error);
// Adds them to a document that `table` describes. Returns the setup, or NULL: a new object with
// each of the four lists as written, `fixed` for how many of each the document had, and `revision`.
json_t *edits_merge(const struct edits *edits, struct document *document,
                    const struct option_table *table, struct error *error);
// Replaces the file, safely from a power cut.
bool edits_save(const struct edits *edits, struct error *error);
void edits_free(struct edits *edits);
