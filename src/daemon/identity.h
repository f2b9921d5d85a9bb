// The file `identity`, which says which configuration and which source a state folder was last used
// with. It is a plain file and not part of the database, since every command reads it from every
// folder.
#pragma once

#include "source/source.h"
#include "store/store.h"

// The parts of a command line that say which camera is meant.
struct camera_address {
    const char *config_path; // or NULL
    const char *const *sets; // "key=value"
    int set_count;
    const char *source_operand; // or NULL
};

// Each hash includes the board's serial number, since an SD card may be a clone of another board's.
struct identity {
    uint64_t origin;    // the whole camera_address
    uint64_t source;    // the source's path or command
    uint64_t generated; // 1 if the camera's name was generated
    // Version 1 lacks the rest.
    uint64_t configuration; // the camera_address without its operand
    uint64_t has_run;       // 0 if only `camstat teach` has used the folder
};

// `configured` is the source that the configuration names, and `used` the one in effect.
struct identity identity_make(const struct camera_address *address,
                              const struct source_settings *configured,
                              const struct source_settings *used, bool generated);
uint64_t identity_hash_source(const struct source_settings *source);
// A name from the host name and a hash of the machine and the source. A `salt` gives another.
void identity_generate_name(const struct source_settings *source, uint64_t salt,
                            char name[OPTION_NAME_SIZE]);

// Returns the file's version, or 0 if the folder has none that can be read.
int identity_read(const char *folder, struct identity *identity);
// For a daemon, which writes the file through its store. Only identity_prepare() may wait for the
// disk.
void identity_prepare(struct store *store);
void identity_save(const struct identity *identity, struct store *store);
// For a command. The file is given to the folder's owner.
void identity_write(const struct identity *identity, const char *folder);
