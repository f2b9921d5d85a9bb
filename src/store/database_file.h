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

// Makes the file anew, with all that can be read from the open database, if there is one. That is
// then closed, and set aside if it is damaged. On failure, which is logged, nothing has changed.
bool database_rebuild(struct database *database, const char *folder);
