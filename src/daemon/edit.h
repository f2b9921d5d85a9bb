// An edit from the page, on its way through a reload.
#pragma once

#include "base/option.h"

enum { EDIT_MAX_CHANGES = 16 };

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

// The new contents that a page asks for in edits.conf, and the revision that they are based on.
struct edit {
    const char *text, *revision;
    struct item_change changes[EDIT_MAX_CHANGES]; // to be applied in order, when the edit is taken
    int change_count;
};
