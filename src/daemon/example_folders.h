// Keeps the folders of examples in step with the items, such as classifiers, that the page renames
// and deletes.
#pragma once

#include "daemon/config.h"

// Returns a new object that says where each item's folder is. That of an item from the
// configuration file is never moved.
json_t *example_folders_list(const struct config *config);
// Given those objects from before and after an edit, moves each folder whose item has a new name,
// and sets aside each whose item is gone. Returns whether it takes a reload to find them again.
bool example_folders_follow(const json_t *before, const json_t *after, const struct edit *edit);
