#include "store/database_file.h"

#include "base/file.h"
#include "base/notice.h"
#include "base/text.h"
#include "store/database_tables.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { VERSION = 1 };

// Bytes that SQLite may allocate in all. It usually holds a tenth of this.
static const int64_t HEAP_LIMIT = 4 * MIB;

// A reader waits this long while the daemon opens or closes the file.
enum { BUSY_MILLISECONDS = 2000 };

// Small pages keep small what one event writes to a flash card. The vacuum lets the file shrink
// when `history.mib` is lowered.
static const char NEW_FILE_SETTINGS[] =
    "PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = OFF;"
    "PRAGMA synchronous = OFF; PRAGMA cache_size = -256; PRAGMA user_version = 1; BEGIN";
// With a write-ahead log, a commit is then safe from a kill and waits for no sync. A power cut may
// lose the last commits, but damages nothing. Debian's SQLite would also write zeros over each page
// that is freed, which doubles what a picture costs the card; such pages are soon used again.
static const char SETTINGS[] =
    "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -256; PRAGMA journal_size_limit = 1048576;"
    "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = FAST";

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
    if (version <= VERSION && !database_has_all_tables(database) && !database->failure) {
        database->damaged = true;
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
    sqlite3_finalize(database->statement);
    database->statement = NULL;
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

// --- Reading beside the store.

void database_open_foreign(struct database *database, const char *path)
{
    *database = (struct database){.read_only = true};
    snprintf(database->path, sizeof database->path, "%s", path);
    sqlite3_hard_heap_limit64(HEAP_LIMIT);
    database->failure = open_read_only(database);
    if (database->failure) {
        return;
    }
    sqlite3 *connection = database->connection;
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_busy_timeout(connection, BUSY_MILLISECONDS);
    database_run(database, "PRAGMA cell_size_check = ON", "");
    database_run(database, "PRAGMA cache_size = -256", "");
    database_begin(database);
}

bool database_is_later(struct database *database)
{
    if (!database_run(database, "PRAGMA user_version", "")) {
        return false;
    }
    return database_integer(database, 0) > VERSION;
}

bool database_open_snapshot(struct database *database, const char *folder, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" DATABASE_FILE, folder);
    if (access(path, R_OK) != 0) {
        if (errno == ENOENT) {
            return error_set(error, EX_NOINPUT,
                             "nothing has been recorded in %s; give the same -c and --set as the "
                             "daemon has, and use sudo for a system service",
                             folder);
        }
        return error_set(error, EX_NOPERM, "cannot read %s: %s; for a system service, use sudo",
                         path, strerror(errno));
    }
    database_open_foreign(database, path);
    if (database_is_later(database)) {
        database_close(database);
        return error_set(error, EX_DATAERR, "%s is from a later version of camstat; upgrade", path);
    }
    if (database->failure) {
        return database_close_snapshot(database, error);
    }
    return true;
}

bool database_close_snapshot(struct database *database, struct error *error)
{
    const bool failed = database->failure;
    if (failed) {
        error_set(error, EX_IOERR,
                  "cannot read %s: %s; if it is damaged, the daemon repairs it when it starts",
                  database->path, database_cause(database));
    }
    database_close(database);
    return !failed;
}

// --- Making one.

void database_create(struct database *database, const char *path)
{
    *database = (struct database){0};
    snprintf(database->path, sizeof database->path, "%s", path);
    sqlite3_hard_heap_limit64(HEAP_LIMIT);
    // SQLite would let other users read it.
    unlink(path);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0) {
        close(fd);
    }
    database->failure = sqlite3_open_v2(path, &database->connection, SQLITE_OPEN_READWRITE, NULL);
    if (!database->failure) {
        database->failure = sqlite3_exec(database->connection, NEW_FILE_SETTINGS, NULL, NULL, NULL);
    }
    database_create_tables(database);
}

bool database_finish_new(struct database *database, bool with_log, struct error *error)
{
    database_run(database, "COMMIT", "");
    if (with_log) {
        database_run(database, "PRAGMA journal_mode = WAL", "");
    }
    const bool failed = database->failure;
    if (failed) {
        error_set(error, EX_CANTCREAT, "cannot make %s: %s", database->path,
                  database_cause(database));
    }
    database_close(database);
    file_sync(database->path);
    return !failed;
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
    struct database new;
    database_create(&new, with_ending(database->path, FILE_DRAFT_ENDING, draft));
    if (database->connection && !new.failure) {
        database_salvage_tables(database, &new, &losses);
    }
    struct error error;
    if (!database_finish_new(&new, true, &error)) {
        unlink(draft);
        log_warning_once(&database->warning,
                         "%s; it is tried again each second, but a restart before then loses the "
                         "totals and undelivered events",
                         error.message);
        return false;
    }
    retire(database, buffer);
    rename(draft, database->path);
    file_sync(folder);
    return true;
}
