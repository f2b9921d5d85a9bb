// A backup may come from anywhere, so nothing in it is trusted. Its rows are copied into a new
// database, and its files get only names that a backup could have had.
#include "store/backup_private.h"

#include "base/file.h"

#include <errno.h>
#include <libgen.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct backup {
    struct database database;
};

// These belong to the machine, and stay as they are.
static const char *const kept_files[] = {"identity", "paused"};

// Gives the name in the present row. False if a backup cannot have it.
static bool read_name(const struct database *database, char name[PATH_MAX])
{
    size_t size;
    const char *bytes = database_bytes(database, 0, &size);
    snprintf(name, PATH_MAX, "%.*s", (int)MIN(size, PATH_MAX), bytes);
    return strlen(name) == size && backup_carries(name);
}

static bool check_names(struct database *database, struct error *error)
{
    for (bool found = database_run(database, "SELECT name FROM files", ""); found;
         found = database_next(database)) {
        char name[PATH_MAX];
        if (!read_name(database, name)) {
            return error_set(error, EX_DATAERR,
                             "the backup has a file \"%.200s\", which has no place in a camera's "
                             "folder; use one that `camstat backup` has made",
                             name);
        }
    }
    return true;
}

// One that is cut short is too damaged to say what it is, and gets the benefit of the doubt.
static bool is_marked(struct database *database)
{
    if (!database_run(database, "PRAGMA application_id", "")) {
        return database->failure == SQLITE_CORRUPT;
    }
    return database_integer(database, 0) == BACKUP_APPLICATION_ID;
}

bool backup_is_at(const char *path)
{
    struct database database;
    database_open_foreign(&database, path);
    const bool marked = is_marked(&database);
    database_close(&database);
    return marked;
}

static bool check(struct database *database, struct error *error)
{
    if (!is_marked(database)) {
        return error_set(error, EX_DATAERR,
                         "this is not a backup of camstat's; use a file that `camstat backup` or "
                         "the page has made");
    }
    if (database_is_later(database)) {
        return error_set(error, EX_DATAERR,
                         "the backup is from a later version of camstat; upgrade, and try again");
    }
    const bool has_tables = database_has_all_tables(database) &&
                            database_has_table(database, BACKUP_FILES_TABLE) &&
                            database_has_table(database, BACKUP_CHECKSUM_TABLE);
    if (has_tables && !check_names(database, error)) {
        return false;
    }
    if (!has_tables || !database_run(database, "SELECT 1 FROM checksum WHERE hash = ?", "i",
                                     backup_checksum(database))) {
        return error_set(error, EX_DATAERR,
                         "the backup is damaged or cut short; copy it again, or use another");
    }
    return true;
}

struct backup *backup_open(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        error_set(error, EX_NOINPUT, "cannot read the backup: %s", strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        error_set(error, EX_DATAERR, "a backup is a plain file, and this is not one");
        return NULL;
    }
    struct backup *backup = malloc(sizeof *backup);
    if (!backup) {
        error_no_memory(error);
        return NULL;
    }
    database_open_foreign(&backup->database, path);
    if (!check(&backup->database, error)) {
        backup_close(backup);
        return NULL;
    }
    return backup;
}

void backup_close(struct backup *backup)
{
    if (backup) {
        database_close(&backup->database);
        free(backup);
    }
}

// Failure leaves its cause in errno.
static bool write_part(const char *path, bool is_first, const void *bytes, size_t size)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    FILE *file = NULL;
    if (file_make_folders(dirname(folder))) {
        file = fopen(path, is_first ? "wxe" : "ae");
    }
    if (!file) {
        return false;
    }
    fchmod(fileno(file), S_IRUSR | S_IWUSR);
    const bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static bool unpack_files(struct database *database, const char *folder, struct error *error)
{
    for (bool found =
             database_run(database, "SELECT name, part, data FROM files ORDER BY rowid", "");
         found; found = database_next(database)) {
        char name[PATH_MAX], path[PATH_MAX];
        size_t size;
        const void *bytes = database_bytes(database, 2, &size);
        errno = EINVAL;
        if (!read_name(database, name) ||
            !write_part(file_path_in(folder, name, path), database_integer(database, 1) == 0, bytes,
                        size)) {
            return error_set(error, EX_CANTCREAT, "cannot write the backup's %.200s in %s: %s",
                             name, folder, strerror(errno));
        }
    }
    return true;
}

// The broker still holds what this machine has announced, which a later run may have to remove.
static void keep_announced_topics(struct database *restored, const char *old_folder)
{
    struct database old;
    struct error unused;
    if (!database_open_snapshot(&old, old_folder, &unused)) {
        return;
    }
    if (database_run(&old, "SELECT value FROM records WHERE name = 'announced'", "")) {
        size_t size;
        const void *bytes = database_bytes(&old, 0, &size);
        database_run(restored, "INSERT INTO records VALUES ('announced', ?)", "b", bytes,
                     (int)size);
    }
    database_close(&old);
}

static bool unpack_tables(struct database *database, const char *folder, const char *old_folder,
                          struct error *error)
{
    char path[PATH_MAX];
    struct database restored;
    database_create(&restored, file_path_in(folder, DATABASE_FILE, path));
    database_copy_tables(database, &restored);
    backup_detach(&restored);
    keep_announced_topics(&restored, old_folder);
    return database_finish_new(&restored, true, error);
}

static void keep_files(const char *folder, const char *old_folder)
{
    for (size_t i = 0; i < COUNT_OF(kept_files); i++) {
        char old[PATH_MAX], new[PATH_MAX];
        uint8_t bytes[KIB];
        const ssize_t size =
            file_read(file_path_in(old_folder, kept_files[i], old), bytes, sizeof bytes);
        if (size >= 0) {
            file_replace_alone(file_path_in(folder, kept_files[i], new), bytes, size);
        }
    }
}

bool backup_unpack(struct backup *backup, const char *folder, const char *old_folder,
                   struct error *error)
{
    struct database *database = &backup->database;
    if (!unpack_files(database, folder, error) ||
        !unpack_tables(database, folder, old_folder, error)) {
        return false;
    }
    if (database->failure) {
        return error_set(error, EX_IOERR, "cannot read the backup: %s", database_cause(database));
    }
    keep_files(folder, old_folder);
    return true;
}
