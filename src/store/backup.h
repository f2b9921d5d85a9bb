// A backup: one SQLite file with a camera's tables, its files, and a checksum of both.
// docs/development/stored-formats.md describes it. A daemon may be using the folder meanwhile.
#pragma once

#include "base/error.h"
#include "base/json.h"

struct backup_contents {
    const char *folder; // the camera's
    json_t *texts;      // for each file that is to hold other text than it does, that text
    json_t *folders;    // for each name that a folder from elsewhere is to have, its path
    json_t *secrets;    // the paths of files that are to be left out, wherever they are
};

// `path` is made anew, and is removed again on failure.
bool backup_write(const struct backup_contents *contents, const char *path, struct error *error);

// Whether a plain file was made as a backup, even if it is no longer sound.
bool backup_is_at(const char *path);

struct backup;

// Checks all of it. The error is EX_DATAERR for a file that is not a sound backup.
struct backup *backup_open(const char *path, struct error *error);
// Fills an empty folder that is to replace `old_folder`, which need not exist. What belongs to the
// machine or its broker is taken from that.
bool backup_unpack(struct backup *backup, const char *folder, const char *old_folder,
                   struct error *error);
// Takes NULL.
void backup_close(struct backup *backup);
