#include "store/database.h"

#include <math.h>
#include <sqlite3.h>
#include <stdarg.h>

static bool check(struct database *database, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) {
        return true;
    }
    database->failure = code;
    database->damaged |= code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    return false;
}

static void end_statement(struct database *database)
{
    sqlite3_finalize(database->statement);
    database->statement = NULL;
}

static int bind_next(sqlite3_stmt *statement, int place, char type, va_list *arguments)
{
    if (type == 'i') {
        return sqlite3_bind_int64(statement, place, va_arg(*arguments, int64_t));
    }
    if (type == 'f') {
        return sqlite3_bind_double(statement, place, va_arg(*arguments, double));
    }
    const char *bytes = va_arg(*arguments, const char *);
    const int size = va_arg(*arguments, int);
    if (type == 't') {
        return sqlite3_bind_text(statement, place, bytes, size, SQLITE_STATIC);
    }
    return sqlite3_bind_blob(statement, place, bytes, size, SQLITE_STATIC);
}

bool database_run(struct database *database, const char *sql, const char *types, ...)
{
    end_statement(database);
    if (database->failure || !check(database, sqlite3_prepare_v2(database->connection, sql, -1,
                                                                 &database->statement, NULL))) {
        return false;
    }
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i]; i++) {
        check(database, bind_next(database->statement, i + 1, types[i], &arguments));
    }
    va_end(arguments);
    return database_next(database);
}

bool database_next(struct database *database)
{
    if (database->failure) {
        return false;
    }
    const int code = sqlite3_step(database->statement);
    return check(database, code) && code == SQLITE_ROW;
}

int64_t database_integer(const struct database *database, int column)
{
    return sqlite3_column_int64(database->statement, column);
}

double database_real(const struct database *database, int column)
{
    if (sqlite3_column_type(database->statement, column) == SQLITE_NULL) {
        return NAN;
    }
    return sqlite3_column_double(database->statement, column);
}

const void *database_bytes(const struct database *database, int column, size_t *size)
{
    const void *bytes = sqlite3_column_blob(database->statement, column);
    *size = (size_t)sqlite3_column_bytes(database->statement, column);
    return bytes ? bytes : "";
}

const char *database_cause(const struct database *database)
{
    return sqlite3_errstr(database->failure);
}

void database_begin(struct database *database)
{
    database_run(database, "BEGIN", "");
}

bool database_end(struct database *database)
{
    const bool writing = !sqlite3_get_autocommit(database->connection);
    if (writing) {
        database_run(database, "COMMIT", "");
    }
    end_statement(database);
    const int failure = database->failure;
    database->failure = 0;
    if (!failure) {
        if (writing) {
            database->warning = (struct log_repeat){0};
        }
        return true;
    }

    sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    if (failure == SQLITE_FULL) {
        // The write-ahead log may be what fills the disk.
        sqlite3_wal_checkpoint_v2(database->connection, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                  NULL);
    }
    if (!database->damaged) {
        log_warning_once(&database->warning,
                         "cannot use %s: %s; it is tried again each second, but a restart before "
                         "then loses the newest totals and events",
                         database->path, sqlite3_errstr(failure));
    }
    return false;
}

void database_sync(struct database *database)
{
    sqlite3_wal_checkpoint(database->connection, NULL);
}
