// Keeps the folders of examples in step with the classifiers that the page renames and deletes.
#pragma once

#include "daemon/config.h"

// Returns a new object with each classifier's folder under its name. That is "" for one from the
// configuration file, whose folder is never moved.
json_t *example_folders_list(const struct config *config);
// Given those objects from before and after an edit, moves each folder whose classifier has a new
// name, and sets aside each whose classifier is gone.
void example_folders_follow(const json_t *before, const json_t *after, const struct edit *edit);
