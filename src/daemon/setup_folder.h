// Finds the state folder with what the user has set up for a camera: the page's edits and the
// examples. Every command of a configuration must find the same one as its daemon.
#pragma once

#include "daemon/identity.h"

#define SETUP_EXAMPLES "examples"

// It is the folder `name` or, after a renaming, that of an earlier name; "" if there is none. For a
// daemon that `starts`, the setup moves to the present name's.
void setup_folder_find(const struct identity *identity, const char *name, bool starts,
                       char folder[STORE_PATH_SIZE]);
