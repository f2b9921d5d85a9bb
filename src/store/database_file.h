// The database as a file: opening it, making it, and saving what can be read of a damaged one.
#pragma once

#include "store/database.h"

#define DATABASE_FILE "camstat.db"

enum database_status {
    DATABASE_ABSENT,     // there is nothing stored
    DATABASE_OPEN,       // perhaps only for reading
    DATABASE_UNREADABLE, // for now: it is left as it is
};

// Opens a closed database, if its file exists. The log says why one is unreadable. If it is damaged
// it is open all the same, with `damaged` set.
enum database_status database_open(struct database *database, const char *folder, bool writable);
// Takes a closed one too.
void database_close(struct database *database);
// Whether the file of an open database has been deleted or replaced.
bool database_has_vanished(const struct database *database);

// Opens a camera's database for reading only, as it is at this moment, whether or not a daemon has
// it. The error is EX_NOINPUT if there is none.
bool database_open_snapshot(struct database *database, const char *folder, struct error *error);
// Fails if any read has.
bool database_close_snapshot(struct database *database, struct error *error);
// Opens any file for reading only, and runs no SQL that it holds. A failure is only remembered.
void database_open_foreign(struct database *database, const char *path);
// Whether it is from a later version of camstat.
bool database_is_later(struct database *database);

// Starts a file with empty tables, in place of any that has this path. A failure is only
// remembered.
void database_create(struct database *database, const char *path);
// Syncs and closes it. A store's database has a write-ahead log, and one that travels has none.
bool database_finish_new(struct database *database, bool with_log, struct error *error);

// Makes the file anew, with all that can be read from the open database, if there is one. That is
// then closed, and set aside if it is damaged. On failure, which is logged, nothing has changed.
bool database_rebuild(struct database *database, const char *folder);
