#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool join(char path[PATH_MAX], const char *start, const char *end)
{
    if (snprintf(path, PATH_MAX, "%s%s", start, end) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    return true;
}

static void close_keeping_errno(int fd)
{
    const int cause = errno;
    close(fd);
    errno = cause;
}

ssize_t file_read(const char *path, void *buffer, size_t capacity)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return -1;
    }
    size_t size = 0;
    ssize_t count = 1;
    while (count > 0 && size < capacity) {
        count = TEMP_FAILURE_RETRY(read(fd, (char *)buffer + size, capacity - size));
        size += count > 0 ? count : 0;
    }
    char extra;
    if (count > 0 && read(fd, &extra, 1) > 0) {
        errno = EFBIG;
        count = -1;
    }
    close_keeping_errno(fd);
    return count < 0 ? -1 : (ssize_t)size;
}

static bool write_and_sync(int fd, const char *data, size_t size)
{
    while (size > 0) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(fd, data, size));
        if (count < 0) {
            return false;
        }
        data += count;
        size -= count;
    }
    return fsync(fd) == 0;
}

bool file_overwrite(const char *path, const void *data, size_t size)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        return false;
    }
    errno = ENOSPC; // what a short write means
    const bool written = write(fd, data, size) == (ssize_t)size && ftruncate(fd, size) == 0;
    const int cause = errno;
    close(fd);
    errno = cause;
    return written;
}

void file_sync(const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}

bool file_replace(const char *path, const void *data, size_t size)
{
    char draft[PATH_MAX];
    const int fd = join(draft, path, ".XXXXXX") ? mkostemp(draft, O_CLOEXEC) : -1;
    if (fd < 0) {
        return false;
    }
    const bool written = write_and_sync(fd, data, size);
    close_keeping_errno(fd);
    if (!written || rename(draft, path) != 0) {
        const int cause = errno;
        unlink(draft);
        errno = cause;
        return false;
    }
    // The new name lasts only once its folder is on the disk too.
    file_sync(dirname(draft));
    return true;
}

bool file_make_folders(const char *path)
{
    return file_make_folders_as(path, 0700);
}

bool file_make_folders_as(const char *path, mode_t mode)
{
    char prefix[PATH_MAX];
    if (!join(prefix, path, "/")) {
        return false;
    }
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, mode) != 0 && errno != EEXIST) {
            return false;
        }
        *slash = '/';
    }
    return true;
}
