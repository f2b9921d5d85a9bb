#include "ledger/outbox/spool.h"

#include "base/file.h"
#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    NAME_DIGITS = 15,         // hexadecimal, and few enough that no serial overflows
    MOST_IN_FILE = 1 << 24,   // records
    USUAL_RECORD_BYTES = 512, // for estimating how many records were lost to damage
    FREE_SHARE = 20,          // one part in this many of the volume is left free
};

static const char *path_of(const struct spool *spool, uint64_t name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%0*" PRIx64, spool->disk->folder, spool->prefix, NAME_DIGITS,
             name);
    return path;
}

static int open_file(const struct spool *spool, uint64_t name, int flags)
{
    char path[PATH_MAX];
    return open(path_of(spool, name, path), flags | O_CLOEXEC, 0600);
}

static void close_handle(struct spool_handle *handle)
{
    if (handle->fd >= 0) {
        close(handle->fd);
    }
    handle->fd = -1;
}

static bool is_open_on(const struct spool_handle *handle, uint64_t name)
{
    return handle->fd >= 0 && handle->name == name;
}

static bool open_handle(struct spool *spool, struct spool_handle *handle, uint64_t name, int flags)
{
    if (!is_open_on(handle, name)) {
        close_handle(handle);
        *handle = (struct spool_handle){open_file(spool, name, flags), name};
    }
    return handle->fd >= 0;
}

static void delete_file(struct spool *spool, uint64_t name)
{
    const int cause = errno;
    if (is_open_on(&spool->reader, name)) {
        close_handle(&spool->reader);
    }
    if (is_open_on(&spool->writer, name)) {
        close_handle(&spool->writer);
    }
    char path[PATH_MAX];
    unlink(path_of(spool, name, path));
    errno = cause;
}

static void delete_oldest(struct spool *spool)
{
    delete_file(spool, spool->files[0].name);
    spool->file_count--;
    memmove(spool->files, spool->files + 1, spool->file_count * sizeof spool->files[0]);
}

void spool_drop_oldest(struct spool *spool)
{
    spool->overflowed += spool->files[0].end - spool->files[0].first;
    delete_oldest(spool);
}

// The serial that names one of the spool's files, or UINT64_MAX for any other.
static uint64_t name_of(const struct spool *spool, const struct dirent *entry)
{
    const size_t length = strlen(spool->prefix);
    const bool ours = strncmp(entry->d_name, spool->prefix, length) == 0 &&
                      strlen(entry->d_name) == length + NAME_DIGITS &&
                      strspn(entry->d_name + length, "0123456789abcdef") == NAME_DIGITS;
    return ours ? strtoull(entry->d_name + length, NULL, 16) : UINT64_MAX;
}

// Returns the serial after a file's last. A file has at least one record. Unreadable bytes at its
// end are counted as lost records of the same size as the last good one.
static uint64_t find_end(int fd, const struct spool_file *file, char *scratch)
{
    uint64_t end = file->name, offset = OUTBOX_HEADER_BYTES, size = USUAL_RECORD_BYTES;
    struct outbox_record record = {.payload = scratch};
    while (outbox_file_read_record(fd, &offset, &record)) {
        if (record.serial >= end && record.serial - file->name < MOST_IN_FILE) {
            end = record.serial + 1;
            size = OUTBOX_RECORD_BYTES + record.size;
        }
    }
    const uint64_t unreadable = file->bytes - MIN(offset, file->bytes);
    return MAX(end + (unreadable + size - 1) / size, file->name + 1);
}

// Adds a file from an earlier run to the spool. `following` is the name of the next file, or
// UINT64_MAX.
static void adopt_file(struct spool *spool, uint64_t name, uint64_t following, char *scratch)
{
    struct outbox_header header = {0};
    struct stat status = {0};
    spool->next = name + 1;
    errno = 0;
    const bool known = open_handle(spool, &spool->writer, name, O_RDONLY | O_NONBLOCK) &&
                       fstat(spool->writer.fd, &status) == 0 &&
                       outbox_file_read_header(spool->writer.fd, &header);
    struct spool_file file = {.name = name, .bytes = status.st_size, .limit = header.limit};
    // A large backlog is not read at start: the next file's name tells where this one ends.
    const bool adjacent = following - name <= MOST_IN_FILE;
    file.end = following;
    if (known && !adjacent) {
        file.end = find_end(spool->writer.fd, &file, scratch);
    }
    if (!known || errno != 0) {
        char path[PATH_MAX];
        log_warning("leaving %s as it is, undelivered: %s", path_of(spool, name, path),
                    errno != 0 ? strerror(errno) : "it is for a newer camstat");
        return;
    }
    file.first = MAX(name, header.undelivered);
    if (file.first >= file.end) {
        delete_file(spool, name);
        return;
    }
    if (spool->file_count == SPOOL_MAX_FILES) {
        spool_drop_oldest(spool);
    }
    spool->files[spool->file_count++] = file;
    spool->next = file.end;
}

static void adopt_files(struct spool *spool, char *scratch)
{
    struct dirent **entries = NULL;
    const int count = scandir(spool->disk->folder, &entries, NULL, alphasort);
    uint64_t previous = UINT64_MAX;
    for (int i = 0; i <= count; i++) {
        const uint64_t name = i < count ? name_of(spool, entries[i]) : UINT64_MAX;
        if (previous != UINT64_MAX && (name != UINT64_MAX || i == count)) {
            adopt_file(spool, previous, name, scratch);
        }
        if (name != UINT64_MAX) {
            previous = name;
        }
        if (i < count) {
            free(entries[i]);
        }
    }
    free(entries);
    close_handle(&spool->writer);
}

void spool_open(struct spool *spool, const struct store_disk *disk, const char *prefix,
                uint64_t limit, char *scratch)
{
    *spool = (struct spool){
        .disk = disk,
        .prefix = prefix,
        .claim = disk->claim,
        .limit = limit,
        .reader.fd = -1,
        .writer.fd = -1,
    };
    if (disk->folder[0]) {
        adopt_files(spool, scratch);
    }
}

void spool_close(struct spool *spool)
{
    close_handle(&spool->reader);
    close_handle(&spool->writer);
}

uint64_t spool_room(const struct spool *spool)
{
    uint64_t limit = spool->limit;
    for (int i = 0; i < spool->file_count; i++) {
        limit = MAX(limit, spool->files[i].limit);
    }
    return limit;
}

uint64_t spool_bytes(const struct spool *spool)
{
    uint64_t bytes = 0;
    for (int i = 0; i < spool->file_count; i++) {
        bytes += spool->files[i].bytes;
    }
    return bytes;
}

static bool extend_newest(struct spool *spool, const struct outbox_record *record)
{
    struct spool_file *file = &spool->files[spool->file_count - 1];
    if (!open_handle(spool, &spool->writer, file->name, O_WRONLY) ||
        !outbox_file_write_record(spool->writer.fd, file->bytes, record)) {
        return false;
    }
    file->bytes += OUTBOX_RECORD_BYTES + record->size;
    file->end++;
    return true;
}

static bool is_disk_nearly_full(const struct spool *spool)
{
    struct statvfs volume;
    return statvfs(spool->disk->folder, &volume) == 0 &&
           volume.f_bavail <
               volume.f_blocks / FREE_SHARE + spool->limit / SPOOL_PARTS / volume.f_frsize;
}

static bool start_file(struct spool *spool, const struct outbox_record *record)
{
    const uint64_t name = record->serial;
    spool_sync(spool);
    if (spool->file_count > 1 && is_disk_nearly_full(spool)) {
        spool_drop_oldest(spool);
    }
    if (!open_handle(spool, &spool->writer, name, O_WRONLY | O_CREAT | O_EXCL)) {
        if (errno == EEXIST) {
            spool->next++; // try another name next time
        }
        return false;
    }
    if (!outbox_file_write_header(spool->writer.fd, &(struct outbox_header){spool->limit, name}) ||
        !outbox_file_write_record(spool->writer.fd, OUTBOX_HEADER_BYTES, record)) {
        delete_file(spool, name);
        return false;
    }
    if (spool->file_count == SPOOL_MAX_FILES) {
        spool_drop_oldest(spool);
    }
    spool->claim = spool->disk->claim;
    spool->files[spool->file_count++] = (struct spool_file){
        .name = name,
        .first = name,
        .end = name + 1,
        .bytes = OUTBOX_HEADER_BYTES + OUTBOX_RECORD_BYTES + record->size,
        .limit = spool->limit,
    };
    return true;
}

static bool newest_has_room(const struct spool *spool)
{
    if (spool->file_count == 0) {
        return false;
    }
    const struct spool_file *file = &spool->files[spool->file_count - 1];
    // If the claim has changed, the folder was made anew, and the file went with the old one.
    return spool->claim == spool->disk->claim && file->end == spool->next &&
           file->limit == spool->limit && file->bytes < spool_room(spool) / SPOOL_PARTS;
}

bool spool_append(struct spool *spool, struct outbox_record *record)
{
    record->serial = spool->next;
    bool written;
    if (newest_has_room(spool)) {
        written = extend_newest(spool, record);
    } else {
        written = start_file(spool, record);
    }
    if (!written) {
        return false;
    }
    spool->next++;
    spool->unsynced = true;
    return true;
}

// Returns the lowest serial from `serial` on that the file has whole, or else the file's end.
static uint64_t seek(struct spool *spool, const struct spool_file *file, uint64_t serial,
                     struct outbox_record *record)
{
    if (!is_open_on(&spool->reader, file->name) || serial < spool->read_serial) {
        spool->read_offset = OUTBOX_HEADER_BYTES;
    }
    spool->read_serial = serial;
    if (!open_handle(spool, &spool->reader, file->name, O_RDONLY)) {
        if (errno == ENOENT) {
            errno = 0; // a missing file is damage, and not a read error to retry
        }
        return file->end;
    }
    uint64_t offset = spool->read_offset;
    while (outbox_file_read_record(spool->reader.fd, &offset, record)) {
        if (record->serial > serial && record->serial < file->end) {
            return record->serial;
        }
        spool->read_offset = offset;
        if (record->serial == serial) {
            spool->read_serial++;
            return serial;
        }
    }
    return file->end;
}

static const struct spool_file *file_from(const struct spool *spool, uint64_t serial)
{
    for (int i = 0; i < spool->file_count; i++) {
        if (serial < spool->files[i].end) {
            return &spool->files[i];
        }
    }
    return NULL;
}

bool spool_read(struct spool *spool, uint64_t serial, struct outbox_record *record)
{
    for (const struct spool_file *file; (file = file_from(spool, serial));) {
        serial = MAX(serial, file->first);
        errno = 0;
        const uint64_t found = seek(spool, file, serial, record);
        if (found == serial) {
            return true;
        }
        if (errno != 0 || serial != spool->files[0].first) {
            return false;
        }
        spool->damaged += found - serial;
        spool_release(spool, found - 1);
    }
    errno = 0;
    return false;
}

void spool_release(struct spool *spool, uint64_t serial)
{
    spool->unmarked = true;
    while (spool->file_count > 0 && spool->files[0].end <= serial + 1) {
        delete_oldest(spool);
    }
    if (spool->file_count > 0) {
        spool->files[0].first = MAX(spool->files[0].first, serial + 1);
    }
}

// If the position cannot be saved, the only harm is that some records are sent again after a
// restart.
void spool_mark(struct spool *spool)
{
    const struct spool_file *file = &spool->files[0];
    const bool started = spool->unmarked && spool->file_count > 0 && file->first > file->name;
    spool->unmarked = false;
    if (!started) {
        return;
    }
    const int fd = open_file(spool, file->name, O_WRONLY);
    if (fd >= 0) {
        outbox_file_write_header(fd, &(struct outbox_header){file->limit, file->first});
        close(fd);
    }
}

void spool_sync(struct spool *spool)
{
    if (spool->unsynced && spool->writer.fd >= 0) {
        fsync(spool->writer.fd);
        file_sync(spool->disk->folder);
    }
    spool->unsynced = false;
}

uint64_t spool_depth(const struct spool *spool)
{
    uint64_t depth = 0;
    for (int i = 0; i < spool->file_count; i++) {
        depth += spool->files[i].end - spool->files[i].first;
    }
    return depth;
}
