// Which camera a state folder belongs to, so that a generated name is kept when the source changes,
// and what a camera has stored follows it when its name does.
#pragma once

#include "source/source.h"
#include "store/store.h"

struct config_origin;

// The file `identity`. Both hashes include the board's serial number, since a card may be a copy.
struct identity {
    uint64_t origin;    // the configuration's path, and what the command line says of the camera
    uint64_t source;    // the source's path or command
    uint64_t generated; // 1 if the name is
};

struct identity identity_make(const struct config_origin *origin,
                              const struct source_settings *source, bool generated);
// The name that was generated for this camera before, or else a new one. `starts` is the origin's.
void identity_name(const struct identity *identity, const struct source_settings *source,
                   bool starts, char name[OPTION_NAME_SIZE]);
// Marks the folder as this camera's.
void identity_save(const struct identity *identity, struct store *store);
// Whether a daemon of the same configuration has marked a state folder.
bool identity_owns(const struct identity *identity, const char *folder);
// Gives the path of each folder in `root` that this camera had under another name.
void identity_list_former(const struct identity *identity, const char *root, const char *name,
                          void (*visit)(void *context, const char *folder), void *context);
// Opens, one after another, the stores of those folders that no daemon holds.
void identity_visit_former(const struct identity *identity, const char *name,
                           void (*visit)(void *context, struct store *former), void *context);
