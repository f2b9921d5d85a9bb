#include "store/database_tables.h"

#include "base/hash.h"

#include <sqlite3.h>

enum { SQL_BYTES = 512 };

// docs/development/stored-formats.md explains the columns.
static const struct table {
    const char *name, *columns;
    const char *contents; // for people
    bool local;           // it means nothing on another machine
} tables[] = {
    {"totals", "key INTEGER PRIMARY KEY, path TEXT, value REAL, run INTEGER, since REAL, time REAL",
     .contents = "totals"},
    {"events",
     "id INTEGER PRIMARY KEY, run INTEGER, seq INTEGER, boot INTEGER, since_boot REAL, time REAL, "
     "members TEXT, for_broker INTEGER",
     .contents = "events"},
    {"pictures", "event INTEGER PRIMARY KEY, jpeg BLOB", .contents = "events' pictures"},
    {"alarm_pictures", "event INTEGER PRIMARY KEY, jpeg BLOB",
     .contents = "pictures that wait for the broker", .local = true},
    {"boots", "id INTEGER PRIMARY KEY, boot INTEGER UNIQUE, clock_offset REAL",
     .contents = "corrections of the clock", .local = true},
    {"records", "name TEXT PRIMARY KEY, value",
     .contents = "records of what was sent to the broker"},
    {"series",
     "id INTEGER PRIMARY KEY, path TEXT UNIQUE, kind INTEGER, answer INTEGER, place INTEGER, "
     "ended REAL, reading REAL",
     .contents = "names of the history's values"},
    {"quarters", "start INTEGER PRIMARY KEY, cells BLOB", .contents = "hours of the history"},
    {"minutes", "start INTEGER PRIMARY KEY, cells BLOB", .contents = "minutes of the history"},
    {"doubted_minutes", "start INTEGER PRIMARY KEY, cells BLOB",
     .contents = "notes of what was recorded before the clock was set", .local = true},
};

static const char INDEXES[] = "CREATE INDEX events_by_time ON events (time)";

static const char *statement_for(const struct table *table, char sql[SQL_BYTES])
{
    snprintf(sql, SQL_BYTES, "CREATE TABLE %s (%s)", table->name, table->columns);
    return sql;
}

void database_create_tables(struct database *database)
{
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        database_run(database, statement_for(table, (char[SQL_BYTES]){0}), "");
    }
    database_run(database, INDEXES, "");
}

bool database_has_table(struct database *database, const char *statement)
{
    return database_run(database, "SELECT 1 FROM sqlite_schema WHERE sql = ?", "t", statement, -1);
}

bool database_has_all_tables(struct database *database)
{
    char sql[SQL_BYTES];
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        if (!database_has_table(database, statement_for(table, sql))) {
            return false;
        }
    }
    return true;
}

// --- Copying.

// NULL if that fails.
static sqlite3_stmt *prepare_insert(sqlite3 *to, const struct table *table, int column_count)
{
    char buffer[SQL_BYTES];
    struct text sql = text_over(buffer, sizeof buffer);
    text_printf(&sql, "INSERT OR IGNORE INTO %s VALUES (?", table->name);
    for (int i = 1; i < column_count; i++) {
        text_add(&sql, ", ?");
    }
    text_add(&sql, ")");
    sqlite3_stmt *insert = NULL;
    sqlite3_prepare_v2(to, buffer, -1, &insert, NULL);
    return insert;
}

// SQLite's codes, or 0.
struct copy_failure {
    int reading, writing;
};

// Copies rows in one order, up to the end or to the first that fails.
static struct copy_failure copy_rows(sqlite3 *from, sqlite3 *to, const struct table *table,
                                     const char *order)
{
    char sql[SQL_BYTES];
    snprintf(sql, sizeof sql, "SELECT * FROM %s ORDER BY rowid %s", table->name, order);
    sqlite3_stmt *rows = NULL;
    struct copy_failure failure = {.reading = sqlite3_prepare_v2(from, sql, -1, &rows, NULL)};
    if (failure.reading) {
        return failure;
    }
    const int column_count = sqlite3_column_count(rows);
    sqlite3_stmt *insert = prepare_insert(to, table, column_count);
    failure.writing = insert ? 0 : sqlite3_errcode(to);
    while (!failure.writing && sqlite3_step(rows) == SQLITE_ROW) {
        for (int i = 0; i < column_count && !failure.writing; i++) {
            failure.writing = sqlite3_bind_value(insert, i + 1, sqlite3_column_value(rows, i));
        }
        if (!failure.writing) {
            sqlite3_step(insert);
            failure.writing = sqlite3_reset(insert);
        }
    }
    sqlite3_finalize(insert);
    failure.reading = sqlite3_finalize(rows);
    return failure;
}

void database_copy_tables(struct database *from, struct database *to)
{
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        if (!table->local && !from->failure && !to->failure) {
            const struct copy_failure failure =
                copy_rows(from->connection, to->connection, table, "ASC");
            from->failure = failure.reading;
            to->failure = failure.writing;
        }
    }
}

void database_salvage_tables(struct database *from, struct database *to, struct text *losses)
{
    // This lets SQLite read a file that is shorter than its header says.
    sqlite3_db_config(from->connection, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        const int before = sqlite3_total_changes(to->connection);
        const struct copy_failure failure =
            copy_rows(from->connection, to->connection, table, "ASC");
        // A copy that the disk has no room for must not take the place of what could be read.
        if (failure.writing == SQLITE_FULL || failure.writing == SQLITE_IOERR) {
            to->failure = failure.writing;
            return;
        }
        if (failure.reading || failure.writing) {
            copy_rows(from->connection, to->connection, table, "DESC");
            const bool any_kept = sqlite3_total_changes(to->connection) > before;
            text_printf(losses, "%s%s %s", losses->length > 0 ? ", " : "",
                        any_kept ? "some of the" : "the", table->contents);
        }
    }
}

// --- Hashing.

static uint64_t hash_column(const struct database *database, int column, uint64_t hash)
{
    const uint8_t type = (uint8_t)sqlite3_column_type(database->statement, column);
    hash = hash_bytes(hash, &type, sizeof type);
    if (type == SQLITE_INTEGER) {
        return hash_bytes(hash, &(int64_t){database_integer(database, column)}, sizeof(int64_t));
    }
    if (type == SQLITE_FLOAT) {
        return hash_bytes(hash, &(double){database_real(database, column)}, sizeof(double));
    }
    size_t size;
    const void *bytes = database_bytes(database, column, &size);
    return hash_bytes(hash, bytes, size);
}

uint64_t database_hash_table(struct database *database, const char *name, uint64_t hash)
{
    char sql[SQL_BYTES];
    snprintf(sql, sizeof sql, "SELECT * FROM %s ORDER BY rowid", name);
    for (bool found = database_run(database, sql, ""); found; found = database_next(database)) {
        for (int column = 0; column < sqlite3_column_count(database->statement); column++) {
            hash = hash_column(database, column, hash);
        }
    }
    return hash;
}

uint64_t database_hash_tables(struct database *database)
{
    uint64_t hash = HASH_START;
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        if (!table->local) {
            hash = database_hash_table(database, table->name, hash);
        }
    }
    return hash;
}
