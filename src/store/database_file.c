#include "store/database_file.h"

#include "base/file.h"
#include "base/notice.h"
#include "base/text.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION = 1 };

// Bytes that SQLite may allocate in all. It usually holds a tenth of this.
static const int64_t HEAP_LIMIT = 4 * MIB;

// docs/development/stored-formats.md explains the columns.
static const struct table {
    const char *name, *columns;
    const char *contents; // for people
} tables[] = {
    {"totals", "key INTEGER PRIMARY KEY, path TEXT, value REAL, run INTEGER, since REAL, time REAL",
     "totals"},
    {"events",
     "id INTEGER PRIMARY KEY, run INTEGER, seq INTEGER, boot INTEGER, since_boot REAL, time REAL, "
     "members TEXT, for_broker INTEGER",
     "events"},
    {"pictures", "event INTEGER PRIMARY KEY, jpeg BLOB", "events' pictures"},
    {"alarm_pictures", "event INTEGER PRIMARY KEY, jpeg BLOB", "pictures that wait for the broker"},
    {"boots", "id INTEGER PRIMARY KEY, boot INTEGER UNIQUE, clock_offset REAL",
     "corrections of the clock"},
    {"records", "name TEXT PRIMARY KEY, value", "notes of what the broker has"},
    {"series",
     "id INTEGER PRIMARY KEY, path TEXT UNIQUE, kind INTEGER, answer INTEGER, place INTEGER, "
     "ended REAL, reading REAL",
     "names of the history's values"},
    {"quarters", "start INTEGER PRIMARY KEY, cells BLOB", "hours of the history"},
    {"minutes", "start INTEGER PRIMARY KEY, cells BLOB", "minutes of the history"},
    {"doubted_minutes", "start INTEGER PRIMARY KEY, cells BLOB",
     "notes of what was recorded before the clock was set"},
};

static const char INDEXES[] = "CREATE INDEX events_by_time ON events (time)";

// Small pages keep small what one event writes to a flash card. The vacuum lets the file shrink
// when `history.mib` is lowered.
static const char NEW_FILE_SETTINGS[] =
    "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF;"
    "PRAGMA synchronous = OFF; PRAGMA cache_size = -256; PRAGMA user_version = 1; BEGIN";
// With a write-ahead log, a commit is then safe from a kill and waits for no sync. A power cut may
// lose the last commits, but damages nothing.
static const char SETTINGS[] =
    "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256; PRAGMA journal_size_limit = 1048576;"
    "PRAGMA temp_store = MEMORY";

static const char *with_ending(const char *path, const char *ending, char joined[PATH_MAX])
{
    snprintf(joined, PATH_MAX, "%.4000s%s", path, ending);
    return joined;
}

// To read a database that has no log beside it, SQLite would first make one. In a read-only folder
// it must be told that the file cannot change, and only a URI can say so.
static int open_read_only(struct database *database)
{
    char log[PATH_MAX];
    if (access(with_ending(database->path, "-wal", log), F_OK) == 0) {
        return sqlite3_open_v2(database->path, &database->connection, SQLITE_OPEN_READONLY, NULL);
    }
    char buffer[4 * PATH_MAX];
    struct text uri = text_over(buffer, sizeof buffer);
    text_add(&uri, "file:");
    for (const char *byte = database->path; *byte; byte++) {
        text_printf(&uri, "%%%02x", (unsigned char)*byte);
    }
    text_add(&uri, "?immutable=1");
    return sqlite3_open_v2(buffer, &database->connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI,
                           NULL);
}

// Garbage can give a row a size of gigabytes. SQLite then says that memory is short.
static bool asked_for_impossible_memory(const struct database *database)
{
    sqlite3_int64 unused, largest_request;
    sqlite3_status64(SQLITE_STATUS_MALLOC_SIZE, &unused, &largest_request, true);
    return database->failure == SQLITE_NOMEM && largest_request > HEAP_LIMIT;
}

// Returns the file's version, and notes any damage. Every file of ours has had a version from the
// start, so one without it is damaged too.
static int64_t examine(struct database *database)
{
    sqlite3_exec(database->connection, SETTINGS, NULL, NULL, NULL);
    if (!database_run(database, "PRAGMA user_version", "")) {
        return 0;
    }
    const int64_t version = database_integer(database, 0);
    if (version <= VERSION && database_run(database, "PRAGMA quick_check(1)", "")) {
        size_t size;
        const char *verdict = database_bytes(database, 0, &size);
        database->damaged |= version < 1 || size != 2 || memcmp(verdict, "ok", 2) != 0;
    }
    // Text that is garbled in the list of tables shows only when one is looked for.
    for (size_t i = 0; version <= VERSION && i < COUNT_OF(tables); i++) {
        database_run(database, "SELECT 1 FROM sqlite_schema WHERE name = ? AND instr(sql, ?)", "tt",
                     tables[i].name, -1, tables[i].columns, -1);
        database->damaged |= !database->failure && database_integer(database, 0) != 1;
    }
    database->damaged |= database->failure == SQLITE_ERROR || asked_for_impossible_memory(database);
    return version;
}

enum database_status database_open(struct database *database, const char *folder, bool writable)
{
    snprintf(database->path, sizeof database->path, "%s/" DATABASE_FILE, folder);
    if (!folder[0] ||
        (access(database->path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))) {
        return DATABASE_ABSENT;
    }
    sqlite3_hard_heap_limit64(HEAP_LIMIT);
    database->read_only = !writable;
    if (writable) {
        database->failure =
            sqlite3_open_v2(database->path, &database->connection, SQLITE_OPEN_READWRITE, NULL);
    } else {
        database->failure = open_read_only(database);
    }
    if (!database->connection) {
        return DATABASE_UNREADABLE;
    }
    const int64_t version = examine(database);
    if (version > VERSION) {
        log_warning_once(&database->warning,
                         "%s is from a later version of camstat, and is left as it is; until you "
                         "upgrade, totals are unknown",
                         database->path);
    }
    if ((database_end(database) || database->damaged) && version <= VERSION) {
        return DATABASE_OPEN;
    }
    database_close(database);
    return DATABASE_UNREADABLE;
}

void database_close(struct database *database)
{
    sqlite3_close(database->connection);
    database->connection = NULL;
    database->damaged = false;
    database->failure = 0;
}

bool database_has_vanished(const struct database *database)
{
    int moved = 0;
    sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

static int insert_row(sqlite3 *to, const struct table *table, sqlite3_stmt *row)
{
    const int count = sqlite3_column_count(row);
    char buffer[256];
    struct text sql = text_over(buffer, sizeof buffer);
    text_printf(&sql, "INSERT OR IGNORE INTO %s VALUES (?", table->name);
    for (int i = 1; i < count; i++) {
        text_add(&sql, ", ?");
    }
    text_add(&sql, ")");

    sqlite3_stmt *insert = NULL;
    sqlite3_prepare_v2(to, buffer, -1, &insert, NULL);
    for (int i = 0; insert && i < count; i++) {
        sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
    }
    const int code = sqlite3_step(insert);
    sqlite3_finalize(insert);
    return code;
}

// Copies rows in one order, up to the end or to the first that is damaged. Returns whether it got
// to the end.
static bool copy_rows(sqlite3 *from, sqlite3 *to, const struct table *table, const char *order)
{
    char sql[128];
    snprintf(sql, sizeof sql, "SELECT * FROM %s ORDER BY rowid %s", table->name, order);
    sqlite3_stmt *rows = NULL;
    int code = sqlite3_prepare_v2(from, sql, -1, &rows, NULL);
    while (code == SQLITE_OK && (code = sqlite3_step(rows)) == SQLITE_ROW) {
        if (insert_row(to, table, rows) == SQLITE_DONE) {
            code = SQLITE_OK;
        }
    }
    sqlite3_finalize(rows);
    return code == SQLITE_DONE;
}

// Lists in `losses` what could not be copied whole.
static void copy_tables(sqlite3 *from, sqlite3 *to, struct text *losses)
{
    // This lets SQLite read a file that is shorter than its header says.
    sqlite3_db_config(from, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    for (const struct table *table = tables; table < tables + COUNT_OF(tables); table++) {
        const int before = sqlite3_total_changes(to);
        if (!copy_rows(from, to, table, "ASC")) {
            copy_rows(from, to, table, "DESC");
            const bool any_kept = sqlite3_total_changes(to) > before;
            text_printf(losses, "%s%s %s", losses->length > 0 ? ", " : "",
                        any_kept ? "some of the" : "the", table->contents);
        }
    }
}

// Returns SQLite's code.
static int write_draft(const char *path, sqlite3 *from, struct text *losses)
{
    unlink(path);
    sqlite3 *draft = NULL;
    int code = sqlite3_open_v2(path, &draft, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
    if (code == SQLITE_OK) {
        code = sqlite3_exec(draft, NEW_FILE_SETTINGS, NULL, NULL, NULL);
    }
    for (size_t i = 0; code == SQLITE_OK && i < COUNT_OF(tables); i++) {
        char sql[512];
        snprintf(sql, sizeof sql, "CREATE TABLE %s (%s)", tables[i].name, tables[i].columns);
        code = sqlite3_exec(draft, sql, NULL, NULL, NULL);
    }
    if (code == SQLITE_OK) {
        code = sqlite3_exec(draft, INDEXES, NULL, NULL, NULL);
    }
    if (code == SQLITE_OK && from) {
        copy_tables(from, draft, losses);
    }
    if (code == SQLITE_OK) {
        code = sqlite3_exec(draft, "COMMIT; PRAGMA journal_mode = WAL", NULL, NULL, NULL);
    }
    sqlite3_close(draft);
    return code;
}

// The old file's log must not be taken for the new one's. If the file is damaged, both are kept.
static void retire(struct database *database, const char *losses)
{
    const bool damaged = database->damaged;
    if (database->connection) {
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    }
    database_close(database);
    char aside[PATH_MAX], log[PATH_MAX], other[PATH_MAX];
    with_ending(database->path, "-wal", log);
    if (damaged && file_set_aside(database->path, "damaged", aside)) {
        rename(log, with_ending(aside, "-wal", other));
        notice_add("the database was damaged, and is set aside as %s; what could be read of it is "
                   "kept. Lost: %s",
                   aside, losses[0] ? losses : "nothing, as far as can be told");
    }
    unlink(log);
    unlink(with_ending(database->path, "-shm", other));
}

// The file gets its name only when it is whole, so a kill cannot leave half a database.
bool database_rebuild(struct database *database, const char *folder)
{
    char draft[PATH_MAX], buffer[NOTICE_TEXT_BYTES];
    struct text losses = text_over(buffer, sizeof buffer);
    snprintf(database->path, sizeof database->path, "%s/" DATABASE_FILE, folder);
    const int code = write_draft(with_ending(database->path, FILE_DRAFT_ENDING, draft),
                                 database->connection, &losses);
    if (code != SQLITE_OK) {
        unlink(draft);
        log_warning_once(&database->warning,
                         "cannot make %s: %s; it is tried again each second, but a restart before "
                         "then loses the totals and undelivered events",
                         database->path, sqlite3_errstr(code));
        return false;
    }
    chmod(draft, 0600);
    file_sync(draft);
    retire(database, buffer);
    rename(draft, database->path);
    file_sync(folder);
    return true;
}
