#include "store/backup_private.h"

#include "base/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct backup_writer {
    const struct backup_contents *contents;
    struct database database;
    struct error *error;
    uint8_t part[BACKUP_PART_BYTES];
};

static void add_part(struct backup_writer *writer, const char *name, int64_t part,
                     const void *bytes, size_t size)
{
    database_run(&writer->database, "INSERT INTO files VALUES (?, ?, ?)", "tib", name, -1, part,
                 bytes, (int)size);
}

static bool refuse_unreadable(struct backup_writer *writer, const char *path)
{
    // The daemon may have removed it since its folder was listed.
    if (errno == ENOENT) {
        return true;
    }
    return error_set(writer->error, EX_IOERR, "cannot read %s: %s; for a system service, use sudo",
                     path, strerror(errno));
}

static bool add_file(struct backup_writer *writer, const char *path, const char *name)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) {
        return refuse_unreadable(writer, path);
    }
    ssize_t size = 1;
    for (int64_t part = 0; size > 0; part++) {
        size = TEMP_FAILURE_RETRY(read(fd, writer->part, sizeof writer->part));
        if (size > 0 || (size == 0 && part == 0)) {
            add_part(writer, name, part, writer->part, size);
        }
    }
    const bool added = size == 0 || refuse_unreadable(writer, path);
    close(fd);
    return added;
}

static bool is_secret(const struct backup_writer *writer, const struct stat *file)
{
    const json_t *secrets = writer->contents->secrets;
    for (size_t i = 0; i < json_array_size(secrets); i++) {
        struct stat secret;
        if (stat(json_string_value(json_array_get(secrets, i)), &secret) == 0 &&
            secret.st_dev == file->st_dev && secret.st_ino == file->st_ino) {
            return true;
        }
    }
    return false;
}

static bool add_folder(struct backup_writer *writer, const char *path, const char *prefix);

static bool add_entry(struct backup_writer *writer, const char *path, const char *name)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        return refuse_unreadable(writer, path);
    }
    if (S_ISLNK(status.st_mode)) {
        log_warning("%s is a symbolic link, so it is not in the backup", path);
    }
    if (S_ISDIR(status.st_mode)) {
        return add_folder(writer, path, name);
    }
    if (S_ISREG(status.st_mode) && !is_secret(writer, &status)) {
        return add_file(writer, path, name);
    }
    return true;
}

// `prefix` is its name in the backup, or "" for the camera's folder.
static bool add_folder(struct backup_writer *writer, const char *path, const char *prefix)
{
    const struct backup_contents *contents = writer->contents;
    struct folder folder;
    if (!folder_open(&folder, path)) {
        return refuse_unreadable(writer, path);
    }
    bool added = true;
    for (const char *entry; added && (entry = folder_next(&folder));) {
        char entry_path[PATH_MAX], name[PATH_MAX];
        snprintf(entry_path, sizeof entry_path, "%s/%s", path, entry);
        snprintf(name, sizeof name, "%s%s%s", prefix, prefix[0] ? "/" : "", entry);
        const bool replaced =
            json_object_get(contents->texts, name) || json_object_get(contents->folders, name);
        if (!replaced && backup_carries(name)) {
            added = add_entry(writer, entry_path, name);
        }
    }
    folder_close(&folder);
    return added;
}

static bool add_files(struct backup_writer *writer)
{
    const struct backup_contents *contents = writer->contents;
    const char *name;
    json_t *value;
    json_object_foreach (contents->texts, name, value) {
        add_part(writer, name, 0, json_string_value(value), json_string_length(value));
    }
    json_object_foreach (contents->folders, name, value) {
        if (!add_folder(writer, json_string_value(value), name)) {
            return false;
        }
    }
    return add_folder(writer, contents->folder, "");
}

// A camera that has only been taught has no database.
static bool add_tables(struct backup_writer *writer)
{
    struct database camera;
    if (!database_open_snapshot(&camera, writer->contents->folder, writer->error)) {
        return writer->error->code == EX_NOINPUT;
    }
    database_copy_tables(&camera, &writer->database);
    backup_detach(&writer->database);
    return database_close_snapshot(&camera, writer->error);
}

// The files come first, since `watched` must not be newer than the totals that it adds to.
static bool fill(struct backup_writer *writer)
{
    struct database *database = &writer->database;
    char mark[64];
    snprintf(mark, sizeof mark, "PRAGMA application_id = %d", BACKUP_APPLICATION_ID);
    database_run(database, mark, "");
    database_run(database, BACKUP_FILES_TABLE, "");
    database_run(database, BACKUP_CHECKSUM_TABLE, "");
    if (!add_files(writer) || !add_tables(writer)) {
        return false;
    }
    database_run(database, "INSERT INTO checksum VALUES (?)", "i", backup_checksum(database));
    return true;
}

bool backup_write(const struct backup_contents *contents, const char *path, struct error *error)
{
    struct backup_writer writer = {contents, .error = error};
    database_create(&writer.database, path);
    const bool filled = fill(&writer);
    if (!database_finish_new(&writer.database, false, error) || !filled) {
        unlink(path);
        return false;
    }
    return true;
}
