// What a backup carries.
#include "store/backup_private.h"

#include "base/file.h"

#include <fnmatch.h>
#include <string.h>

// All else in the camera's folder was set up, taught or counted, so a new kind of file needs no
// mention here.
static const char *const left_out[] = {
    (DATABASE_FILE "*"), // its tables are the backup's own
    "lock",
    "control",
    "identity",
    "paused",
    "outbox-*",
    "clock", // these two are of 0.2.0
    "announced",
};

// These apply at any depth: to drafts, and to what has been set aside.
static const char *const left_out_anywhere[] = {
    ".*",
    ("*" FILE_DRAFT_ENDING),
    "*.damaged-[0-9]*",
    "*.deleted-[0-9]*",
};

static bool matches_any(const char *const *patterns, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (fnmatch(patterns[i], name, 0) == 0) {
            return true;
        }
    }
    return false;
}

// No part may be empty or start with a dot, so no name can lead out of the folder.
bool backup_carries(const char *name)
{
    for (int depth = 0; depth < BACKUP_MAX_DEPTH; depth++) {
        char part[NAME_MAX + 1] = "";
        const size_t length = strcspn(name, "/");
        if (length == 0 || length > NAME_MAX) {
            return false;
        }
        memcpy(part, name, length);
        if (matches_any(left_out_anywhere, COUNT_OF(left_out_anywhere), part) ||
            (depth == 0 && matches_any(left_out, COUNT_OF(left_out), part))) {
            return false;
        }
        if (!name[length]) {
            return true;
        }
        name += length + 1;
    }
    return false;
}

int64_t backup_checksum(struct database *database)
{
    return (int64_t)database_hash_table(database, "files", database_hash_tables(database));
}

// Old alarms must not be raised again, nor another camera's topics be removed.
void backup_detach(struct database *copy)
{
    database_run(copy, "UPDATE events SET for_broker = 0 WHERE for_broker", "");
    database_run(copy,
                 "DELETE FROM records WHERE name IN ('announced', 'delivered events', "
                 "'doubted clock', 'missed alarms')",
                 "");
}
