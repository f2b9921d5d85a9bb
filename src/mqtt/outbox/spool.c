#include "mqtt/outbox/spool.h"

#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "outbox-"
enum { NAME_DIGITS = 15 }; // hexadecimal, and few enough that no serial overflows

static const char *path_of(const struct spool *spool, uint64_t name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/" PREFIX "%0*" PRIx64, spool->folder, NAME_DIGITS, name);
    return path;
}

static int open_file(const struct spool *spool, uint64_t name, int flags)
{
    char path[PATH_MAX];
    return open(path_of(spool, name, path), flags | O_CLOEXEC, 0600);
}

static void let_go(struct spool_handle *handle)
{
    if (handle->fd >= 0) {
        close(handle->fd);
    }
    handle->fd = -1;
}

static bool holds(const struct spool_handle *handle, uint64_t name)
{
    return handle->fd >= 0 && handle->name == name;
}

static bool take_hold(struct spool *spool, struct spool_handle *handle, uint64_t name, int flags)
{
    if (!holds(handle, name)) {
        let_go(handle);
        *handle = (struct spool_handle){open_file(spool, name, flags), name};
    }
    return handle->fd >= 0;
}

static void delete_file(struct spool *spool, uint64_t name)
{
    const int cause = errno;
    if (holds(&spool->reader, name)) {
        let_go(&spool->reader);
    }
    if (holds(&spool->writer, name)) {
        let_go(&spool->writer);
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

static void drop_oldest(struct spool *spool)
{
    spool->overflowed += spool->files[0].end - spool->files[0].first;
    delete_oldest(spool);
}

static int is_outbox_file(const struct dirent *entry)
{
    const char *digits = entry->d_name + strlen(PREFIX);
    return strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0 && strlen(digits) == NAME_DIGITS &&
           strspn(digits, "0123456789abcdef") == NAME_DIGITS;
}

static uint64_t name_of(const struct dirent *entry)
{
    return strtoull(entry->d_name + strlen(PREFIX), NULL, 16);
}

// The serial after a file's last, which is at most `bound`. A torn tail counts as one record.
static uint64_t find_end(int fd, const struct spool_file *file, uint64_t bound, char *scratch)
{
    uint64_t end = file->name;
    uint64_t offset = OUTBOX_HEADER_BYTES;
    struct outbox_record record = {.payload = scratch};
    while (outbox_file_read_record(fd, &offset, &record)) {
        if (record.serial >= end && record.serial - file->name <= UINT32_MAX) {
            end = record.serial + 1;
        }
    }
    return MIN(end + (offset < file->bytes), bound);
}

// `following` is the name of the next file, or UINT64_MAX.
static void adopt(struct spool *spool, uint64_t name, uint64_t following, char *scratch)
{
    struct outbox_header header = {0};
    struct stat status = {0};
    spool->next = name + 1;
    errno = 0;
    const bool known = take_hold(spool, &spool->writer, name, O_RDONLY | O_NONBLOCK) &&
                       fstat(spool->writer.fd, &status) == 0 &&
                       outbox_file_read_header(spool->writer.fd, &header);
    struct spool_file file = {.name = name, .bytes = status.st_size, .limit = header.limit};
    // A large backlog is not read at start: the next file's name tells where this one ends.
    const bool adjacent = following - name <= file.bytes / OUTBOX_RECORD_BYTES;
    file.end =
        adjacent || !known ? following : find_end(spool->writer.fd, &file, following, scratch);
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
        drop_oldest(spool);
    }
    spool->files[spool->file_count++] = file;
    spool->next = file.end;
}

void spool_open(struct spool *spool, struct store *store, uint64_t limit, char *scratch)
{
    *spool = (struct spool){store,          store_path(store), store_claim(store),
                            .limit = limit, .reader.fd = -1,   .writer.fd = -1};
    struct dirent **entries = NULL;
    const int count = scandir(spool->folder, &entries, is_outbox_file, alphasort);
    for (int i = 0; i < count; i++) {
        const uint64_t following = i + 1 < count ? name_of(entries[i + 1]) : UINT64_MAX;
        adopt(spool, name_of(entries[i]), following, scratch);
        free(entries[i]);
    }
    free(entries);
    let_go(&spool->writer);
}

void spool_close(struct spool *spool)
{
    let_go(&spool->reader);
    let_go(&spool->writer);
}

static uint64_t room(const struct spool *spool)
{
    uint64_t limit = spool->limit;
    for (int i = 0; i < spool->file_count; i++) {
        limit = MAX(limit, spool->files[i].limit);
    }
    return limit;
}

static uint64_t bytes_held(const struct spool *spool)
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
    if (!take_hold(spool, &spool->writer, file->name, O_WRONLY) ||
        !outbox_file_write_record(spool->writer.fd, file->bytes, record)) {
        return false;
    }
    file->bytes += OUTBOX_RECORD_BYTES + record->size;
    file->end++;
    return true;
}

static bool start_file(struct spool *spool, const struct outbox_record *record)
{
    const uint64_t name = record->serial;
    spool_sync(spool);
    if (!take_hold(spool, &spool->writer, name, O_WRONLY | O_CREAT | O_EXCL)) {
        spool->next += errno == EEXIST; // try another name next time
        return false;
    }
    if (!outbox_file_write_header(spool->writer.fd, &(struct outbox_header){spool->limit, name}) ||
        !outbox_file_write_record(spool->writer.fd, OUTBOX_HEADER_BYTES, record)) {
        delete_file(spool, name);
        return false;
    }
    if (spool->file_count == SPOOL_MAX_FILES) {
        drop_oldest(spool);
    }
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
    return file->end == spool->next && file->limit == spool->limit &&
           file->bytes < room(spool) / SPOOL_PARTS;
}

bool spool_append(struct spool *spool, struct outbox_record *record)
{
    if (spool->claim != store_claim(spool->store)) {
        // The folder is new, and what is appended to the old files would be lost with them.
        spool->claim = store_claim(spool->store);
        spool->next++;
    }
    record->serial = spool->next;
    if (!(newest_has_room(spool) ? extend_newest(spool, record) : start_file(spool, record))) {
        return false;
    }
    spool->next++;
    spool->unsynced = true;
    while (spool->file_count > 1 && bytes_held(spool) > room(spool)) {
        drop_oldest(spool);
    }
    return true;
}

// Returns the lowest serial from `serial` on that the file has whole, or else the file's end.
static uint64_t seek(struct spool *spool, const struct spool_file *file, uint64_t serial,
                     struct outbox_record *record)
{
    if (!holds(&spool->reader, file->name) || serial < spool->read_serial) {
        spool->read_offset = OUTBOX_HEADER_BYTES;
    }
    spool->read_serial = serial;
    if (!take_hold(spool, &spool->reader, file->name, O_RDONLY)) {
        errno = errno == ENOENT ? 0 : errno;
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
    while (spool->file_count > 0 && spool->files[0].end <= serial + 1) {
        delete_oldest(spool);
    }
    if (spool->file_count > 0) {
        spool->files[0].first = MAX(spool->files[0].first, serial + 1);
    }
}

// A mark that cannot be written costs only repeats.
void spool_mark(struct spool *spool)
{
    const struct spool_file *file = &spool->files[0];
    const bool started = spool->file_count > 0 && file->first > file->name;
    const int fd = started ? open_file(spool, file->name, O_WRONLY) : -1;
    if (fd >= 0) {
        outbox_file_write_header(fd, &(struct outbox_header){file->limit, file->first});
        close(fd);
    }
}

void spool_sync(struct spool *spool)
{
    if (spool->unsynced && spool->writer.fd >= 0) {
        char path[PATH_MAX];
        store_sync(spool->store, basename(path_of(spool, spool->writer.name, path)));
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
