// A connection to a camera's SQLite database, with one statement under way at a time. Only one
// thread uses a connection, and only the store's writes to a camera's folder.
//
// The first failure is remembered, and the calls after it do nothing. So a caller makes all its
// calls, and then asks database_end() whether they worked.
#pragma once

#include "base/log.h"

#include <limits.h>
#include <stddef.h>

struct database {
    char path[PATH_MAX];
    struct sqlite3 *connection; // NULL while it is closed
    struct sqlite3_stmt *statement;
    bool read_only;
    int failure;  // SQLite's code for the first since database_end(), or 0
    bool damaged; // some failure has shown that
    struct log_repeat warning;
};

// Runs one statement up to its first row, and returns whether there is one. Each letter of `types`
// stands for the arguments of a parameter:
//   i  int64_t                     t  text, as a const char * and an int of its length
//   f  double; NAN is NULL         b  a blob, in the same way
bool database_run(struct database *database, const char *sql, const char *types, ...);
// Moves on to the statement's next row.
bool database_next(struct database *database);

// The columns of the present row. NULL is 0, NAN or no bytes. Bytes last until the next call.
int64_t database_integer(const struct database *database, int column);
double database_real(const struct database *database, int column);
const void *database_bytes(const struct database *database, int column, size_t *size);

// Of the failure that is remembered.
const char *database_cause(const struct database *database);

void database_begin(struct database *database);
// Commits the transaction, if there is one, and returns true. After a failure it rolls back
// instead, and logs the cause once.
bool database_end(struct database *database);
// Makes all that has been committed safe from a power cut.
void database_sync(struct database *database);
