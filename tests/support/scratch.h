// One temporary folder at a time, for a test's files.
#pragma once

// Ends the program if it cannot.
const char *scratch_make(void);
// The path of a file in it, which lasts until the next call.
const char *scratch_path(const char *name);
// The folder as a state folder.
struct store *scratch_store(void);
// Removes it, and all that it holds.
void scratch_remove(void);
